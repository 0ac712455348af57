package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandHelp lists options in the order of their declaration, so that a command's own
// come first. cli's template sorts them, and their groups, by name.
func commandHelp(command *cli.Command) string {
	var groups []string
	lines := map[string]string{}
	for _, flag := range command.Flags {
		group := flag.(cli.CategorizableFlag).GetCategory()
		if lines[group] == "" {
			groups = append(groups, group)
		}
		lines[group] += optionLine(flag.(cli.DocGenerationFlag))
	}
	indented := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
	var help strings.Builder
	fmt.Fprintf(&help, "hindcast %s: %s\n\nUsage:\n%s\n\n%s\n", command.Name, command.Usage, indented(command.UsageText), command.Description)
	for _, group := range groups {
		fmt.Fprintf(&help, "\n%s\n%s", group, lines[group])
	}
	return help.String()
}

// placeholder is the word of a flag's usage that stands for its value.
var placeholder = regexp.MustCompile("`(.*)`")

func optionLine(flag cli.DocGenerationFlag) string {
	names, usage := "--"+flag.Names()[0], flag.GetUsage()
	for _, short := range flag.Names()[1:] {
		names = "-" + short + ", " + names
	}
	if value := placeholder.FindStringSubmatch(usage); value != nil {
		names += " " + value[1]
	}
	if text, ok := flag.(*cli.StringFlag); ok && text.Value != "" {
		usage += " (default: " + text.Value + ")"
	}
	return fmt.Sprintf("  %-25s  %s\n", names, strings.ReplaceAll(usage, "`", ""))
}

// appHelp is the template of the program's own help.
const appHelp = `hindcast: {{.Usage}}

Usage:
  {{.UsageText}}

Commands:{{range .VisibleCommands}}{{if ne .Name "help"}}
  {{printf "%-12s" .Name}} {{.Usage}}{{end}}{{end}}

{{.Description}}
`

// helpCommand is the one that explains a mistake in args.
func helpCommand(app *cli.App, args []string) string {
	if len(args) > 0 && app.Command(args[0]) != nil {
		return "hindcast help " + args[0]
	}
	return "hindcast help"
}
