package main

import (
	"errors"
	"slices"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/analyze/incident"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) investigateCommand() *cli.Command {
	return &cli.Command{
		Name:      "investigate",
		Usage:     "find when it was slow or failing, for whom, and what changed",
		UsageText: "hindcast investigate LOGS... [OPTIONS]",
		Description: `Give days or weeks of logs, so that it can tell what is usual. Here --since and --until
drop nothing: they name a window to explain against the rest.

Examples:
  hindcast investigate sample-traces/gateway -o incidents.html
  hindcast investigate logs/ --since "2026-09-10 13:00" --until "2026-09-10 16:00"
  hindcast investigate sample-traces/gateway --draft`,
		Flags: slices.Concat(windowFlags(), outputFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "draft", Category: outputCategory, Usage: "print only the findings, as Markdown to paste"},
		}),
		Action: s.investigate,
	}
}

// windowFlags are inputFlags, in which --since and --until drop nothing.
func windowFlags() []cli.Flag {
	flags := inputFlags()
	usages := map[string]string{"since": "explain the window from this `TIME`", "until": "explain the window up to this `TIME`"}
	for _, flag := range flags {
		if usage, ok := usages[flag.Names()[0]]; ok {
			flag.(*cli.StringFlag).Usage = usage
		}
	}
	return flags
}

func (s *session) investigate(c *cli.Context) error {
	in, out, err := s.parseInputAndOutput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	if c.Bool("draft") && out.shapesPrinting() {
		return usagef("--draft prints Markdown; give it without --json, --format, --table and --columns")
	}
	asked, window := in, incident.Window{Since: in.selection.Since, Until: in.selection.Until}
	in.selection.Since, in.selection.Until = time.Time{}, time.Time{}
	in.Selection = allOf(c, "where")
	return s.withView(c.Context, in, func(view *store.View) error {
		v, err := incident.Investigate(c.Context, view, window)
		if err = asked.blameSelection(c.Context, view, err); errors.Is(err, incident.ErrTooFew) {
			return s.emit(c.Context, out, reports.TooFewToInvestigate(in.Setting))
		} else if err != nil {
			return err
		}
		v.Findings, v.Notes = append(v.Findings, analyze.Doubts(view)...), append(analyze.SourceNotes(view), v.Notes...)
		if !c.Bool("draft") || len(out.paths) > 0 {
			if err := s.emit(c.Context, out, reports.Investigation(in.Setting, v)); err != nil || !c.Bool("draft") {
				return err
			}
		}
		return s.emit(c.Context, output{printed: reports.Markdown}, reports.Draft(in.Setting, v))
	})
}
