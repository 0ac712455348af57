package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/analyze/incident"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/plaintext"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/reports"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/hindcast/hindcast/reports/terminal"
	"github.com/urfave/cli/v2"
)

func (s *session) reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write the analysis, incidents and a what-if as a workbook, a page and plots",
		UsageText: "hindcast report LOGS... -o FOLDER [OPTIONS]",
		Description: "Writes report.xlsx, report.html and plots/ into the folder, and prints a summary.\n" +
			"Without a what-if option, it proposes the three most valuable changes.\n\n" + dimensionHelp() + `

Examples:
  hindcast report logs/ -o out
  hindcast report logs/ --tps 30:50 --daily-tokens 1M --quota 7M/week -o out
  hindcast report --db traffic.duckdb --where month=2026-09 --by team -o september`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Category: outputCategory, Usage: "the `FOLDER` to write into"},
		}, printFlags(), []cli.Flag{byFlag()}, inputFlags(), scenarioFlags()),
		Action: s.report,
	}
}

func (s *session) report(c *cli.Context) error {
	folder := c.String("output")
	if _, err := reports.ParseForm(filepath.Ext(folder)); folder == "" || err == nil {
		return usagef("give the folder to write into, as in -o out")
	}
	by, err := parseBy(c)
	if err != nil {
		return err
	}
	study, err := parseStudy(c, true)
	if err != nil {
		return err
	}
	out, err := parsePrinting(c)
	if err != nil {
		return err
	}
	in, err := s.parseInput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	server, err := s.findServer(c)
	if err != nil {
		return err
	}
	// An earlier report may lie among the logs. It is no input unless it was named.
	written := reports.FolderFiles(folder)
	if err := protect(slices.Concat(in.Logs, server.Logs, in.priceFiles, studyFiles(c)), written...); err != nil {
		return err
	}
	in.logs.leaveOut(slices.Concat(written, studyFiles(c))...)
	server.logs.leaveOut(written...)
	d, err := s.buildReport(c.Context, in, server, study, by)
	if err != nil {
		return err
	}
	s.progress.say("Writing the report")
	if err := reports.WriteFolder(c.Context, folder, d); err != nil {
		return err
	}
	if out.shapesPrinting() {
		return s.emit(c.Context, out, d)
	}
	return s.printSummary(d, folder)
}

func (s *session) buildReport(ctx context.Context, in, server input, study *scenario.Study, by []metric.Dimension) (*doc.Document, error) {
	var (
		analysis  *analyze.Analysis
		incidents *incident.Investigation
		unsuited  incident.Unsuitable
		replay    *planner.Replay
		plan      *planner.Plan
		asked     = !study.Open() || study.UsesReplicas()
	)
	err := s.withStudyView(ctx, in, server, study, func(view *store.View) (err error) {
		if analysis, err = analyze.Run(ctx, view, by); err != nil {
			return err
		}
		// The summary has no room for notes, and these may mean that a column was left out.
		for _, note := range analyze.FileNotes(view.Sources) {
			s.warn(note)
		}
		if incidents, err = incident.Investigate(ctx, view, incident.Window{}); err != nil && !errors.As(err, &unsuited) {
			return err
		}
		replay, err = planner.Load(ctx, view, study, by, true)
		return err
	})
	if err == nil {
		plan, err = s.plan(ctx, replay)
	}
	unplanned, refused := errors.AsType[planner.Unanswerable](err)
	if refused {
		s.unmet = len(study.Require) > 0
	} else if err != nil {
		return nil, err
	}
	d := reports.Report(in.Setting, analysis, plan, asked, string(unplanned))
	reports.AddIncidents(d, incidents, string(unsuited))
	return d, nil
}

func (s *session) printSummary(d *doc.Document, folder string) error {
	return s.print(func(w io.Writer, width int) error {
		if err := terminal.WriteSummary(w, d, width); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, "\nWrote report.xlsx, report.html and %s to %s\n",
			unit.Plural(float64(len(d.Charts())), "plot"), plaintext.Clean(folder))
		return err
	})
}
