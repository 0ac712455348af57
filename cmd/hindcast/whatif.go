package main

import (
	"context"
	"slices"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) whatIfCommand() *cli.Command {
	return &cli.Command{
		Name:      "whatif",
		Usage:     "replay the traffic under new speeds, prices and limits",
		UsageText: "hindcast whatif [LOGS...] [OPTIONS]",
		Description: `With logs, the recorded requests are replayed. Without, every reply is alike.
The result is shown for fixed demand, where the same requests arrive, and for elastic
demand, where callers fill the time saved. With logs and no option, it proposes changes.

One value of --ttft, --daily-tokens, --concurrency, --timeout or a limit holds before and
after; write FROM:TO to change it. So does --replicas, unless --server names another server.

Examples:
  hindcast whatif logs/ --tps 30:50 --quota 7M/week
  hindcast whatif logs/ --volume 3x --for model=gpt-5.4 --tpm 500k --growth 10%
  hindcast whatif logs/ --for team=coding --share 30% --model gpt-5.4-mini -o plan.xlsx
  hindcast whatif --tps 30:50 --daily-tokens 1M --output-tokens 50 --ttft 2s --timeout 30s`,
		Flags:  slices.Concat(scenarioFlags(), []cli.Flag{byFlag()}, inputFlags(), outputFlags()),
		Action: s.whatIf,
	}
}

func (s *session) whatIf(c *cli.Context) error {
	withLogs := c.Args().Present() || c.IsSet("db")
	study, err := parseStudy(c, withLogs)
	if err != nil {
		return err
	}
	if !withLogs {
		return s.whatIfWithoutLogs(c, study)
	}
	by, err := parseBy(c)
	if err != nil {
		return err
	}
	in, err := s.parseInput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	in.logs.leaveOut(studyFiles(c)...)
	server, err := s.findServer(c)
	if err != nil {
		return err
	}
	out, err := parseOutput(c, slices.Concat(in.paths(), server.paths(), studyFiles(c)))
	if err != nil {
		return err
	}
	asked := slices.ContainsFunc(scenarioFlags(), func(flag cli.Flag) bool {
		return c.IsSet(flag.Names()[0]) && !slices.Contains([]string{"goal", "seed"}, flag.Names()[0])
	})
	var (
		replay *planner.Replay
		doubts []finding.Finding
		notes  []string
	)
	err = s.withStudyView(c.Context, in, server, study, func(view *store.View) (err error) {
		if notes, err = analyze.PriceNotes(c.Context, view); err != nil {
			return err
		}
		doubts, notes = analyze.Doubts(view), append(analyze.SourceNotes(view), notes...)
		replay, err = planner.Load(c.Context, view, study, by, !asked)
		return in.blameSelection(c.Context, view, err)
	})
	if err != nil {
		return err
	}
	plan, err := s.plan(c.Context, replay)
	if err != nil {
		return err
	}
	plan.Findings, plan.Notes = append(plan.Findings, doubts...), append(notes, plan.Notes...)
	return s.emit(c.Context, out, reports.WhatIf(in.Setting, plan))
}

func (s *session) plan(ctx context.Context, replay *planner.Replay) (*planner.Plan, error) {
	defer collectOften()()
	s.progress.say("Replaying")
	plan, err := replay.Plan(ctx)
	s.unmet = err == nil && plan.Choice.Unmet
	return plan, err
}

func (s *session) whatIfWithoutLogs(c *cli.Context, study *scenario.Study) error {
	if err := refuseWithoutLogs(c, "prices", "by"); err != nil {
		return err
	}
	out, err := parseOutput(c, studyFiles(c))
	if err != nil {
		return err
	}
	plan := planner.WithoutLogs(study)
	s.unmet = plan.Choice.Unmet
	return s.emit(c.Context, out, reports.WhatIf(reports.Setting{Zone: time.UTC}, plan))
}
