package planner

import (
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/quota"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
)

const (
	noVolume   = "there is no daily volume: give --daily-tokens"
	noRequests = "the daily number of requests is unknown: give --daily-tokens, and without logs --output-tokens"
	noLatency  = "there is no latency to start from: give --output-tokens, or with logs --ttft if they have no durations " +
		"and --tps if they lack the speed"
	noReplay = "there are no logs that show it"
)

// The kinds of demand.
const (
	Baseline = "baseline"
	Fixed    = "fixed"
	Elastic  = "elastic"
)

func latency(m metric.Metric, label, missing string) table.Field {
	return metric.Field(m.Name, label, m.Unit, m.Help, missing)
}

// The columns of the scenarios table.
var (
	ScenarioName = metric.Field("scenario", "Scenario", unit.Text, "", "")
	Demand       = metric.Field("demand", "Demand", unit.Text, "Baseline, fixed or elastic.", "")
	RequestsADay = metric.Field("requests_per_day", "Requests a day", unit.Count, "", noRequests)
	AttemptsADay = metric.Field("attempts_per_day", "Attempts a day", unit.Count, "Retries included.", noRequests)
	InputADay    = metric.Field("input_tokens_per_day", "Input tokens a day", unit.Count, "", noReplay)
	OutputADay   = metric.Field("output_tokens_per_day", "Output tokens a day", unit.Count, "", noVolume)
	DecodeADay   = metric.Field("decode_s_per_day", "Decode time a day", unit.Seconds, "Summed over all streams.",
		"there is no daily volume, or no speed")
	SavedADay = metric.Field("saved_s_per_day", "Waiting saved a day", unit.Seconds,
		"Against the same requests today. Under elastic demand, callers fill it with more.", DecodeADay.Missing)
	SavedEach    = metric.Field("saved_ms", "Waiting saved, each request", unit.Milliseconds, SavedADay.Help, noLatency)
	MeanLatency  = latency(metric.E2E.Mean, "End to end, mean", noLatency)
	P50Latency   = latency(metric.E2E.P50, "End to end, P50", noLatency)
	P99Latency   = latency(metric.E2E.P99, "End to end, P99", noLatency)
	FailureRate  = latency(metric.FailureRate, "Requests that fail", noReplay)
	CacheHitRate = latency(metric.CacheHitRate, "Cache hit rate", noReplay)
	TimeoutsADay = metric.Field("timeouts_per_day", "Timeouts a day", unit.Count, "Attempts, whether or not they are retried.",
		"there is no daily volume, or no status and no --timeout")
	ThrottledADay = metric.Field("throttled_per_day", "Throttled a day", unit.Count,
		"Attempts that a given rate limit delays or refuses.", "no rate limit was given")
	QueueMean = metric.Field("queue_mean_ms", "Wait for a slot or a limit, mean", unit.Milliseconds,
		"For each attempt. It is part of end to end.", "no limit was given")
	CostADay = metric.Field("cost_usd_per_day", "Cost a day", unit.USD, "",
		"the logs or the new model have no price, replicas have no --hourly-price, or there is no daily volume")
	LogBytesADay = metric.Field("log_bytes_per_day", "Logs a day", unit.Bytes, "",
		"the daily number of requests or --log-bytes is missing")
	DBRowsADay   = metric.Field("db_rows_per_day", "Database rows a day", unit.Count, "", noRequests)
	MessagesADay = metric.Field("queue_messages_per_day", "Queue messages a day", unit.Count, "", noRequests)
	QuotaDays    = metric.Field("quota_days", "Quota lasts", unit.Days, "At the mean daily use; of several quotas, the least.",
		"--quota or the daily volume is missing")
	Growth = metric.Field("growth", "Growth in requests", unit.Change,
		"On top of any change in volume: each caller's old cycle time over its new.", noLatency)
	LikelyGrowth = metric.Field("likely_growth", "Of which from callers seen back to back", unit.Change,
		"The growth if only they fill the time saved.", "the logs name no callers who can be followed")
	WallTimeADay = metric.Field("wall_s_per_day", "Wall time a day", unit.Seconds,
		"As one batch, with all streams busy and within any rate limit.", "--concurrency or the daily volume is missing")
	Throughput   = metric.Field("throughput_tps", "Throughput", unit.TPS, "Output tokens a day, by the second.", noVolume)
	LongestReply = metric.Field("longest_reply_tokens", "Longest reply within the timeout", unit.Count,
		"In tokens, after the mean first token and at the median speed.", "there is no --timeout, or no one speed")
	Extrapolated = metric.Field("extrapolated", "Beyond the observed load", unit.Flag,
		"Its busiest quarter of an hour has over a tenth more attempts than any in the logs, or a replica holds more than it was measured with.", noReplay)

	scenarioFigures = slices.Concat([]table.Field{
		RequestsADay, OutputADay, DecodeADay, SavedADay, SavedEach, MeanLatency, P50Latency, P99Latency,
		TimeoutsADay, ThrottledADay, QueueMean, FailureRate, CacheHitRate, CostADay, LogBytesADay, DBRowsADay, MessagesADay, QuotaDays,
		Growth, LikelyGrowth, WallTimeADay, LongestReply, Extrapolated,
	}, Details)

	// Details are the columns that only programs and the workbook are given.
	Details = []table.Field{
		AttemptsADay, InputADay, Throughput,
		latency(metric.E2E.P90, "End to end, P90", noLatency), latency(metric.E2E.P95, "End to end, P95", noLatency),
		latency(metric.TTFT.Mean, "TTFT, mean", noReplay), latency(metric.TTFT.P50, "TTFT, P50", noReplay),
		latency(metric.TTFT.P95, "TTFT, P95", noReplay), latency(metric.TTFT.P99, "TTFT, P99", noReplay),
		latency(metric.Wait.Mean, "With retries, mean", noReplay), latency(metric.Wait.P99, "With retries, P99", noReplay),
	}
)

