package incident

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

const untimed = "it is a gap, the logs have no durations, or the requests ended on another model"

// The columns that reports lay out.
var (
	Number    = metric.Field("incident", "No.", unit.Exact, "The incident's, in order of time.", "")
	Start     = metric.Field("start", "Start", unit.Time, "", "")
	End       = metric.Field("end", "End", unit.Time, "", "")
	CauseName = metric.Field("cause", "Cause", unit.Text, "What changed most.", "")
	Scope     = metric.Field("scope", "Scope", unit.Text, "The narrowest that explains it; empty for all traffic.", "")
	Factor    = metric.Field("factor", "Times the usual", unit.Factor, "Of the time, rate, size or uncached share that gave it away.", "it is a gap")
	Requests  = metric.Field("requests", "Requests", unit.Count, "In its scope and time.", "it is a gap")
	TimeLost  = metric.Field("lost_s", "Time lost", unit.Seconds, "Beyond the usual for such requests. Those that fail at once make it negative.", untimed)
	EndSeen   = metric.Field("end_seen", "Seen to end", unit.Flag, "Not if the logs stop, or have a gap, first.", "")
	Part      = metric.Field("part", "Part", unit.Text, "A cause, or unexplained.", "")
	Added     = metric.Field("added_ms", "Added to the mean wait", unit.Milliseconds, "", "")
	Verdict   = metric.Field("verdict", "Verdict", unit.Text, "Seen, ruled out, unclear, or not in the logs.", "")
	Time      = metric.Field("time", "Time", unit.Time, "", "")

	file, line    = metric.Field("file", "File", unit.Text, "", ""), metric.Field("line", "Line", unit.Exact, "", "")
	exampleFields = []table.Field{
		Number, Time, file, line, metric.Model.Field, metric.Outcome.Field,
		metric.Field("duration_ms", "Took", unit.Milliseconds, "", "it was not logged"),
		metric.Field("ttft_ms", "TTFT", unit.Milliseconds, "", "it was not logged, or there was none"),
		metric.Field("input_tokens", "Input", unit.Count, "", "it was not logged"),
		metric.Field("output_tokens", "Output", unit.Count, "", "it was not logged"),
	}

	// The columns of a timeline.
	Rate      = metric.Field("requests_per_min", "Requests", unit.Number, "A minute.", "")
	UsualRate = metric.Field("usual_requests_per_min", "Usual", unit.Number, "Requests a minute at this time on other days.", "")
	MeanWait  = metric.Field("wait_mean_ms", "Mean wait", unit.Milliseconds, "Retries and failures included.", "there were no requests")
	Unserved  = metric.Field("failed_share", "Failed attempts", unit.Share, "", "there were no requests with a status")
)

func waitFields() []table.Field {
	fields := []table.Field{Number, Added.Labelled("In all")}
	for _, cause := range timeCauses {
		label := map[Cause]string{
			Retries: "Retries", Queue: "Queue", FirstToken: "First token", Decode: "Decode", Errors: "Failures", Cache: "Cache", Mix: "Mix",
		}[cause]
		fields = append(fields, metric.Field(string(cause), label, unit.Milliseconds, "", "the logs do not show it"))
	}
	return append(fields, metric.Field("unexplained", "Unexplained", unit.Milliseconds, "", ""))
}

const microsecondsAMillisecond = float64(request.Millisecond)

