package analyze

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/synth"
	"github.com/hindcast/hindcast/internal/table"
)

type figures = storetest.Figures

var (
	unknown = math.NaN()
	at      = storetest.At
)

func analyse(t *testing.T, log string, by ...metric.Dimension) *Analysis {
	t.Helper()
	a, err := Run(t.Context(), storetest.View(t, log), by)
	storetest.Must(t, err)
	return a
}

// checkRows compares a whole table with figures for each row.
func checkRows(t *testing.T, got *table.Table, want ...figures) {
	t.Helper()
	if got.Len() != len(want) {
		t.Fatalf("%s has %d rows, want %d", got.Name, got.Len(), len(want))
	}
	for i := range want {
		storetest.Check(t, got.Row(i), want[i])
	}
}

func TestPhasesMatchTheTruth(t *testing.T) {
	story := synth.Story{Seed: 2, Start: storetest.Monday, Days: 1, Requests: 600}
	truth, answers := figures{}, 0.0
	for call := range story.Calls() {
		a := call.Last()
		if !a.OK() || call.CacheHit {
			continue
		}
		answers++
		phases := map[string]time.Duration{
			"retry": a.Start.Sub(call.Start()), "gateway": a.Overhead, "queue": a.Queue, "prefill": a.Prefill, "decode": a.Decode,
			"wait": a.End().Sub(call.Start()),
		}
		if call.Streamed {
			phases["first token"], phases["streaming"] = a.TTFT(), a.Decode
		}
		for name, length := range phases {
			truth[name] += length.Seconds() * 1e3
		}
	}
	for name, test := range map[string]struct {
		write func(io.Writer) error
		want  figures
	}{
		"server": {
			func(w io.Writer) error {
				return synth.WriteOTLP(w, story.Calls(), synth.OTLPOptions{SelfHosted: "ours"})
			},
			figures{
				"retry": truth["retry"], "gateway": truth["gateway"], "queue": truth["queue"],
				"prefill": truth["prefill"], "decode": truth["decode"],
			},
		},
		"client": {
			func(w io.Writer) error { return synth.WriteTable(w, story.Calls()) },
			figures{
				"retry": truth["retry"], "first_token": truth["first token"], "decode": truth["streaming"],
				"other": truth["wait"] - truth["retry"] - truth["first token"] - truth["streaming"],
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var total float64
			for row := range analyse(t, storetest.Written(t, test.write)).Phases.Rows() {
				want := test.want[row.Text(PhaseName)]
				storetest.Check(t, row, figures{"mean_ms": want / answers, "share": want / truth["wait"]})
				total += row.Number(PhaseMean)
			}
			if want := truth["wait"] / answers; math.Abs(total-want) > 1e-3 {
				t.Errorf("the phases add up to %v ms, want %v", total, want)
			}
		})
	}
}

func TestPhasesAddUpInEachGroup(t *testing.T) {
	story := synth.Story{Seed: 3, Start: storetest.Monday, Days: 2, Requests: 1000}
	log := storetest.Written(t, func(w io.Writer) error { return synth.WriteLiteLLM(w, story.Calls(), synth.LiteLLMOptions{}) })
	a := analyse(t, log, metric.Team, metric.Day)
	groups := slices.Collect(a.Phases.Groups(metric.Team.Field, metric.Day.Field))
	if len(groups) != 8 || a.Summary.Len() != 8 {
		t.Fatalf("got %d groups of phases and %d of the summary, want 4 teams on 2 days", len(groups), a.Summary.Len())
	}
	for i, phases := range groups {
		storetest.Check(t, a.Summary.Row(i), figures{"wait_mean_ms": sum(phases, metric.New(PhaseMean, ""))})
	}
}

func TestConcurrencyMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var inFlight [700]float64 // in each second; whole seconds make many calls start just as others end
	log := storetest.CSV("time,request_id,output_tokens,e2e_ms", 400, func(i int) []any {
		start, length := random.IntN(600), 1+random.IntN(20)
		for second := range length {
			inFlight[start+second]++
		}
		return []any{at(float64(start)), i, 10 * length, 1000 * length}
	})
	a := analyse(t, log)
	width := int(a.Windows.Seconds())
	for row := range a.Timeline.Rows() {
		window := inFlight[row.Index*width:][:width]
		mean := storetest.Mean(window)
		storetest.Check(t, row,
			figures{"concurrency_peak": slices.Max(window), "concurrency_mean": mean, "throughput_tps": 10 * mean})
	}
	checkRows(t, a.Load, figures{"concurrency_peak": slices.Max(inFlight[:])})
	if got := sum(slices.Collect(a.Timeline.Rows()), metric.Requests); got != 400 {
		t.Errorf("the timeline has %v requests, want 400", got)
	}
}

func TestASweepInPartsLosesNothingBetweenThem(t *testing.T) {
	const n = 600
	// One call begins each second, and lasts 100: far longer than a window.
	view := storetest.View(t, storetest.CSV("time,output_tokens,e2e_ms", n, func(i int) []any { return []any{at(float64(i)), 1, 100_000} }))
	whole, err := Run(t.Context(), view, nil)
	storetest.Must(t, err)
	a := &analyst{Analysis: whole, view: view}
	busy, err := metric.Query{By: []metric.Dimension{a.Windows.dimension()}, Metrics: []metric.Metric{metric.Requests}}.Run(t.Context(), view)
	storetest.Must(t, err)
	load, err := a.sweep(t.Context(), busy, 1)
	storetest.Must(t, err)
	for i, peak := range load.peak {
		if want := min(float64(i+1)*a.Windows.Seconds(), 100); peak != want {
			t.Errorf("window %d peaks at %v, want %v", i, peak, want)
		}
	}
	if got, want := load.timeAt[100], (n-99)*request.Second; got != want {
		t.Errorf("%v µs at the peak, want %v", got, want)
	}
}

func TestSortEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, width := range []int{1, 11, 12, 33, 63} {
		events := make([]event, 5000)
		for i := range events {
			events[i] = event(random.Uint64N(1 << width))
		}
		want := slices.Sorted(slices.Values(events))
		if !slices.Equal(sortEvents(events), want) {
			t.Errorf("events of %d bits are not sorted", width)
		}
	}
}

func TestQuietWindowsHaveNoLatency(t *testing.T) {
	a := analyse(t, "time,output_tokens,e2e_ms\n"+at(0)+",9,100\n"+at(600)+",9,100\n")
	storetest.Check(t, a.Timeline.Row(1), figures{"requests": 0, "e2e_p50_ms": unknown, "failed_attempts": unknown})
}

func TestTTFTFit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	log := storetest.CSV("model,input_tokens,cache_read_tokens,ttft_ms", 2000, func(i int) []any {
		uncached := math.Round(200 * math.Pow(100, random.Float64()))
		ttft := (400 + 0.1*uncached) * math.Exp(0.05*random.NormFloat64())
		if i%100 == 0 {
			ttft += 60_000
		}
		if i%2 == 1 {
			return []any{"flat", uncached, 0, 500}
		}
		return []any{"sloped", uncached + 3000, 3000, ttft}
	})
	fit := analyse(t, log).TTFTFit
	if fit.Len() != 1 || fit.Row(0).Text(metric.Model.Field) != "sloped" || fit.Row(0).Text(FitBasis) != "estimated" {
		t.Fatalf("fitted %v, want an estimate for the sloped model only", fit.Column(metric.Model.Field).Texts)
	}
	storetest.CheckWithin(t, fit.Row(0), 0.03, figures{"fixed_ms": 400, "per_1k_input_tokens_ms": 100, "cache_saved_ttft_ms": 300})
}

