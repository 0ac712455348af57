package main

import (
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
)

// version is set by the linker in a release.
var version = ""

func (s *session) newApp() *cli.App {
	onUsageError := func(_ *cli.Context, err error, _ bool) error { return usageError{err} }
	app := &cli.App{
		Name:      "hindcast",
		Usage:     "analyse LLM request logs, and predict what a change would do",
		UsageText: "hindcast COMMAND [LOGS...] [OPTIONS]\n  hindcast help [COMMAND]\n  hindcast --version",
		Description: `LOGS are files, folders, globs or - for standard input. Formats are told by their content,
and gzip and zstd are undone. Nothing is sent anywhere.

Examples:
  hindcast demo
  hindcast report logs/ --tps 30:50 --daily-tokens 1M -o out
  hindcast analyze logs/ --by model,day
  hindcast whatif --tps 30:50 --daily-tokens 1M --output-tokens 500 --ttft 2s

Exit codes: 0 done; 1 failed; 2 wrong usage; 3 done, but some input was rejected;
4 done, but a --require condition is not met.`,
		Version: versionText(),
		Commands: []*cli.Command{
			s.reportCommand(), s.analyzeCommand(), s.investigateCommand(), s.compareCommand(),
			s.whatIfCommand(), s.capacityCommand(), s.claimCommand(), s.costCommand(),
			s.ingestCommand(), s.sourcesCommand(), s.sqlCommand(), s.exportCommand(), s.formatsCommand(), s.pricesCommand(),
			s.demoCommand(), s.completionCommand(),
		},
		Reader: s.stdin, Writer: s.stdout, ErrWriter: s.stderr,
		CustomAppHelpTemplate: appHelp,
		OnUsageError:          onUsageError,
		ExitErrHandler:        func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand, command.CustomHelpTemplate = onUsageError, true, commandHelp(command)
	}
	return app
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	if version == "" {
		return "devel"
	}
	return version
}
