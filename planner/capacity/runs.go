package capacity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/serving"
)

// mostRuns is far more than a sweep has, and bounds the time of a fit.
const mostRuns = 500

func (e *evidence) readRuns(ctx context.Context) (all []measurement, err error) {
	runs, err := analyze.ReadRuns(ctx, e.view)
	if err != nil {
		return nil, err
	}
	if runs = slices.DeleteFunc(runs, func(r analyze.BenchmarkRun) bool { return !selected(e.view, r) }); len(runs) > mostRuns {
		return nil, fmt.Errorf("there are more than %d benchmark runs; give those of one sweep", mostRuns)
	}
	requests, err := e.readRequests(ctx, "run IN "+summarised, "run", "")
	if err != nil {
		return nil, err
	}
	names, err := e.view.NamesIn(ctx, summarised)
	if err != nil {
		return nil, err
	}
	recorded := map[string][]logged{}
	for code, name := range names {
		recorded[name] = requests[int64(code)]
	}
	var failing, lacking []string
	for _, run := range runs {
		m := measurement{Observation: observeRun(run, recorded[run.Name]), model: run.Model, source: run.Name, isRun: true}
		m.setting = [2]float64{run.Figures["concurrency"], run.Figures["rate_rps"]}
		switch {
		case run.Figures["failed"] > 0.1*run.Figures["requests"]:
			failing = append(failing, run.Name)
		case !m.Usable():
			lacking = append(lacking, run.Name)
		default:
			all = append(all, m)
		}
	}
	e.findHiddenCaps(all)
	e.notes.Add(len(failing) > 0, "Left out because over a tenth of the requests failed, which may itself be a sign of overload: %s.", prose.Few(failing...))
	e.notes.Add(len(lacking) > 0, "Left out for lack of lengths, latency or throughput: %s.", prose.Few(lacking...))
	return all, nil
}

// summarised is SQL for the codes of the runs that have a summary.
const summarised = "(SELECT code FROM names WHERE name IN (SELECT run FROM benchmarks))"

// selected applies the filters that a summary can answer.
func selected(view *store.View, run analyze.BenchmarkRun) bool {
	return !slices.ContainsFunc(view.Filters, func(f store.Filter) bool {
		value, applies := map[string]string{"model": run.Model, "run": run.Name}[f.Dimension]
		return applies && slices.Contains(f.Values, value) == f.Exclude
	})
}

var (
	latencyNames   = [...]string{serving.TTFT: "ttft", serving.TPOT: "tpot", serving.E2E: "e2e"}
	statisticNames = [...]string{
		serving.Mean: "mean", serving.P50: "p50", serving.P90: "p90", serving.P95: "p95", serving.P99: "p99", serving.Deviation: "std",
	}
)

func observeRun(run analyze.BenchmarkRun, requests []logged) serving.Observation {
	const longest = 50_000 // requests, after which a run changes no more
	answers := cmp.Or(run.Figures["completed"], run.Figures["requests"])
	o := serving.Observation{Figures: serving.Unknown(), Load: serving.Load{
		Concurrency: int(min(run.Figures["concurrency"], longest)), Rate: run.Figures["rate_rps"], Burstiness: run.Figures["burstiness"],
		Requests: int(min(answers, longest)), Input: run.Figure("input_tokens") / answers, Output: run.Figure("output_tokens") / answers,
		Recorded: sizesOf(requests),
	}}
	for l, latency := range latencyNames {
		for s, statistic := range statisticNames {
			o.Latencies[l][s] = run.Figure(latency + "_" + statistic + "_ms")
		}
	}
	if o.Throughput = run.Figure("output_tps"); !unit.Known(o.Throughput) {
		o.Throughput = run.Figure("output_tokens") / run.Figure("duration_s")
	}
	// By Little's law.
	for _, s := range []int{serving.Mean, serving.P50} {
		for _, took := range []float64{o.Latencies[serving.E2E][s], o.Latencies[serving.TTFT][s] + o.Latencies[serving.TPOT][s]*(o.Output-1)} {
			if !unit.Known(o.InFlight) {
				o.InFlight = o.Throughput / o.Output * took / 1000
			}
		}
	}
	return o
}

// findHiddenCaps gives runs the limit that their client kept to, though their files do not
// say so. It holds for the other runs in the same folder too.
func (e *evidence) findHiddenCaps(runs []measurement) {
	const mostCapped = 10_000
	caps := map[string]int{}
	for i := range runs {
		m := &runs[i]
		if !m.heldBack() {
			continue
		}
		// The mean includes the run's start, when fewer were in flight.
		e2e := m.Latencies[serving.E2E]
		reached := int(min(max(math.Round(m.InFlight*max(knownOr(e2e[serving.P50]/e2e[serving.Mean], 1), 1)), 1), mostCapped))
		if sweep := m.model + filepath.Dir(m.source); m.Concurrency == 0 && m.Rate > 0 {
			caps[sweep] = max(caps[sweep], reached)
		}
		m.Concurrency = reached
		e.notes.Add(true, "Where a run took far longer than its settings and latency explain, its client is taken to have held requests back, "+
			"at the concurrency that it reached.")
	}
	for i := range runs {
		if m := &runs[i]; m.Concurrency == 0 && m.Rate > 0 {
			m.Concurrency = caps[m.model+filepath.Dir(m.source)]
		}
	}
}

// heldBack reports whether a run's client sent requests late. Had it sent them when they
// were due, some would have waited until the run's end.
func (m *measurement) heldBack() bool {
	const slowestOverMean = 8
	duration := float64(m.Requests) * m.Output / m.Throughput
	took := m.InFlight * m.Output / m.Throughput
	slowest := slowestOverMean * took
	if p99 := m.Latencies[serving.E2E][serving.P99] / 1000; p99 > 0 {
		slowest = min(slowest, 2*p99)
	}
	due := float64(m.Requests) / cmp.Or(m.Rate, math.Inf(1))
	if m.Concurrency > 0 {
		due = max(due, took*float64(m.Requests)/float64(m.Concurrency))
	}
	return duration > 1.15*due+slowest
}
