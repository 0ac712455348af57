package metric

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/unit"
)

const (
	noFirstToken = "calls were not streamed or have no first-token time"
	noDecode     = "no reply of several tokens has a believable first-token time"
	noDuration   = "no answered call has a duration"
)

// A Distribution is the metrics that describe one latency.
type Distribution struct {
	Label                             string
	Samples, Mean, P50, P90, P95, P99 Metric
}

// All returns the distribution's metrics.
func (d Distribution) All() []Metric { return []Metric{d.Mean, d.P50, d.P90, d.P95, d.P99, d.Samples} }

// NewDistribution describes a column that counts perMillisecond to a millisecond.
func NewDistribution(name, label, column string, perMillisecond float64, help, missing string) Distribution {
	percentile := func(p int) Metric {
		field := Field(fmt.Sprintf("%s_p%d_ms", name, p), fmt.Sprintf("%s P%d", label, p), unit.Milliseconds, help, missing)
		return NewQuantile(field, Scaled(column, perMillisecond), float64(p)/100)
	}
	return Distribution{
		Label: label,
		Samples: New(Field(name+"_samples", label+" samples", unit.Count, "Recorded calls behind these figures.", ""),
			"count("+column+")"),
		Mean: New(Field(name+"_mean_ms", label+" mean", unit.Milliseconds, help, missing),
			Scaled(Mean(column), perMillisecond)),
		P50: percentile(50), P90: percentile(90), P95: percentile(95), P99: percentile(99),
	}
}

// Latencies, over successful attempts that reached a provider.
var (
	TTFT = NewDistribution("ttft", "TTFT", "ttft_us", 1e3,
		"From the start of the attempt to its first token.", noFirstToken)
	TPOT = NewDistribution("tpot", "TPOT", "tpot_ns", 1e6,
		"Time for each output token after the first.", noDecode)
	E2E = NewDistribution("e2e", "End to end", "e2e_us", 1e3,
		"From the start of the successful attempt to its last token.", noDuration)
	Wait = NewDistribution("wait", "With retries", "wait_us", 1e3,
		"The wait that the caller saw: end to end, plus earlier attempts and backoff.", noDuration)
)

// span is the time from the first start to the last end: in the whole selection,
// or in the row's hour, day or month. Strays do not stretch it.
const span = `(max(max(CASE WHEN in_period THEN start_us + coalesce(duration_us, 0) END)) OVER period
	- min(min(CASE WHEN in_period THEN start_us END)) OVER period)`

// noStray holds for the attempts that span can account for, and for those without a date.
const noStray = "in_period = dated"

// runSpan is span for a row that lies within one run, whatever its clock. Beside
// other runs, only the row's own attempts count.
const runSpan = `(CASE WHEN min(min(run)) OVER period = max(max(run)) OVER period
	THEN max(max(start_us + coalesce(duration_us, 0))) OVER period - min(min(start_us)) OVER period
	WHEN sum(is_request) > 1 THEN max(start_us + coalesce(duration_us, 0)) - min(start_us) END)`

// wallTime is the time over which traffic ran. A lone request has none, nor do a
// few seconds of calls whose ends are unknown. Runs of a benchmark share no clock,
// or pause between them, so their lengths are added up; no two are equal to the microsecond.
const wallTime = `CASE
	WHEN sum(sum(is_request)) OVER period < 2 THEN NULL
	WHEN count(run_us) = count(*) THEN least(sum(DISTINCT run_us), CASE WHEN bool_and(dated) THEN ` + span + ` END)
	WHEN min(run) = max(run) AND min(run) != 0 AND count(start_us) = count(*)
		THEN CASE WHEN sum(count(duration_us)) OVER period > 0 OR ` + runSpan + ` >= 60000000 THEN ` + runSpan + ` END
	WHEN bool_and(dated) AND (sum(count(duration_us)) OVER period > 0 OR ` + span + ` >= 60000000) THEN ` + span + ` END`

// The three speeds, which must never be mixed, and concurrency.
var (
	DecodeSpeed = NewQuantile(Field("decode_tps_p50", "Decode speed P50", unit.TPS,
		"Tokens a second within one stream, after its first token.", noDecode), "decode_tps", 0.5)
	DecodeSpeedSlow = NewQuantile(Field("decode_tps_p10", "Decode: 90% are faster than", unit.TPS,
		"The slow tail of decode speed.", noDecode), "decode_tps", 0.1)
	E2ESpeed = NewQuantile(Field("e2e_tps_p50", "End-to-end speed P50", unit.TPS,
		"Output tokens over the whole attempt, the wait for the first included.", noDuration), "e2e_tps", 0.5)
	E2ESpeedSlow = NewQuantile(Field("e2e_tps_p10", "End to end: 90% are faster than", unit.TPS,
		"The slow tail of end-to-end speed.", noDuration), "e2e_tps", 0.1)
	Throughput = New(Field("throughput_tps", "Throughput", unit.TPS,
		"All output tokens over wall time, across every stream.", noClock),
		Ratio(tokens("CASE WHEN "+noStray+" THEN output_tokens END")+" * 1000000", wallTime))
	Concurrency = New(Field("concurrency_mean", "Mean concurrency", unit.Number,
		"Attempts in flight, averaged over wall time.", "the logs have no common clock, no durations or a single request"),
		Ratio(Sum("CASE WHEN is_attempt AND "+noStray+" THEN duration_us END"), wallTime))
)
