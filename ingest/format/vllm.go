package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/unit"
)

const sglangBenchMark = "total_output_tokens_retokenized"

func vllmBench() *Format {
	return servingBench(Format{
		Name:      "vllm-bench",
		Title:     "Results of vllm bench serve",
		Export:    "Run it with --save-result --save-detailed",
		Recorded:  true,
		Tells:     "the run's own figures; with --save-detailed, each request's TTFT, token gaps and errors",
		Lacks:     "dates, cache use, and start times before 2026",
		signature: []string{"total_input_tokens", "completed", "duration"},
		unless:    []string{sglangBenchMark},
	})
}

func sglangBench() *Format {
	return servingBench(Format{
		Name:      "sglang-bench",
		Title:     "Results of SGLang's bench_serving",
		Export:    "Run it with --output-file FILE --output-details",
		Tells:     "the run's own figures; with --output-details, each request's TTFT, token gaps and errors",
		Lacks:     "the model, dates, start times and cache use",
		signature: []string{sglangBenchMark},
	})
}

// servingBench describes vLLM's results, and those of SGLang's fork of its script.
func servingBench(f Format) *Format {
	names := statisticNames{"mean", "median", "p90", "p95", "p99", "std"}
	s := summary{
		model: []string{"model_id"},
		stamp: []string{"date"},
		figures: slices.Concat(
			[]figure{
				figureAt("concurrency", "max_concurrency"), // SGLang's own concurrency is measured, not set
				figureAt("rate_rps", "request_rate"),
				figureAt("burstiness", "burstiness"),
				figureAt("requests", "num_prompts"),
				figureAt("completed", "completed"),
				figureAt("failed", "failed"),
				figureAt("duration_s", "duration"),
				figureAt("input_tokens", "total_input_tokens"),
				figureAt("output_tokens", "total_output_tokens"),
				figureAt("output_tps", "output_throughput"),
			},
			names.latency("ttft", milliseconds, "*_ttft_ms"),
			names.latency("tpot", milliseconds, "*_tpot_ms"), // itl is the gap between chunks
			names.latency("e2e", milliseconds, "*_e2el_ms", "*_e2e_latency_ms")),
		uses: slices.Concat(benchNumberArrays, []string{"itls", "errors"}),
		refine: func(found figures, r *row, _ *Batch) {
			if sent := len(numbersIn(r.text("input_lens"))); sent > 0 {
				found.offer("requests", float64(sent))
			}
		},
	}
	described := s.describe(f)
	described.hold = func(p *Parser, d *draft, r *row) {
		arrays := readBenchArrays(r)
		if err := arrays.check(); err != nil {
			p.out.reject(d.Line, err)
			return
		}
		run := s.read(p, r, d.Line)
		p.addRun(run, arrays.records(run, p.out))
	}
	return described
}

// benchArrays are those of a run's arrays that have an element for each request.
type benchArrays struct {
	numbers map[string][]float64 // NaN for an element that is not a number
	errors  []request.Outcome
}

var benchNumberArrays = []string{"input_lens", "output_lens", "ttfts", "start_times", "latencies"}

// The arrays that stand for itls, which has a list of gaps for each request.
const gapSums, longestGaps = "sum of itls", "longest of itls"

func readBenchArrays(r *row) benchArrays {
	run := benchArrays{numbers: map[string][]float64{}}
	for _, key := range benchNumberArrays {
		if values := numbersIn(r.text(key)); values != nil {
			run.numbers[key] = values
		}
	}
	var s jsonscan.Scanner
	s.Reset(r.text("itls"))
	for range s.Elements() {
		sum, longest := 0.0, -1.0
		for range s.Elements() {
			gap := toFloat(s.Value().Text())
			sum, longest = sum+gap, max(longest, gap)
		}
		run.numbers[gapSums] = append(run.numbers[gapSums], sum)
		run.numbers[longestGaps] = append(run.numbers[longestGaps], longest)
	}
	s.Reset(r.text("errors"))
	for range s.Elements() {
		outcome := request.Answered
		if text := textOf(s.Value()); text != "" {
			outcome = classOf(text)
		}
		run.errors = append(run.errors, outcome)
	}
	return run
}