func TestColdStarts(t *testing.T) {
	// Each hour has a burst of five calls. The first burst follows no known idle time.
	log := storetest.CSV("time,model,team,output_tokens,ttft_ms,e2e_ms", 8*5, func(i int) []any {
		ttft, team := 500, "late"
		if i%5 == 0 {
			ttft, team = 2500, "early"
		}
		return []any{at(float64(i/5*3600 + i%5*30)), "ours", team, 50, ttft, 4000}
	})
	checkRows(t, analyse(t, log).ColdStarts, figures{"cold_starts": 7, "cold_ttft_p50_ms": 2500, "extra_ms": 2000})

	late := store.Selection{Filters: []store.Filter{{Dimension: "team", Values: []string{"late"}}}}
	a, err := Run(t.Context(), storetest.Select(t, log, late), nil)
	storetest.Must(t, err)
	checkRows(t, a.ColdStarts) // the other team's calls had warmed the model
}

func benchmark(t *testing.T, stallEvery int) string {
	t.Helper()
	run := synth.Benchmark{Seed: 1, Model: "ours", Start: storetest.Monday, Requests: 120, Concurrency: 8, StallEvery: stallEvery}
	return storetest.Written(t, func(w io.Writer) error { return synth.WriteVLLM(w, run) })
}

func TestCallsThatStartTogetherAreAllCold(t *testing.T) {
	// Each hour, four calls start at once and take 5 s to answer, and four more follow within the minute.
	a := analyse(t, storetest.CSV("time,request_id,model,output_tokens,ttft_ms,e2e_ms", 32, func(i int) []any {
		if i%8 < 4 {
			return []any{at(float64(i / 8 * 3600)), i, "m", 9, 5000, 6000}
		}
		return []any{at(float64(i/8*3600 + 30)), i, "m", 9, 300, 900}
	}))
	checkRows(t, a.ColdStarts, figures{"cold_starts": 12, "cold_ttft_p50_ms": 5000, "warm_ttft_p50_ms": 300})
}

func TestBenchmark(t *testing.T) {
	a := analyse(t, benchmark(t, 30))
	checkRows(t, a.Stalls, figures{"streams": 120, "stalled": 4, "longest_gap_max_ms": 2000})
	checkRows(t, a.Load, figures{"concurrency_peak": 8})
	checkRows(t, a.Runs, figures{"requests": 120, "concurrency": 8})
	if got := problems(analyse(t, benchmark(t, 3))); !slices.Equal(got, []string{"stalls", "concurrency_limit"}) {
		t.Errorf("with a third of the streams stalled, the problems are %v", got)
	}
}

func TestSustainedSpeedAndSlump(t *testing.T) {
	// A day at 40 tokens/s, but for a fast first hour, two slow ones, and a blip too thin to count.
	log := storetest.CSV("time,model,output_tokens,ttft_ms,e2e_ms", 24*120, func(i int) []any {
		speed := 40.0
		switch {
		case i/120 == 0:
			speed = 50
		case i/120 == 13 || i/120 == 14:
			speed = 16
		case i/20 == 30:
			speed = 10
		}
		return []any{at(float64(30 * i)), "ours", 101, 500, 500 + 100_000/speed}
	})
	checkRows(t, analyse(t, log).Sustained, figures{"peak_tps": 50, "sustained_tps": 40, "slowest_tps": 10, "drift": 0})
	for _, by := range [][]metric.Dimension{nil, {metric.Hour}} {
		checkSays(t, analyse(t, log, by...), "ours slowed to 16.0 tok/s from its usual 40.0",
			"2026-09-07 13:00 to 2026-09-07 15:00")
	}
}

func TestMatrixAndHistogram(t *testing.T) {
	a := analyse(t, "input_tokens,output_tokens,e2e_ms\n1999,199,999\n1999,200,1000\n2000,199,1999\n2000,200,5000\n9000,900,7000\n")
	checkRows(t, a.Matrix, figures{"e2e_p50_ms": 999}, figures{"e2e_p50_ms": 1000}, figures{"e2e_p50_ms": 1999},
		figures{"e2e_p50_ms": 6000, "requests": 2})
	checkRows(t, a.Histogram, figures{"e2e_share": 0.2, "ttft_share": unknown}, figures{"e2e_share": 0.4},
		figures{"e2e_share": 0}, figures{"e2e_share": 0.4})
	if got, want := a.Histogram.Column(LatencyBin).Texts,
		[]string{"0.5–1 s", "1–2 s", "2–5 s", "5–10 s"}; !slices.Equal(got, want) {
		t.Errorf("bins = %q, want %q", got, want)
	}
}

