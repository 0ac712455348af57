package main

import (
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/prose"
	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// textFlags makes a flag of each name and its usage.
func textFlags(category string, namesAndUsages ...string) (flags []cli.Flag) {
	for pair := range slices.Chunk(namesAndUsages, 2) {
		flags = append(flags, &cli.StringFlag{Name: pair[0], Usage: pair[1], Category: category})
	}
	return flags
}

// repeatableFlag makes a flag that may be given several times. allOf returns its values.
func repeatableFlag(category, name, usage string, aliases ...string) cli.Flag {
	return &cli.GenericFlag{Name: name, Aliases: aliases, Category: category, Usage: usage + " (repeatable)", Value: new(values)}
}

// values collects each use of a flag as it is typed, where a slice flag would split and trim it.
type values []string

func (v *values) Set(text string) error {
	*v = append(*v, text)
	return nil
}

func (v *values) String() string { return "" }

func allOf(c *cli.Context, flag string) []string {
	if given, ok := c.Generic(flag).(*values); ok {
		return slices.Clone(*given)
	}
	return nil // the command has no such flag
}

// flagsFirst moves a command's flags ahead of its other arguments, because cli
// stops reading flags at the first of those. It also vets the names of both, and
// refuses a flag's second value where cli would silently drop the first.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	if len(args) > 1 && args[0] == "help" {
		args = []string{args[1], "--help"}
	}
	switch {
	case len(args) == 0 || slices.Contains([]string{"help", "-h", "--help", "-v", "--version"}, args[0]):
		return args, nil
	case args[0] == "version":
		return []string{"--version"}, nil
	case strings.HasPrefix(args[0], "-"):
		return args, usagef("give a command before %s", args[0])
	case app.Command(args[0]) == nil:
		var names []string
		for _, command := range app.Commands {
			names = append(names, command.Name)
		}
		return args, usagef("no command %q%s", args[0], suggest(args[0], names))
	}
	return reorder(app.Command(args[0]), args)
}

// reorder gives each flag its long name, because cli refuses one that comes under two.
func reorder(command *cli.Command, args []string) ([]string, error) {
	var flags, others []string
	seen := map[cli.Flag]bool{}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		switch {
		case arg == "--":
			return slices.Concat(args[:1], flags, rest[:1], others, rest[1:]), nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
			continue
		case arg == "-h" || arg == "--help":
			return []string{args[0], arg}, nil
		}
		typed, value, hasValue := strings.Cut(arg, "=")
		flag, err := findFlag(command, typed)
		_, isSwitch := flag.(*cli.BoolFlag)
		_, takesOne := flag.(*cli.StringFlag)
		switch {
		case err != nil:
			return args, err
		case takesOne && seen[flag]:
			return args, usagef("%s is given twice, and takes one value", typed)
		case isSwitch:
			flags = append(flags, arg)
		case hasValue:
			flags = append(flags, "--"+flag.Names()[0], value)
		case len(rest) == 1:
			return args, usagef("%s needs a value", arg)
		default:
			flags, rest = append(flags, "--"+flag.Names()[0], rest[1]), rest[1:]
		}
		seen[flag] = true
	}
	return slices.Concat(args[:1], flags, []string{"--"}, others), nil
}

func findFlag(command *cli.Command, typed string) (cli.Flag, error) {
	var names []string
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), strings.TrimLeft(typed, "-")) {
			return flag, nil
		}
		names = append(names, "--"+flag.Names()[0])
	}
	return nil, usagef("%s has no option %s%s", command.Name, typed, suggest(typed, names))
}

// suggest returns a clause with the name that a slip of the fingers would explain, or "".
func suggest(typed string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	edits := func(name string) int { return smetrics.WagnerFischer(typed, name, 1, 1, 1) }
	nearest := slices.MinFunc(names, func(a, b string) int { return edits(a) - edits(b) })
	return prose.When(edits(nearest) <= min(2, len(strings.TrimLeft(typed, "-"))/3), "; did you mean %s?", nearest)
}
