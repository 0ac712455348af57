package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

var sideNames = [2]string{"before", "after"}

const (
	mostCalls  = 200_000 // kept in memory for a side; more are thinned at random
	mostBlocks = 32      // runs; time is cut into no more than timeBlocks
	timeBlocks = 10
	fewestDays = 4 // for blocks of whole days
)

// A side is what has been read of a Source.
type side struct {
	Source
	name  string
	where string // SQL

	total   table.Row    // metric.Summary; zero if there are only summaries of runs
	blocks  *table.Table // the means and ratios of each block
	models  *table.Table // requests by model
	calls   []call       // the answered attempts, or a sample of them
	thinned bool
	cut     string // how blocks were made, in words
	daily   bool   // blocks are whole days

	dated       bool
	first, last float64 // starts, if dated; a stray's only if the side has no other
	hours       [24]hourLoad

	runs    []analyze.BenchmarkRun // as their tools reported them
	repeats []analyze.BenchmarkRun // as measured from their requests, or else as reported
}

// A call is an answered attempt. What its log lacks is NaN.
type call struct {
	model                 string
	input, output, cached float64
	weight                float64
	values                [len(measures)]float64
	block, hour           int8 // hour is -1 without a date
}

func (s *side) detailed() bool { return s.total.Table != nil }

func readSide(ctx context.Context, source Source, name string) (s *side, err error) {
	s = &side{Source: source, name: name}
	if s.where, err = s.View.Condition(ctx, s.Filters); err != nil {
		return nil, err
	}
	if err := s.readRuns(ctx); err != nil {
		return nil, err
	}
	survey, err := s.View.Integers(ctx, fmt.Sprintf(`
		SELECT count(*), count(time_us), count(nullif(run, 0)), count(DISTINCT run),
			coalesce(min(time_us) FILTER (in_period), min(time_us)), coalesce(max(time_us) FILTER (in_period), max(time_us))
		FROM %s WHERE %s`, store.Facts, s.where))
	if err != nil {
		return nil, err
	}
	attempts, dated, inRuns, runs := survey[0], survey[1], survey[2], survey[3]
	if attempts == 0 {
		return s, s.checkSummaries()
	}
	if inRuns < attempts {
		runs = 0
	}
	s.dated, s.first, s.last, s.thinned = dated == attempts, float64(survey[4]), float64(survey[5]), attempts > mostCalls
	kept := fmt.Sprintf("hash(row_id) %% %d < %d", attempts, mostCalls)
	block, err := s.cutBlocks(ctx, runs, kept)
	if err != nil {
		return nil, err
	}
	if err := s.aggregate(ctx, block, runs); err != nil {
		return nil, err
	}
	if err := s.readHours(ctx); err != nil {
		return nil, err
	}
	return s, s.readCalls(ctx, block, kept)
}

// fileOrder is SQL for an attempt's place in the files. A whole run may be on one line.
const fileOrder = "((source::BIGINT << 44) + (line::BIGINT << 16) + row_id % 65536)"

// cutBlocks returns SQL for an attempt's block. Blocks are as long as the data
// allows, because whatever lasts longer than one passes for a change.
func (s *side) cutBlocks(ctx context.Context, runs int64, kept string) (string, error) {
	const day = float64(request.Day)
	days := math.Ceil((s.last - s.first + 1) / day)
	var shares []string
	for i := 1; i < timeBlocks; i++ {
		shares = append(shares, fmt.Sprint(float64(i)/timeBlocks))
	}
	clock, edges := fileOrder, "quantile_disc(clock, ["+strings.Join(shares, ", ")+"])"
	switch {
	case runs > 1 && runs <= mostBlocks:
		s.cut, clock, edges, kept = "its runs", "run::BIGINT", "list_sort(list(DISTINCT clock))[2:]", "true"
	case s.dated && days >= fewestDays:
		length := math.Ceil(days / timeBlocks)
		s.cut, s.daily = "whole days"+prose.When(length > 1, ", %.0f at a time", length), true
		return fmt.Sprintf("(least(greatest(time_us, %.0f), %.0f) - %.0[1]f) // %.0[3]f", s.first, s.last, length*day), nil // a stray joins the nearest
	case s.dated:
		s.cut, clock = "tenths of its requests, in order of time", "time_us"
	default:
		s.cut = "tenths of its requests, in the order of the files"
	}
	terms := []string{"0"}
	err := s.View.Scan(ctx, fmt.Sprintf("SELECT unnest(%s) FROM (SELECT %s AS clock FROM %s WHERE %s AND %s)", edges, clock, store.Facts, s.where, kept),
		func(chunk duck.Chunk) error {
			for _, edge := range duck.Read[int64](chunk, 0).Values {
				terms = append(terms, fmt.Sprintf("(%s >= %d)::INTEGER", clock, edge))
			}
			return nil
		})
	return strings.Join(terms, " + "), err
}

