package format

import (
	"slices"
	"strings"
)

const (
	noteEvalScopeTPOT        = "its time per output token was left out, because EvalScope defined it otherwise before 1.0"
	noteEvalScopePercentiles = "EvalScope's percentiles were skipped; the run is read from benchmark_summary.json"
)

func evalScopeSummary() *Format {
	// The rows of its file of percentiles are claimed too, or they would pass for a table of requests.
	percentileKeys := []string{"Percentiles", "Percentile"}
	f := &Format{
		Name:   "evalscope-summary",
		Title:  "The summary of evalscope perf",
		Export: "Keep benchmark_summary.json from its outputs folder",
		Tells:  "the run's own means, and its load",
		Lacks:  "single requests, percentiles and the model",
		signature: []string{
			"Time taken for tests (s)|Test Duration (s)|" + strings.Join(percentileKeys, "|"), "Total requests|Latency (s)",
		},
	}
	s := evalScopeFigures()
	// Some keys have a slash, which a path cannot. They are matched without their punctuation.
	keys := newMapping(nil, slices.Concat(s.paths(), pathsOf(parseMarks(f.signature...))), true)
	f.read = func(p *Parser) (bool, error) {
		p.row.reset(keys)
		if keys.selector.Read(&p.scanner, p.row.values); !f.matches(p.row.bears) {
			return false, nil
		}
		if p.row.hasAny(percentileKeys) {
			p.out.Skipped++
			p.out.note(noteEvalScopePercentiles)
		} else {
			p.addRun(s.read(p, &p.row, p.entry.Line), nil)
		}
		return true, nil
	}
	return f
}

// evalScopeFigures has each name up to 1.6, then from 1.7.
func evalScopeFigures() summary {
	const oldTPOT, gapsFromOne = "Average time per output token (s)", "Average inter-token latency (s)"
	inSeconds := func(name string, paths ...string) figure { return figure{name, float64(seconds / milliseconds), paths} }
	return summary{
		figures: []figure{
			figureAt("concurrency", "Number of concurrency", "Concurrency"),
			figureAt("rate_rps", "Request Rate (req s)"),
			figureAt("requests", "Total requests"),
			figureAt("completed", "Succeed requests", "Success Requests"),
			figureAt("failed", "Failed requests"),
			figureAt("duration_s", "Time taken for tests (s)", "Test Duration (s)"),
			figureAt(meanInput, "Average input tokens per request", "Avg Input Tokens"),
			figureAt(meanOutput, "Average output tokens per request", "Avg Output Tokens"),
			figureAt("output_tps", "Output token throughput (tok s)", "Output Throughput (tok s)"),
			inSeconds("ttft_mean_ms", "Average time to first token (s)"),
			figureAt("ttft_mean_ms", "TTFT (ms)", "Avg TTFT (ms)"),
			inSeconds("tpot_mean_ms", oldTPOT),
			figureAt("tpot_mean_ms", "TPOT (ms)", "Avg TPOT (ms)"),
			inSeconds("e2e_mean_ms", "Average latency (s)", "Avg Latency (s)"),
		},
		uses: []string{gapsFromOne},
		refine: func(found figures, r *row, out *Batch) {
			if r.text(oldTPOT) != "" && r.text(gapsFromOne) == "" {
				found.forget("tpot")
				out.note(noteEvalScopeTPOT)
			}
			// Without streaming it reports the whole latency as TTFT, though rounded otherwise.
			if found.get("ttft_mean_ms") > 0.999*found.get("e2e_mean_ms") {
				found.forget("ttft")
				found.forget("tpot")
			}
		},
	}
}
