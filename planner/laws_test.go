package planner

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/synth"
)

// someOf returns about half of some flags, each with one of the values that follow it.
func someOf(r *rand.Rand, options ...string) (flags string) {
	for _, option := range options {
		if words := strings.Fields(option); r.IntN(2) == 0 {
			flags += fmt.Sprintf(" %s %s", words[0], words[1+r.IntN(len(words)-1)])
		}
	}
	return flags
}

// randomScenario changes the traffic, the client and the limits at once.
func randomScenario(r *rand.Rand) (flags string, volume float64) {
	volume = []float64{1, 2, 3.3}[r.IntN(3)]
	return fmt.Sprintf("--seed %d --volume %g", r.Uint32(), volume) + someOf(r,
		"--tps 30:50 30:15 200", "--ttft 2s:1s 1s:3s", "--timeout 20s 60s:15s 10min", "--retries 0 1 4", "--backoff 0s 2s",
		"--concurrency 3 6 100:4", "--rpm 5 60:10", "--tpm 100k 2M", "--output-cap 300", "--cache-hit 10% 90%", "--prompt-size 60%",
	), volume
}

func TestRequestsAreConserved(t *testing.T) {
	calls, view := twoDays(t, nil)
	for seed := range 8 * *seeds {
		flags, volume := randomScenario(rand.New(rand.NewPCG(seed, 0)))
		t.Run(flags, func(t *testing.T) {
			p := plan(t, view, flags)
			recorded := float64(len(calls)) / 2
			for row, requests := range []float64{recorded, recorded * volume, recorded * volume * (1 + figure(p, elasticRow, "growth"))} {
				of := func(name string) float64 { return figure(p, row, name) }
				// Where requests queue, a fraction of one is replayed as a chance of a whole one.
				storetest.CheckWithin(t, p.Scenarios.Row(row), 0.03, figures{"requests_per_day": requests})
				answered := of("requests_per_day") * (1 - of("failure_rate"))
				const slack = 1 + 1e-9
				for law, holds := range map[string]bool{
					"some share of the requests fails":    of("failure_rate") >= 0 && of("failure_rate") <= 1,
					"each request makes an attempt":       of("requests_per_day") <= of("attempts_per_day")*slack,
					"no attempt both times out and works": answered+of("timeouts_per_day") <= of("attempts_per_day")*slack,
					"percentiles are in order":            0 < of("e2e_p50_ms") && of("e2e_p50_ms") <= of("e2e_p99_ms"),
				} {
					if !holds {
						t.Errorf("row %d breaks the law that %s: %v", row, law, allFigures(p, row))
					}
				}
			}
		})
	}
}

func allFigures(p *Plan, row int) figures {
	all := figures{}
	for _, field := range scenarioFigures {
		all[field.Name] = figure(p, row, field.Name)
	}
	return all
}

// Replies are of one length, so the output counts the answers apart from the failure rate.
func TestEachRequestIsAnsweredOrFails(t *testing.T) {
	const requests, reply = 3000, 200
	r := rand.New(rand.NewPCG(1, 0))
	view := steady(t, "status,input_tokens,output_tokens,ttft_ms,e2e_ms", requests, func(int) []any {
		if r.IntN(20) == 0 {
			return []any{500, 0, 0, "", 300}
		}
		return []any{200, 1000, reply, 1000, 2000 + r.IntN(40_000)}
	})
	for range 6 * *seeds {
		flags := someOf(r, "--tps 30:50 30:15", "--volume 2 6", "--timeout 30s 60s:15s", "--retries 0 2", "--concurrency 2 9:1", "--rpm 3 60:2")
		t.Run(flags, func(t *testing.T) {
			p := plan(t, view, flags)
			for row := range p.Scenarios.Len() {
				answered, all := figure(p, row, "output_tokens_per_day")/reply, figure(p, row, "requests_per_day")
				if failed := all * figure(p, row, "failure_rate"); !(math.Abs(answered+failed-all) < 1e-6*all) {
					t.Errorf("row %d: %v are answered and %v fail, of %v", row, answered, failed, all)
				}
			}
		})
	}
}