func TestErrorsAndChains(t *testing.T) {
	a := analyse(t, `time,request_id,status,input_tokens,output_tokens,e2e_ms,cost_usd
2026-09-07T00:00:00Z,a,429,,,1000,
2026-09-07T00:00:03Z,a,408,100,20,10000,0.5
2026-09-07T00:00:14Z,a,200,100,50,5000,1
2026-09-07T00:01:00Z,b,429,,,1000,
`)
	checkRows(t, a.Errors,
		figures{"failed_attempts": 2, "retried_attempts": 1, "wasted_s": 4, "wasted_usd": 0, "wasted_input_tokens": 0},
		figures{"failed_attempts": 1, "retried_attempts": 1, "wasted_s": 11, "wasted_usd": 0.5, "wasted_output_tokens": 20})
	checkRows(t, a.Chains, figures{"attempts": 1, "requests": 1, "failed": 1},
		figures{"attempts": 3, "requests": 1, "failed": 0, "retry_wait_mean_ms": 14000})
}

func TestDays(t *testing.T) {
	every := func(step, n int, keep func(hour int) bool) string {
		return storetest.CSV("time,output_tokens", n, func(i int) []any {
			if keep != nil && !keep(i*step/3600%24) {
				return nil
			}
			return []any{at(float64(i * step)), 5}
		})
	}
	for name, test := range map[string]struct {
		log  string
		want float64
	}{
		"three whole days":     {every(600, 3*144, nil), 3},
		"a day and a half":     {every(600, 216, nil), 1.5},
		"five days of 9 to 17": {every(600, 5*144, func(hour int) bool { return hour >= 9 && hour < 17 }), 5},
		"an hour":              {every(10, 360, nil), 1.0 / 24},
		"a single request":     {every(10, 1, nil), unknown},
		"one that was retried": {"time,request_id,status,output_tokens\n" + at(0) + ",a,429,\n" + at(2) + ",a,200,5\n", unknown},
		"no dates":             {"input_tokens,output_tokens\n1,5\n1,6\n", unknown},
		"some without a date":  {every(600, 144, nil) + ",5\n", unknown},
	} {
		t.Run(name, func(t *testing.T) {
			period, err := FindPeriod(t.Context(), storetest.View(t, test.log))
			storetest.Must(t, err)
			if math.IsNaN(period.Days) != math.IsNaN(test.want) || math.Abs(period.Days-test.want) > 1e-9 {
				t.Errorf("Days = %v, want %v", period.Days, test.want)
			}
		})
	}
}

func TestEmptySelection(t *testing.T) {
	view := storetest.Select(t, "time,output_tokens\n"+at(0)+",5\n", store.Selection{Since: storetest.Monday.Add(time.Hour)})
	if _, err := Run(t.Context(), view, nil); !errors.Is(err, ErrNoRequests) {
		t.Errorf("got %v, want ErrNoRequests", err)
	}
}

func TestEveryColumnIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/metrics.md")
	storetest.Must(t, err)
	a := analyse(t, benchmark(t, 30))
	for _, table := range []*table.Table{
		a.Summary, a.Phases, a.Models, a.Teams, a.Matrix, a.TTFTFit, a.Stalls, a.ColdStarts, a.Sustained, a.Load,
		a.Timeline, a.Histogram, a.Errors, a.Chains, a.Pricing, a.Coverage, a.Sources, a.Runs,
	} {
		names := []string{table.Name}
		for _, column := range table.Columns {
			names = append(names, column.Name)
		}
		for _, name := range names {
			if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/metrics.md lacks %s, of the %s table", name, table.Name)
			}
		}
	}
}
