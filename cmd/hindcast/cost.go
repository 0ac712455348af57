package main

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/analyze/cost"
	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

const financeCategory = "Finance:"

func (s *session) costCommand() *cli.Command {
	return &cli.Command{
		Name:      "cost",
		Usage:     "charge the bill back, explain its change, and forecast it",
		UsageText: "hindcast cost LOGS... [OPTIONS]",
		Description: "A workbook's amounts are formulas over its prices, growth, exchange rate and budget.\n\n" + dimensionHelp() + `

Examples:
  hindcast cost sample-traces/gateway --by team --budget 1000 -o cost.xlsx
  hindcast cost sample-traces/gateway --period 2026-09-10 --baseline 2026-09-07
  hindcast cost sample-traces/gateway --currency CNY --exchange-rate 7.1 --tz Asia/Shanghai
  hindcast cost sample-traces/gateway --tps 30:50 --hourly-rate 60`,
		Flags: slices.Concat(textFlags(financeCategory,
			"period", "the `DAYS` to report: 2026-09, 2026-Q3 or FIRST..LAST (default: all)",
			"baseline", "the `DAYS` to compare those with (default: the ones before)",
			"budget", "the `AMOUNT` that may be spent in a month",
			"growth", "the traffic's growth in a month, as a `SHARE` (default: the logs' trend)",
			"currency", "show amounts in the currency of this `CODE`, such as CNY",
			"exchange-rate", "the `AMOUNT` of that currency to a US dollar",
			"scenarios", "a what-if's YAML `FILE`, whose scenarios become budget lines",
			"tps", "a change in decode speed, as `FROM:TO`, which becomes a budget line",
			"hourly-rate", "the `AMOUNT` that an hour of waiting is worth",
			"invoice", "reconcile a CSV `FILE` of amounts by day, month or model",
			"focus", "also write the costs to a CSV `FILE`, as FOCUS 1.2"),
			[]cli.Flag{byFlag()}, inputFlags(), outputFlags()),
		Action: s.cost,
	}
}

func (s *session) cost(c *cli.Context) error {
	question, err := parseCostQuestion(c)
	if err != nil {
		return err
	}
	study, err := parseBudgetStudy(c)
	if err != nil {
		return err
	}
	in, err := s.parseInput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	in.logs.leaveOut(c.String("scenarios"), c.String("invoice"))
	out, err := parseOutput(c, append(in.paths(), c.String("scenarios")))
	if err != nil {
		return err
	}
	books, err := parseBookkeeping(c, question, in, out)
	if err != nil {
		return err
	}
	return s.withView(c.Context, in, func(view *store.View) error {
		if study != nil {
			if question.Scenarios, err = s.budgetLines(c.Context, view, study); err != nil {
				return err
			}
		}
		statement, err := cost.Run(c.Context, view, question)
		if err != nil {
			return err
		}
		statement.Findings, statement.Notes = append(statement.Findings, analyze.Doubts(view)...), append(analyze.SourceNotes(view), statement.Notes...)
		d := reports.Cost(in.Setting, statement)
		if err := books.keep(c.Context, view, statement, d); err != nil {
			return err
		}
		return s.emit(c.Context, out, d)
	})
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func parseCostQuestion(c *cli.Context) (q cost.Question, err error) {
	q = cost.NewQuestion()
	if q.By, err = parseBy(c); err != nil {
		return q, err
	}
	for flag, days := range map[string]*cost.Days{"period": &q.Period, "baseline": &q.Baseline} {
		if !c.IsSet(flag) {
			continue
		}
		if *days, err = cost.ParseDays(c.String(flag)); err != nil {
			return q, usagef("--%s: %w", flag, err)
		}
	}
	if c.IsSet("currency") {
		q.Currency = strings.ToUpper(strings.TrimSpace(c.String("currency")))
	}
	money := quantity.Dollars
	switch foreign := q.Currency != "USD"; {
	case !currencyCode.MatchString(q.Currency):
		return q, usagef("--currency: give a code of three letters, such as CNY")
	case foreign != c.IsSet("exchange-rate"):
		return q, usagef("give --currency and --exchange-rate together, as in --currency CNY --exchange-rate 7.1")
	case q.Baseline.From < q.Period.Until && q.Period.From < q.Baseline.Until:
		return q, usagef("--baseline and --period overlap")
	case foreign:
		money = quantity.Count // which has no dollar sign
	}
	f := &amounts{Context: c}
	q.ExchangeRate = f.one("exchange-rate", quantity.Count, 1, 1e-6, 1e7)
	q.Budget, q.HourlyRate = f.one("budget", money, q.Budget, 0.01, 1e13), f.one("hourly-rate", money, q.HourlyRate, 0, 1e9)
	if c.IsSet("growth") {
		q.Growth = f.growth()
	}
	return q, f.err
}

// parseBudgetStudy returns nil if no scenario is asked for.
func parseBudgetStudy(c *cli.Context) (study *scenario.Study, err error) {
	if !c.IsSet("scenarios") && !c.IsSet("tps") {
		return nil, nil //nolint:nilnil // none is a valid answer
	}
	study = planner.NewStudy()
	if err := readFlagFile(c, "scenarios", study.Read); err != nil {
		return nil, err
	}
	if c.IsSet("tps") {
		if err := study.Set("tps", c.String("tps")); err != nil {
			return nil, usagef("--tps: %w", err)
		}
	}
	if err := study.Check(true); err != nil {
		return nil, usageError{err}
	}
	return study, nil
}

func (s *session) budgetLines(ctx context.Context, view *store.View, study *scenario.Study) ([]cost.Scenario, error) {
	replay, err := planner.Load(ctx, view, study, nil, false)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(ctx, replay)
	if err != nil {
		return nil, err
	}
	return plan.BudgetLines(), nil
}