func (g *grid) tabulate(incidents []*incident) *Investigation {
	v := &Investigation{
		Period: g.period,
		Incidents: table.New("incidents", Number, Start, End, CauseName, Scope, Factor, Requests,
			metric.Field("users", "Users", unit.Count, "", "it is a gap, or the logs name no users"),
			metric.Field("failed", "Failed", unit.Count, "", "it is a gap, the logs have no status, or the requests ended on another model"),
			metric.Field("wait_mean_ms", "Mean wait", unit.Milliseconds, "Retries and failures included.", untimed),
			metric.Field("usual_wait_mean_ms", "Usual wait", unit.Milliseconds, "At this time on other days.", untimed),
			TimeLost,
			metric.Field("lost_usd", "Money lost", unit.USD,
				"Beyond the usual: billed failures, a cache's lost discount, or larger requests.", "that has no known price"),
			metric.Field("missing_requests", "Records missing", unit.Count, "At least, going by other days.", "it is no gap"),
			metric.Field("load_factor", "Load", unit.Factor, "Requests over the usual at this time.", "it is a gap"),
			metric.Field("came_first", "Came first", unit.Text, "load or 429s, if either rose.", "neither rose"),
			EndSeen),
		Waits:         table.New("waits", waitFields()...),
		Contributions: table.New("contributions", Number, Part, Added),
		Checks:        table.New("checks", Number, CauseName, Factor, Verdict),
		Examples:      table.New("examples", exampleFields...),
		Timeline:      g.timeline(g.scopes[0], span{0, g.bins}, 250),
	}
	for _, in := range incidents {
		none := unit.Unknown()
		factor, count, wait, usual, missing := none, none, none, none, none
		if in.cause == Gap {
			missing = math.Round(in.missing)
		} else {
			count = in.hit()
		}
		if in.series != nil {
			factor = in.factor(in.in(in.span).effect())
		}
		if in.timed() {
			each := func(total float64) float64 { return total / count / microsecondsAMillisecond }
			wait, usual = each(in.now.waited()), in.usualWait/microsecondsAMillisecond
			waits := []any{in.number, each(in.added)}
			for _, cause := range timeCauses {
				part := each(in.parts[cause])
				if part == 0 && !g.shows(in, cause) {
					part = none
				} else {
					v.Contributions.Append(in.number, string(cause), part)
				}
				waits = append(waits, part)
			}
			v.Contributions.Append(in.number, "unexplained", each(in.rest))
			v.Waits.Append(append(waits, each(in.rest))...)
		}
		if in.cause != "" {
			v.Incidents.Append(in.number, float64(g.startOf(in.from)), float64(g.startOf(in.until)), string(in.cause), g.nameOf(in.scope), factor, count,
				in.users, in.failed, wait, usual, in.timeLost/float64(request.Second), in.moneyLost, missing,
				in.load, in.cameFirst(), unit.Truth(g.seenToEnd(in)))
		}
		for _, c := range g.checks(in) {
			v.Checks.Append(in.number, string(c.cause), c.factor, string(c.verdict))
		}
		for row := range in.examples.Rows() {
			v.Examples.Append(row.Values(exampleFields...)...)
		}
	}
	return v
}

// steps cuts a span into about some number of parts, each of whole bins.
func steps(at span, parts int) (all []span) {
	for from, step := at.from, (at.length()+parts-1)/parts; from < at.until; from += step {
		all = append(all, span{from, min(from+step, at.until)})
	}
	return all
}

func (g *grid) timeline(sc *scope, at span, points int) *table.Table {
	t, usual := table.New("timeline", Time, Rate, UsualRate, MeanWait, Unserved), g.usualRate(sc, requests)
	for _, step := range steps(at, points) {
		s, minutes := g.total(sc, step, everything), float64(request.Micros(step.length())*g.width)/float64(request.Minute)
		attempts, retried := s.ofSignal(retryRate)
		_, failed := s.ofSignal(errorRate)
		wait := unit.Unknown()
		if s.answers() > 0 && s[requests] > 0 {
			wait = s.waited() / s[requests] / microsecondsAMillisecond
		}
		middle := float64(g.startOf(step.from)+g.startOf(step.until)) / 2
		t.Append(middle, s[requests]/minutes, usual(step)/minutes, wait, min(unit.Ratio(retried+failed, attempts), 1))
	}
	return t
}

// mostExplained is how many incidents get a finding and a plot of their own.
const mostExplained = 5

func (g *grid) closeUp(v *Investigation, worstFirst []*incident) {
	for _, in := range worstFirst[:min(len(worstFirst), mostExplained)] {
		if in.cause == "" {
			continue
		}
		const leastInStep = 15
		around := in.widened(max(in.length(), g.binsIn(request.Hour))).within(span{0, g.bins})
		points := min(max(int(g.total(in.scope, around, everything)[rows])/leastInStep, 12), 100)
		listed := slices.Index(v.Incidents.Column(Number).Numbers, float64(in.number))
		c := CloseUp{Incident: v.Incidents.Row(listed), Table: g.timeline(in.scope, around, points)}
		if in.series != nil {
			c.Seen = metric.Field("seen", signalLabels[in.signal]+", times the usual", unit.Factor, "", "")
			c.Usual = metric.Field("usual", "Usual", unit.Factor, "", "")
			parts := steps(around, points)
			c.Table.Derive(c.Seen, func(row table.Row) float64 {
				if t := in.in(parts[row.Index]); t.attempts > 0 {
					return max(in.factor(t.effect()), 0)
				}
				return unit.Unknown()
			})
			c.Table.Derive(c.Usual, func(table.Row) float64 { return 1 })
		}
		v.CloseUps = append(v.CloseUps, c)
	}
}

var signalLabels = [signals]string{
	tokenTime: "Time for each token", firstTokenTime: "Time to first token", queueTime: "Time in the queue",
	wholeTime: "Time for the request's size", retryRate: "Retries and 429s", errorRate: "Failures", missShare: "Uncached share of prompts",
	promptSize: "Length of prompts", replySize: "Length of replies", bothSizes: "Length of prompts and replies",
}
