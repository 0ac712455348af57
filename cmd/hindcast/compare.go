package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/analyze/compare"
	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/stamp"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) compareCommand() *cli.Command {
	const sides, verdicts = "Sides:", "Verdicts:"
	return &cli.Command{
		Name:      "compare",
		Usage:     "say whether a change in speed, errors or cost is real",
		UsageText: "hindcast compare BEFORE AFTER [OPTIONS]\nhindcast compare LOGS... --at TIME [OPTIONS]\nhindcast compare LOGS... --before DIM=VALUE --after DIM=VALUE [OPTIONS]",
		Description: `BEFORE and AFTER are each a file, a folder, a glob in quotes or a database made by ingest.

Examples:
  hindcast compare before/ logs/ --require 'ttft_p50_ms<=+20%'
  hindcast compare logs/ --at "2026-09-10 13:00" -o change.html
  hindcast compare logs/ --before model=gpt-5.4 --after model=claude-sonnet-4-6`,
		Flags: slices.Concat(
			textFlags(sides, "at", "split one set of logs at this `TIME`"),
			[]cli.Flag{
				repeatableFlag(sides, "before", "one side of the logs: `DIM=VALUE` or DIM!=VALUE"),
				repeatableFlag(sides, "after", "the other: `DIM=VALUE` or DIM!=VALUE"),
				requireFlag(verdicts, "'e2e_p99_ms<=+10%' or 'e2e_p99_ms<=8s'"),
			},
			textFlags(verdicts, "min-effect", "the least `CHANGE` that is better or worse (default: 5%)"),
			inputFlags(), outputFlags()),
		Action: s.compare,
	}
}

func (s *session) compare(c *cli.Context) error {
	inputs, err := s.parseSides(c)
	if err != nil {
		return err
	}
	first, last := inputs[0], inputs[len(inputs)-1]
	names := [2]string{strings.Join(first.Logs, ", "), strings.Join(last.Logs, ", ")}
	q, err := parseComparison(c, first.Zone, &names)
	if err != nil {
		return err
	}
	out, err := parseOutput(c, append(first.paths(), last.paths()...))
	if err != nil {
		return err
	}
	answer := func(after *store.View) error {
		q.After.View = after
		result, err := compare.Run(c.Context, q)
		if err != nil {
			return err
		}
		s.unmet = result.Unmet
		return s.emit(c.Context, out, reports.Comparison(first.Setting, names, result))
	}
	return s.withView(c.Context, first, func(before *store.View) error {
		if q.Before.View = before; len(inputs) == 1 {
			return answer(before)
		}
		// A store of its own keeps the second side from being taken for a copy of the first.
		return s.withView(c.Context, last, answer)
	})
}

// parseSides returns the one input to split, or the two to compare.
func (s *session) parseSides(c *cli.Context) (inputs []input, err error) {
	arguments := c.Args().Slice()
	sets := [][]string{arguments}
	switch split := c.IsSet("at") || c.IsSet("before"); {
	case c.IsSet("before") != c.IsSet("after"):
		return nil, usagef("give both --before and --after")
	case split:
	case len(arguments) != 2 || c.IsSet("db"):
		return nil, usagef("give BEFORE and AFTER, with any glob in quotes; or split one set of logs with --at, or --before and --after")
	case arguments[0] == ingest.Stdin && arguments[1] == ingest.Stdin:
		return nil, usagef("only one side can be standard input")
	default:
		sets = [][]string{arguments[:1], arguments[1:]}
	}
	for _, set := range sets {
		in, err := s.parseInput(c, set)
		if err != nil {
			return nil, err
		}
		if len(set) == 1 && isDatabase(c.Context, set[0]) {
			in.database = set[0]
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

// isDatabase leaves pipes unread. A file named like a database is one, so that the error says why it cannot be opened.
func isDatabase(ctx context.Context, path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if filepath.Ext(path) == ".duckdb" {
		return true
	}
	st, err := store.Open(ctx, path)
	return err == nil && st.Close() == nil
}

// parseComparison reads all of the question but its views, and adds each side's filters to its name.
func parseComparison(c *cli.Context, zone *time.Location, names *[2]string) (q compare.Question, err error) {
	for i, source := range []*compare.Source{&q.Before, &q.After} {
		flag := [2]string{"before", "after"}[i]
		if source.Filters, err = metric.ParseFilters(allOf(c, flag), zone); err != nil {
			return q, usagef("--%s: %w", flag, err)
		}
		names[i] = strings.Join(append([]string{names[i]}, allOf(c, flag)...), ", ")
		if c.IsSet("at") {
			at, err := metric.ParseTime(stamp.Parser{Zone: zone}, c.String("at"))
			if err != nil {
				return q, usagef("--at: %w", err)
			}
			period := [2]store.Period{{Until: at}, {From: at, Until: at.AddDate(10_000, 0, 0)}}[i]
			source.Filters = append(source.Filters, store.Filter{Periods: []store.Period{period}})
		}
	}
	for _, text := range allOf(c, "require") {
		requirement, err := compare.ParseRequirement(text)
		if err != nil {
			return q, usagef("--require: %w", err)
		}
		q.Require = append(q.Require, requirement)
	}
	f := &amounts{Context: c}
	q.MinEffect = f.one("min-effect", quantity.Factor, compare.DefaultMinEffect, 0.001, 0.9)
	return q, f.err
}
