package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/urfave/cli/v2"
)

func (s *session) completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and options",
		UsageText: "hindcast completion [bash|zsh|fish]",
		Description: `Add one of these to the shell's start-up file:
  source <(hindcast completion bash)
  source <(hindcast completion zsh)
  source (hindcast completion fish | psub)`,
		Action: s.completion,
	}
}

func (s *session) completion(c *cli.Context) (err error) {
	var script string
	switch strings.Join(c.Args().Slice(), " ") {
	case "bash":
		script = fmt.Sprintf(bashCompletion, chooseWords(c.App))
	case "zsh":
		script = fmt.Sprintf(zshCompletion, chooseWords(c.App))
	case "fish":
		script = fishCompletion(c.App)
	default:
		return usagef("name the shell: bash, zsh or fish")
	}
	_, err = io.WriteString(s.stdout, script)
	return err
}

// An offer is the words that may follow another. The shell completes file names wherever there is none.
type offer struct{ after, words string }

func offers(app *cli.App) []offer {
	var commands, dimensions []string
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
	}
	for _, dimension := range metric.Dimensions() {
		dimensions = append(dimensions, dimension.Name)
	}
	return []offer{
		{"hindcast", strings.Join(commands, " ")}, {"help", strings.Join(commands, " ")}, {"completion", "bash zsh fish"},
		{"--by", strings.Join(dimensions, " ")}, {"--format", "text json md csv html"}, {"--date-order", "dmy mdy"},
	}
}

// chooseWords is the part that bash and zsh share. It sets $offered from $subcommand, $previous and $typed.
func chooseWords(app *cli.App) string {
	var script strings.Builder
	script.WriteString("    case $previous in\n")
	for _, o := range offers(app) {
		fmt.Fprintf(&script, "        %s) offered='%s' ;;\n", o.after, o.words)
	}
	script.WriteString("    esac\n    [[ $typed == -* ]] && case $subcommand in\n        -*) offered='--help --version' ;;\n")
	for _, command := range app.VisibleCommands() {
		fmt.Fprintf(&script, "        %s) offered='--help", command.Name)
		for _, flag := range command.Flags {
			fmt.Fprintf(&script, " --%s", flag.Names()[0])
		}
		script.WriteString("' ;;\n")
	}
	return script.String() + "    esac\n"
}

const bashCompletion = `_hindcast() {
    local subcommand=${COMP_WORDS[1]} previous=${COMP_WORDS[COMP_CWORD-1]} typed=${COMP_WORDS[COMP_CWORD]} offered=
    ((COMP_CWORD == 1)) && previous=hindcast
%s    COMPREPLY=($(compgen -W "$offered" -- "$typed"))
}
complete -o default -F _hindcast hindcast
`

const zshCompletion = `_hindcast() {
    local subcommand=${words[2]} previous=${words[CURRENT-1]} typed=${words[CURRENT]} offered=
    ((CURRENT == 2)) && previous=hindcast
%s    compset -P '--*=' && offered=
    compadd -- ${=offered} || _files
}
(( $+functions[compdef] )) || { autoload -U compinit && compinit }
compdef _hindcast hindcast
`

// fishCompletion is not cli's own, which turns the completion of file names off.
func fishCompletion(app *cli.App) string {
	var script strings.Builder
	for _, o := range offers(app) {
		fmt.Fprintf(&script, "complete -c hindcast -n 'contains -- (basename -- (commandline -opc)[-1]) %s' -f -a '%s'\n", o.after, o.words)
	}
	script.WriteString("complete -c hindcast -l help\ncomplete -c hindcast -n __fish_use_subcommand -l version\n")
	for _, command := range app.VisibleCommands() {
		for _, flag := range command.Flags {
			fmt.Fprintf(&script, "complete -c hindcast -n '__fish_seen_subcommand_from %s' -l %s\n", command.Name, flag.Names()[0])
		}
	}
	return script.String()
}
