package main

import (
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) analyzeCommand() *cli.Command {
	return &cli.Command{
		Name:      "analyze",
		Usage:     "split latency by phase, and measure caching, retries and cost",
		UsageText: "hindcast analyze LOGS... [OPTIONS]",
		Description: dimensionHelp() + `

Examples:
  hindcast analyze logs/
  hindcast analyze logs/ --by team,day --tz Asia/Shanghai -o teams.csv
  hindcast analyze logs/ --where model=gpt-5.4 --since "2026-09-10 13:00" --until 2026-09-11
  hindcast analyze --db traffic.duckdb --json`,
		Flags:  slices.Concat([]cli.Flag{byFlag()}, inputFlags(), outputFlags()),
		Action: s.analyze,
	}
}

func (s *session) analyze(c *cli.Context) error {
	by, err := parseBy(c)
	if err != nil {
		return err
	}
	in, out, err := s.parseInputAndOutput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	var analysis *analyze.Analysis
	err = s.withView(c.Context, in, func(view *store.View) (err error) {
		analysis, err = analyze.Run(c.Context, view, by)
		return err
	})
	if err != nil {
		return err
	}
	defer collectOften()() // the output has the memory that the database had
	return s.emit(c.Context, out, reports.Analysis(in.Setting, analysis))
}
