// Package analyze answers questions about recorded traffic: where the time goes,
// what caching saves, what retries waste, what it all costs, and what to fix first.
//
// Run computes an Analysis of a store's view. Each file answers one question. A
// table that the logs cannot fill has no rows.
package analyze

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// An Analysis is every answer for one view. Tables from Summary to Chains are
// grouped by the user's dimensions; the rest cover all the selected traffic.
type Analysis struct {
	By      []metric.Dimension
	Period  Period
	Windows Windows   // of the Timeline and Sustained tables
	Total   table.Row // metric.Summary, ungrouped

	Summary    *table.Table
	Phases     *table.Table
	Matrix     *table.Table
	TTFTFit    *table.Table
	Stalls     *table.Table
	ColdStarts *table.Table
	Sustained  *table.Table
	Errors     *table.Table
	Chains     *table.Table

	Models    *table.Table
	Teams     *table.Table
	PhaseBars *table.Table // mean phases side by side: all traffic, then the busiest models
	Histogram *table.Table
	Timeline  *table.Table
	Load      *table.Table
	Pricing   *table.Table
	Coverage  *table.Table
	Sources   *table.Table
	Runs      *table.Table

	Findings []finding.Finding
	Notes    []string
}

// ErrNoRequests is returned when a view holds nothing to analyse.
var ErrNoRequests = errors.New("no requests to analyse")

// An analyst is an analysis in progress.
type analyst struct {
	*Analysis
	view *store.View

	// Each step adds its queries to one batch, and leaves what needs their quantiles for afterwards.
	batch      *metric.Batch
	afterwards []func()

	// Evidence for the diagnosis.
	models *table.Table // Models, with their 429s
	teams  *table.Table // Teams, with the mean prompt
	tail   tail
	growth growth
	slump  slump
}

// Run analyses a view, overall and by the given dimensions.
func Run(ctx context.Context, view *store.View, by []metric.Dimension) (*Analysis, error) {
	a := &analyst{Analysis: &Analysis{By: by, Sources: Sources(view.Sources)}, view: view, batch: metric.NewBatch(view)}
	if err := a.batch.CheckGroups(ctx, by); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{
		a.listRuns, a.summarise, a.bin, a.fitTTFT, a.findStalls, a.findColdStarts,
		a.traceTime, a.compareWindows, a.batch.Finish, a.measureTail,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for _, conclude := range a.afterwards {
		conclude()
	}
	a.assessQuality()
	if err := a.notePrices(ctx); err != nil {
		return nil, err
	}
	a.Findings = slices.Concat(Doubts(view), a.unusedPrices(), a.diagnose(), a.describe())
	return a.Analysis, nil
}

// summarise makes all the tables that one pass over the log can give.
func (a *analyst) summarise(ctx context.Context) (err error) {
	if a.Period, err = FindPeriod(ctx, a.view); err != nil {
		return err
	}
	if a.Period.Empty && a.Runs.Len() == 0 {
		return ErrNoRequests
	}
	matrix, err := a.matrixQuery(ctx)
	if err != nil {
		return err
	}
	var (
		grouped                = slices.Concat(metric.Summary, phaseMetrics())
		total, summary, halves *table.Table
	)
	questions := []question{
		{&total, metric.Query{Name: "summary", Metrics: slices.Concat(grouped, qualityMetrics)}},
		{&a.models, modelsQuery()}, {&a.teams, teamsQuery()}, {&halves, halvesQuery(a.Period)},
		{&a.Matrix, matrix}, {&a.Errors, errorsQuery(a.By)}, {&a.Chains, chainsQuery(a.By)},
	}
	if len(a.By) > 0 {
		questions = append(questions, question{&summary, metric.Query{Name: "summary", By: a.By, Metrics: grouped}})
	}
	if err := a.askTogether(ctx, questions); err != nil {
		return err
	}
	a.Total, a.growth, summary = total.Row(0), measureGrowth(halves), cmp.Or(summary, total)
	a.then(a.breakDown)
	keys := metric.DimensionFields(a.By)
	a.Summary = summary.Select(slices.Concat(keys, metric.Fields(metric.Summary...))...)
	a.Phases = listPhases(summary, keys)
	if len(a.By) > 0 {
		summary.Columns = a.Summary.Columns // which frees the phases' own
	}
	return nil
}

// has reports whether a count over all the traffic is above zero.
func (a *analyst) has(count metric.Metric) bool { return count.Of(a.Total) > 0 }

// A question is a query, and where its table goes.
type question struct {
	answer **table.Table
	metric.Query
}

func (a *analyst) askTogether(ctx context.Context, questions []question) error {
	queries := make([]metric.Query, len(questions))
	for i, q := range questions {
		queries[i] = q.Query
	}
	tables, err := a.batch.AddTogether(ctx, queries...)
	for i, t := range tables {
		*questions[i].answer = t
	}
	return err
}

// then puts off some work until the tables have their quantiles.
func (a *analyst) then(conclude func()) { a.afterwards = append(a.afterwards, conclude) }

// ask adds a query to the batch, or returns its columns without rows if there is no need.
func (a *analyst) ask(ctx context.Context, needed bool, query metric.Query) (*table.Table, error) {
	if !needed {
		return table.New(query.Name, slices.Concat(metric.DimensionFields(query.By), metric.Fields(query.Metrics...))...), nil
	}
	return a.batch.Add(ctx, query)
}

// sum adds up the known values of a metric. It is unknown if there are none.
func sum(rows []table.Row, m metric.Metric) float64 {
	total, known := 0.0, false
	for _, row := range rows {
		if value := m.Of(row); unit.Known(value) {
			total, known = total+value, true
		}
	}
	if !known {
		return unit.Unknown()
	}
	return total
}

// field describes a column whose values are never unknown.
func field(name, label string, measure unit.Unit, help string) table.Field {
	return table.Field{Name: name, Label: label, Unit: measure, Help: help}
}