func toFloat(text string) float64 {
	if text == "" { // which is common, and for which ParseFloat would allocate an error
		return unit.Unknown()
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return unit.Unknown()
	}
	return v
}

func (run benchArrays) count() int { return len(run.numbers["input_lens"]) }

// at returns request i's element of an array, or unknown if there is no such array.
func (run benchArrays) at(array string, i int) float64 {
	if values := run.numbers[array]; values != nil {
		return values[i]
	}
	return unit.Unknown()
}

func (run benchArrays) check() error {
	count := run.count()
	for _, name := range slices.Sorted(maps.Keys(run.numbers)) {
		if n := len(run.numbers[name]); count > 0 && n != count {
			return fmt.Errorf("%s has %d elements, but input_lens has %d", name[strings.LastIndexByte(name, ' ')+1:], n, count)
		}
	}
	if run.errors != nil && len(run.errors) != count {
		return errors.New("errors and input_lens differ in length")
	}
	return nil
}

// records returns the run's requests, and rejects those that cannot be real.
func (run benchArrays) records(of request.Benchmark, out *Batch) []request.Record {
	// A refusal without a reason phrase leaves errors empty, but is not counted as completed.
	unexplained := float64(run.count()) - figures(of.Figures).get("completed")
	for _, outcome := range run.errors {
		if outcome.Failed() {
			unexplained--
		}
	}
	var records []request.Record
	for i := range run.count() {
		attempt, err := run.attempt(i)
		if err != nil {
			out.reject(of.Line, fmt.Errorf("request %d: %w", i+1, err))
			continue
		}
		if attempt.Outcome == request.Answered && !attempt.Duration.Known() && unexplained > 0 {
			attempt.Outcome = request.OtherError
			unexplained--
		}
		attempt.RunLength = lengthOf(figures(of.Figures).get("duration_s"), seconds)
		key := fingerprint("run", int64(of.Key), int64(i))
		records = append(records, request.Record{
			Attempt: attempt, Origin: of.Origin, Key: key, Trace: key[0], Role: request.WholeRequest,
		})
	}
	return records
}

func (run benchArrays) attempt(i int) (request.Attempt, error) {
	inSeconds := func(v float64) request.Time { return micros(v * float64(seconds)) }
	a := request.Attempt{Outcome: request.Answered}
	a.Number = request.Some[int32](1) // the tool never retries
	if run.errors != nil {
		a.Outcome = run.errors[i]
	}
	var inputErr, outputErr error
	a.Input, inputErr = run.tokens("input_lens", i)
	a.Output, outputErr = run.tokens("output_lens", i)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return a, err
	}
	if a.Outcome.Failed() {
		a.Output = request.Count{} // the tool writes 0, however much had come
	}
	if run.numbers["ttfts"] != nil {
		a.Stream = request.Streamed
	}
	a.Start = inSeconds(run.at("start_times", i))
	a.LongestGap = inSeconds(run.at(longestGaps, i))
	// An empty stream has a TTFT of 0, and a broken one no known end.
	if first := run.at("ttfts", i); first > 0 && !a.Outcome.Failed() {
		a.FirstToken, a.Duration = inSeconds(first), inSeconds(first+run.at(gapSums, i))
	}
	if latency := run.at("latencies", i); latency > 0 {
		a.Duration = inSeconds(latency)
	}
	if max(a.Duration.OrZero(), a.FirstToken.OrZero()) > maxDuration {
		return a, errTooLarge
	}
	if a.Duration.Known() && a.FirstToken.OrZero() > a.Duration.OrZero() {
		return a, errLateFirstToken
	}
	return a, nil
}

func (run benchArrays) tokens(array string, i int) (request.Count, error) {
	tokens := run.at(array, i)
	if math.IsNaN(tokens) {
		return request.Count{}, nil
	}
	if err := checkCount(tokens, maxTokens); err != nil {
		return request.Count{}, fmt.Errorf("%s: %w", array, err)
	}
	return request.Some(int32(tokens)), nil
}