// aggregate computes what takes every attempt into account.
func (s *side) aggregate(ctx context.Context, block string, runs int64) (err error) {
	query := func(by metric.Dimension, metrics ...metric.Metric) (*table.Table, error) {
		return metric.Query{Name: by.Name, By: []metric.Dimension{by}, Metrics: metrics, Where: s.where}.Run(ctx, s.View)
	}
	if s.total, err = (metric.Query{Name: "summary", Metrics: metric.Summary, Where: s.where}).Row(ctx, s.View); err != nil {
		return err
	}
	byBlock := []metric.Metric{metric.Requests, metric.InputTokens, metric.FailureRate, metric.TimeoutShare, metric.CacheHitRate, metric.CostPerRequest}
	for _, d := range []metric.Distribution{metric.TTFT, metric.TPOT, metric.E2E, metric.Wait} {
		byBlock = append(byBlock, d.Mean, d.Samples)
	}
	if s.blocks, err = query(metric.NewDimension(table.Field{Name: "block", Unit: unit.Exact}, block), byBlock...); err != nil {
		return err
	}
	if s.models, err = query(metric.Model, metric.Requests); err != nil || runs < 2 {
		return err
	}
	run, err := metric.ParseDimension(analyze.RunName.Name)
	if err != nil {
		return err
	}
	measured, err := query(run, repeated...)
	if err == nil {
		s.takeRepeats(measured)
	}
	return err
}

func (s *side) readCalls(ctx context.Context, block, kept string) error {
	names, err := s.View.NamesIn(ctx, "SELECT model FROM "+store.Facts)
	if err != nil {
		return err
	}
	columns := []string{"model", block, "coalesce(" + hourOfDay + ", -1)", "weight", "input", "output", "cache_read"}
	values := len(columns)
	for _, m := range measures {
		columns = append(columns, m.column)
	}
	query := fmt.Sprintf("SELECT coalesce((%s)::DOUBLE, 'NaN') FROM %s WHERE served AND %s AND %s",
		strings.Join(columns, ")::DOUBLE, 'NaN'), coalesce(("), store.Facts, s.where, kept)
	return s.View.Scan(ctx, query, func(chunk duck.Chunk) error {
		v := make([][]float64, len(columns))
		for i := range v {
			v[i] = duck.Read[float64](chunk, i).Values
		}
		for row := range chunk.Len() {
			c := call{
				model: names[uint32(v[0][row])], block: int8(v[1][row]), hour: int8(v[2][row]),
				weight: v[3][row], input: v[4][row], output: v[5][row], cached: v[6][row],
			}
			for i := range c.values {
				c.values[i] = v[values+i][row]
			}
			s.calls = append(s.calls, c)
		}
		return nil
	})
}

// value returns a figure as analyze gives it.
func (s *side) value(field table.Field) float64 {
	switch {
	case !s.detailed():
		return s.reported(field).value
	case slices.ContainsFunc(metric.Summary, func(m metric.Metric) bool { return m.Name == field.Name }):
		return s.total.Number(field)
	}
	return unit.Unknown()
}

// estimate returns a figure, with its noise if it is a ratio or a mean.
func (s *side) estimate(f figure) estimate {
	if !s.detailed() {
		return s.reported(f.Field)
	}
	e := estimate{value: s.value(f.Field), noise: unknownNoise()}
	if f.base.Name == "" {
		return e
	}
	var sum, size float64
	sums, sizes := make([]float64, s.blocks.Len()), make([]float64, s.blocks.Len())
	for row := range s.blocks.Rows() {
		if part := row.Number(f.Field) * row.Number(f.base); unit.Known(part) {
			sums[row.Index], sizes[row.Index] = part, row.Number(f.base)
			sum, size = sum+part, size+row.Number(f.base)
		}
	}
	e.count, e.fewest = min(size, s.value(metric.Requests.Field)), fewestRequests
	e.noise = jackknife(sizes, func(block int) float64 {
		rest := (sum - sums[block]) / (size - sizes[block])
		if f.Unit == unit.Share {
			return rest
		}
		return math.Log(rest)
	})
	return e
}

// estimates returns each statistic of a measure, whose values are points.
func (s *side) estimates(m measure, points []point) []estimate {
	noises := quantileNoises(points, m.statistics)
	all := make([]estimate, len(m.statistics))
	for i, statistic := range m.statistics {
		if statistic.p == 0 || !s.detailed() {
			all[i] = s.estimate(figure{Field: statistic.Field, base: m.samples})
		} else {
			all[i] = estimate{s.value(statistic.Field), noises[i], float64(len(points)), statistic.fewest()}
		}
	}
	return all
}

// extent says how much the side holds.
func (s *side) extent() string {
	if !s.detailed() {
		return "the summary of " + unit.Plural(float64(len(s.runs)), "run")
	}
	text := unit.Plural(s.value(metric.Requests.Field), "request")
	if len(s.repeats) > 1 {
		text += " in " + unit.Plural(float64(len(s.repeats)), "run")
	}
	if at := func(t float64) string { return unit.Instant(t, s.View.Zone).Format("2006-01-02 15:04") }; s.dated {
		text += ", " + at(s.first) + " to " + at(s.last)
	}
	return text
}