// An outcome is a scenario under one kind of demand.
type outcome struct {
	name, demand string
	settings     scenario.Scenario // the baseline's and its own
	figures      map[string]expr   // by column

	run    trial.Summary // zero without logs
	perDay float64       // how many times the run's totals happen in a day
}

func newOutcome(name, demand string, settings scenario.Scenario) *outcome {
	return &outcome{name: name, demand: demand, settings: settings, figures: map[string]expr{}}
}

func (o *outcome) set(field table.Field, value expr) { o.figures[field.Name] = value }

func (o *outcome) get(field table.Field) expr {
	if o.figures[field.Name] == nil {
		o.set(field, unknown())
	}
	return o.figures[field.Name]
}

func (o *outcome) number(field table.Field) float64 { return o.get(field).Value() }

func (o *outcome) show(field table.Field) string { return field.Unit.Format(o.number(field)) }

// row starts a row of a table that has one for each outcome.
func (o *outcome) row(values ...any) []any { return append([]any{o.name, o.demand}, values...) }

// daily returns the outcome's use of what a quota counts.
func (o *outcome) daily(m quota.Measure) expr {
	switch m {
	case quota.AllTokens:
		return o.get(InputADay).Plus(o.get(OutputADay))
	case quota.Requests:
		return o.get(RequestsADay)
	case quota.Dollars:
		return o.get(CostADay)
	default:
		return o.get(OutputADay)
	}
}

// A result is a scenario under both kinds of demand.
type result struct {
	scenario.Scenario
	name           string
	fixed, elastic *outcome
	low, high      map[string]float64 // by column; nil if nothing was estimated
	savings
	spreads    spreads // nil if all demand responds alike
	treatments []*trial.Treatment

	incomparable bool // it has times and the baseline has none, so elastic demand is unknown
}

// listScenarios first adds the figures that follow from the others.
func (d *draft) listScenarios() *table.Table {
	t, s := table.New("scenarios", slices.Concat([]table.Field{ScenarioName, Demand}, scenarioFigures)...), d.sheet
	for _, o := range d.outcomes() {
		attempts := o.get(AttemptsADay)
		o.set(LogBytesADay, attempts.Times(s.logBytes))
		o.set(DBRowsADay, attempts.Times(s.dbRows))
		o.set(MessagesADay, attempts.Times(s.messages))
		o.set(Throughput, o.get(OutputADay).Over(number(secondsADay)))
		for i, q := range s.quotas {
			if days := q.amount.Over(o.daily(q.Measure)); i == 0 {
				o.set(QuotaDays, days)
			} else {
				o.set(QuotaDays, days.AtMost(o.get(QuotaDays)))
			}
		}
		row := o.row()
		for _, field := range scenarioFigures {
			row = append(row, o.get(field))
		}
		t.Append(row...)
	}
	return t
}

const secondsADay = 86400

// Bound tells the rows of the ranges table apart.
var Bound = metric.Field("bound", "Bound", unit.Text, "", "")

// rangeFigures are those that estimates bear on. Growth is that of elastic demand.
var rangeFigures = []table.Field{SavedADay, MeanLatency, P99Latency, TimeoutsADay, CostADay, Growth}

func (d *draft) listRanges() *table.Table {
	t := table.New("ranges", slices.Concat([]table.Field{ScenarioName, Bound}, rangeFigures)...)
	for _, r := range d.results {
		for i, figures := range []map[string]float64{r.low, r.high} {
			if row := []any{r.name, []string{"low", "high"}[i]}; figures != nil {
				for _, field := range rangeFigures {
					row = append(row, d.sheet.frozen(figures[field.Name]))
				}
				t.Append(row...)
			}
		}
	}
	return t
}