func TestTimingAloneChangesNoTokens(t *testing.T) {
	traffic := aDay(2000, synth.Pareto)
	traffic.Sessions = 1
	calls, want := traffic.Calls(), figures{}
	for _, call := range calls {
		a := call.Last()
		for name, amount := range (figures{"requests": 1, "attempts": 1, "input_tokens": float64(a.Input), "output_tokens": float64(a.Output), "cost_usd": a.Cost.USD()}) {
			want[name+"_per_day"] += amount
		}
	}
	view, r := logsOf(t, calls), rand.New(rand.NewPCG(1, 0))
	for range 3 * *seeds {
		flags := fmt.Sprint("--tps 30:", 10+r.IntN(200)) + someOf(r, "--ttft 2s:1s 1s:3s", "--concurrency 2 9:3", "--rpm 8 60:10")
		t.Run(flags, func(t *testing.T) { storetest.Check(t, plan(t, view, flags).Scenarios.Row(fixedRow), want) })
	}
}

func TestSameSeedSameResultInAnyOrderOfRows(t *testing.T) {
	calls, _ := twoDays(t, nil)
	view := logsOf(t, calls)
	slices.Reverse(calls)
	again := logsOf(t, calls)
	for seed := range 2 * *seeds {
		flags, _ := randomScenario(rand.New(rand.NewPCG(seed, 1)))
		first, second := plan(t, view, flags), plan(t, again, flags)
		for row := range first.Scenarios.Rows() {
			storetest.CheckWithin(t, row, 1e-12, allFigures(second, row.Index))
		}
		if a, b := fmt.Sprint(first.Findings, first.Notes), fmt.Sprint(second.Findings, second.Notes); a != b {
			t.Errorf("%s says\n%s\nand then\n%s", flags, a, b)
		}
	}
}

func TestConcurrencyLimitGivesErlangC(t *testing.T) {
	// Calls come once a second, and take a second on average.
	r, at := rand.New(rand.NewPCG(1, 0)), 0.0
	view := storetest.View(t, storetest.CSV("time,output_tokens,ttft_ms,e2e_ms", 40_000, func(int) []any {
		at += r.ExpFloat64()
		return []any{storetest.At(at), 31, 0.001, 0.002 + 1000*r.ExpFloat64()}
	}))
	for flags, c := range map[string]struct{ slots, rate, service, waits float64 }{ // waits is Erlang C, in closed form
		"--concurrency 2":             {2, 1, 1, 1.0 / 3},
		"--concurrency 3":             {3, 1, 1, 1.0 / 11},
		"--concurrency 1 --tps 30:60": {1, 1, 0.5, 1.0 / 2},
		"--concurrency 3 --tps 30:15": {3, 1, 2, 4.0 / 9},
		"--concurrency 3 --volume 2":  {3, 2, 1, 4.0 / 9},
		"--concurrency 4 --volume 3":  {4, 3, 1, 27.0 / 53},
	} {
		t.Run(flags, func(t *testing.T) {
			p, wait := plan(t, view, flags), 1000*c.waits/(c.slots/c.service-c.rate)
			row := p.Scenarios.Row(min(fixedRow, p.Scenarios.Len()-1)) // the baseline, if nothing changes
			storetest.CheckWithin(t, row, 0.12, figures{"queue_mean_ms": wait})
			storetest.CheckWithin(t, row, 0.04, figures{"e2e_mean_ms": wait + 1000*c.service})
		})
	}
}

func TestRefusalsDoNotGrowDemandWithoutEnd(t *testing.T) {
	// The limit refuses two calls in three, at once, and so leaves callers two thirds of their time.
	view := steady(t, "output_tokens,ttft_ms,e2e_ms", 3*24*60, func(int) []any { return []any{301, 2000, 12000} })
	p := plan(t, view, "--retries 0 --rpm 60:1")
	storetest.CheckWithin(t, p.Scenarios.Row(fixedRow), 0.01, figures{"failure_rate": 2.0 / 3})
	storetest.CheckWithin(t, p.Scenarios.Row(elasticRow), 0.01, figures{"growth": 2})
}

func TestARangeSpansTheLuckOfAQueue(t *testing.T) {
	_, view := twoDays(t, nil)
	const flags, throws = "--volume 3x --concurrency 4 --seed ", 6
	ranges, inside := plan(t, view, flags+"0").Ranges, 0
	if ranges.Len() != 2 {
		t.Fatalf("%d rows of ranges, want 2", ranges.Len())
	}
	for seed := range throws {
		mean := plan(t, view, fmt.Sprint(flags, seed+1)).Scenarios.Row(fixedRow).Number(MeanLatency)
		if mean >= ranges.Row(0).Number(MeanLatency) && mean <= ranges.Row(1).Number(MeanLatency) {
			inside++
		}
	}
	if inside < throws/2 {
		t.Errorf("the range holds the result of %d other seeds of %d", inside, throws)
	}
}
