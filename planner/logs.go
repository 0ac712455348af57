package planner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/prefix"
	"github.com/hindcast/hindcast/planner/quota"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
	"github.com/hindcast/hindcast/planner/workload"
	"golang.org/x/sync/errgroup"
)

// How many attempts are replayed. Longer logs are stood for by stretches of them.
const (
	mostReplayed = 1_200_000
	mostQueued   = 3_000_000 // counting copies, where they may have to be made
	mostProposed = 60_000    // for changes that the user did not ask about
	mostSketched = 50_000    // for the ranges, of which only ratios are used
)

// logs is what the planner has read of the recorded traffic.
type logs struct {
	view    *store.View
	period  analyze.Period
	logged  table.Row // trial.Metrics, and a few more
	whole   table.Row // the same, if only part of the logs is replayed
	output  float64
	options workload.Options
	setting trial.Setting
	swaps   []string

	bench, sketch *trial.Bench
	history       *quota.History
	allowances    []quota.Allowance
	logBytes      float64
	hourlyPrice   float64          // of a replica
	mostInFlight  float64          // that one was measured with
	server        *scenario.Server // nil without replicas
}

func surveyLogs(ctx context.Context, view *store.View) (l *logs, err error) {
	l = &logs{view: view}
	if l.period, err = analyze.FindPeriod(ctx, view); err != nil {
		return nil, err
	}
	if l.period.Empty {
		return nil, Unanswerable("there are no single requests to replay")
	}
	query := metric.Query{Name: "workload", Metrics: append(slices.Clone(trial.Metrics), metric.InputMean, metric.DecodeSpeed)}
	if l.logged, err = query.Row(ctx, view); err != nil {
		return nil, err
	}
	if l.output = outputOf(l.logged); !(metric.Requests.Of(l.logged) > 0) {
		return nil, Unanswerable("there are no single requests to replay")
	}
	return l, nil
}

// outputOf takes streams without a count to be of the mean length, since their decode time counts.
func outputOf(metrics table.Row) float64 {
	if uncounted := trial.Uncounted.Of(metrics); uncounted > 0 {
		return metric.OutputTokens.Of(metrics) + uncounted*metric.OutputMean.Of(metrics)
	}
	return metric.OutputTokens.Of(metrics)
}

// meanLogBytes is the mean size that an attempt has in the files, before compression.
func meanLogBytes(ctx context.Context, view *store.View) (float64, error) {
	var bytes float64
	for _, source := range view.Sources {
		if source.Stored > 0 {
			bytes += float64(source.Bytes) * float64(source.Stored) / float64(source.Stored+source.Duplicate)
		}
	}
	attempts, err := view.Integers(ctx, "SELECT count(*) FROM "+store.Everything)
	if err != nil {
		return 0, err
	}
	return math.Round(bytes / float64(attempts[0])), nil
}

// load reads the requests, and what the study's levers need to know of them.
func (l *logs) load(ctx context.Context, study *scenario.Study, by []metric.Dimension, budget int) (err error) {
	all := scenario.Scenario{}
	for _, alternative := range study.Alternatives() {
		all.Parts = append(all.Parts, alternative.Parts...)
	}
	dice := workload.Dice(study.Seed)
	l.options = workload.Options{Period: l.period, By: by, Dice: dice}
	l.setting = trial.Setting{
		Conditions: study.Conditions(), Rules: study.Rules, Dice: dice, Daily: l.dailyOutput(),
		Server: study.Server, MeanInput: metric.InputMean.Of(l.logged), MeanOutput: metric.OutputMean.Of(l.logged),
	}
	if err := l.readConditions(ctx); err != nil {
		return err
	}
	for _, part := range all.Parts {
		if part.Model != "" {
			l.swaps = append(l.swaps, part.Model)
		}
	}
	if all.Sets(scenario.CacheBlocks, scenario.CacheTokens) {
		if l.setting.Prefixes, err = prefix.Load(ctx, l.view); err != nil {
			return err
		}
		if l.options.Origins = true; l.setting.Prefixes == nil {
			return Unanswerable("--cache-capacity needs a trace that lists each prompt's blocks, such as Mooncake's; try --cache-hit")
		}
	}
	if len(l.swaps) > 0 || all.Sets(trial.PromptLevers...) {
		if err := l.fitPrefills(ctx); err != nil {
			return err
		}
	}
	l.options.Budget = min(budget, l.budgetFor(study))
	reading, err := workload.Read(ctx, l.view, l.options)
	if err != nil {
		return err
	}
	if reading.Partial {
		l.whole = l.logged
	}
	// Setting a bench up needs no database, which is therefore free for other questions.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		l.bench, err = trial.NewBench(ctx, reading.Arrange(), l.setting, l.swaps)
		return err
	})
	group.Go(func() error { return l.loadTheRest(ctx) })
	err = group.Wait()
	l.sketch = cmp.Or(l.sketch, l.bench)
	return err
}

func (l *logs) loadTheRest(ctx context.Context) (err error) {
	if l.history, err = quota.LoadHistory(ctx, l.view); err != nil {
		return err
	}
	if l.allowances, err = quota.LoadAllowances(ctx, l.view); err != nil {
		return err
	}
	if l.logBytes, err = meanLogBytes(ctx, l.view); err != nil {
		return err
	}
	options := l.options
	if options.Budget = mostSketched; min(float64(l.options.Budget), trial.Attempts.Of(l.logged)) <= 2*mostSketched {
		return nil
	}
	part, err := workload.Read(ctx, l.view, options)
	if err == nil {
		l.sketch, err = trial.NewBench(ctx, part.Arrange(), l.setting, l.swaps)
	}
	return err
}

// dailyOutput is the pace of the logs. Those without dates may still have a clock.
func (l *logs) dailyOutput() float64 {
	if span := l.period.LastStart - l.period.From; !l.period.Dated && span > 0 {
		return l.output * float64(request.Day) / float64(span)
	}
	return l.output / l.period.Days
}

// budgetFor leaves room for the copies that a limit or a replica may call for.
func (l *logs) budgetFor(study *scenario.Study) int {
	const least = 200
	budget := float64(mostReplayed)
	for _, alternative := range study.Alternatives() {
		s := scenario.Scenario{Parts: slices.Concat(study.Baseline().Parts, alternative.Parts)}
		if !s.Sets(scenario.Concurrency, scenario.Replicas) && !slices.ContainsFunc(s.Parts, func(p scenario.Part) bool { return p.Limited() }) {
			continue
		}
		for _, part := range s.Parts {
			overall := s.Overall()
			overall.Override(&part)
			budget = min(budget, mostQueued/l.setting.Volume(&overall, s))
		}
	}
	return max(int(budget), least)
}

func (l *logs) readConditions(ctx context.Context) error {
	if len(l.setting.Conditions) > workload.MostConditions {
		return fmt.Errorf("the scenarios name more than %d parts of the traffic", workload.MostConditions)
	}
	for _, conditions := range l.setting.Conditions {
		filters, err := metric.ParseFilters(conditions, l.view.Zone)
		if err != nil {
			return fmt.Errorf("--for: %w", err)
		}
		condition, err := l.view.Condition(ctx, filters)
		if err != nil {
			return fmt.Errorf("--for: %w", err)
		}
		matches, err := l.view.Integers(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", store.Facts, condition))
		if err != nil {
			return err
		}
		if part := (scenario.Part{For: conditions, Share: 1}); matches[0] == 0 {
			return Unanswerable("none of the selected requests has " + part.Scope())
		}
		l.options.Conditions = append(l.options.Conditions, condition)
	}
	return nil
}

func (l *logs) fitPrefills(ctx context.Context) error {
	fit, err := analyze.FitTTFT(ctx, l.view)
	if err != nil {
		return err
	}
	l.setting.Prefills = map[string]trial.Prefill{}
	for row := range fit.Rows() {
		l.setting.Prefills[row.Text(metric.Model.Field)] = trial.Prefill{
			Fixed: row.Number(analyze.FitFixed), PerToken: row.Number(analyze.FitPerToken) / 1000, Margin: row.Number(analyze.FitMargin) / 1000,
		}
	}
	return nil
}

// complete starts each change that has no FROM from what the logs measure, and
// refuses one that they give no hold on.
func (l *logs) complete(study *scenario.Study) error {
	pace := func(p *scenario.Part) workload.Pace { return l.bench.PaceOf(l.setting.ConditionOf(p.For)) }
	study.StartFrom(scenario.Speed, func(p *scenario.Part) float64 {
		if len(p.For) == 0 {
			return metric.DecodeSpeed.Of(l.logged)
		}
		return pace(p).Speed
	})
	study.StartFrom(scenario.TTFT, func(p *scenario.Part) float64 { return pace(p).Lead })
	study.StartFrom(scenario.Replicas, func(*scenario.Part) float64 { return unit.Unknown() })
	for _, alternative := range study.Alternatives() {
		for _, p := range alternative.Parts {
			switch {
			case p.Sets(scenario.Speed) && !unit.Known(p.Levers[scenario.Speed].From):
				return Unanswerable("the logs have no measured decode speed to start from; give --tps FROM:TO")
			case p.Sets(scenario.Speed) && !(l.output > 0) && l.bench.Recorded.Decode == 0:
				return Unanswerable("no request has output tokens or a decode time to speed up")
			case p.Sets(scenario.TTFT) && !unit.Known(p.Levers[scenario.TTFT].From):
				return Unanswerable("the logs have no measured first-token time to start from; give --ttft FROM:TO")
			case p.Limited() && !l.bench.Clocked:
				return Unanswerable("rate limits need the time of every request, on one clock")
			}
		}
	}
	if study.UsesReplicas() {
		return l.completeFleet(study)
	}
	return nil
}

// perDay returns how many times the totals of a run happen in a day.
func (l *logs) perDay(settings scenario.Scenario) float64 {
	overall := settings.Overall()
	switch daily := overall.Levers[scenario.DailyTokens].To; {
	case !unit.Known(daily) || !(l.output > 0):
		return 1 / l.period.Days
	case unit.Known(l.setting.Daily): // the run has that volume already
		return l.setting.Daily / l.output
	default:
		return daily / l.output
	}
}
