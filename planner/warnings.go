package planner

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
)

// farApart reports whether two speeds or times are too different to be called the same.
func farApart(a, b float64) bool { return max(a/b, b/a) > 1.2 }

// warnings reports what makes the plan less than it seems.
func (d *draft) warnings() (findings []finding.Finding) {
	if d.logs == nil {
		return nil
	}
	warn := func(topic, headline, detail string) {
		if headline != "" {
			findings = append(findings, finding.Finding{Topic: topic, Severity: finding.Warning, Headline: headline, Detail: detail})
		}
	}
	// about puts the scenarios of which something is true into a sentence.
	about := func(format string, applies func(*result) bool) string {
		return prose.When(slices.ContainsFunc(d.results, applies), format, d.naming(applies))
	}
	const longQueue = 600 // seconds
	warn("overloaded", about("Traffic outruns a limit in %s.", func(r *result) bool { return r.fixed.run.Longest > longQueue }),
		"Some attempts queue for over ten minutes, and latency says how long the overload lasts. Real callers would give up or slow down.")
	warn("altered_today", prose.When(d.limitsAlterToday(), "Today's figures are not the logs' own, which go past the timeout or a limit that was given."),
		prose.Sentence(prose.When(d.baseline.run.Stopped > 0 && d.baseline.number(FailureRate) > 0, "with it, %s of requests fail", d.baseline.show(FailureRate)),
			prose.When(d.baseline.number(QueueMean) > 0, "the mean attempt queues for %s", d.baseline.show(QueueMean)))+
			"One value holds before and after. To try it as a change, write FROM:TO.")
	warn("more_failures", about("More requests fail in %s.", func(r *result) bool { return d.failsMore(r.fixed) }),
		"Latency covers only those that are answered, and part of the time and money saved comes from giving up on the others.")
	warn("unmeasured_speed", about("Latency is unknown for %s.", (*result).unmeasured),
		"The logs have no speed for that model or tier. Add logs of it, or give its speed with --tps.")
	unrented := func(r *result) bool { return r.fixed.onFleet() && !unit.Known(d.study.HourlyPrice) }
	warn("unpriced_replicas", about("Cost is unknown for %s.", unrented), "Give what one replica costs with --hourly-price.")
	warn("unpriced_model", about("Cost is unknown for %s.", func(r *result) bool {
		return !unrented(r) && unit.Known(d.baseline.number(CostADay)) && !unit.Known(r.fixed.number(CostADay))
	}), "A model has no known price, or none in that tier. Check its name, leave it out with --for, or give the price with --prices.")
	warn("extrapolated", about("The load in %s is beyond any in the logs.", func(r *result) bool { return d.logs.beyondLogs(r.fixed) }),
		"Speeds and error rates are taken to hold there, which the logs cannot confirm.")
	warn("beyond_fit", about("A replica holds more requests in %s than it was ever measured with.", func(r *result) bool { return d.logs.beyondFit(r.fixed) }),
		fmt.Sprintf("The measurements reach %s in flight. Beyond that, the fitted server's times are a guess.", unit.Count.Format(d.logs.mostInFlight)))
	if server := d.study.Server; server != nil {
		longer := func(r *result) bool { return d.logs.longerThanFit(r.fixed) }
		warn("longer_than_fit", about("The requests in %s are much longer than any that the server was measured with.", longer),
			fmt.Sprintf("The measurements reach a mean of %s tokens in and %s out. Beyond that, the fitted server's times are a guess.",
				unit.Count.Format(server.MostInput), unit.Count.Format(server.MostOutput)))
	}
	modelled, logged := d.baseline.number(MeanLatency), metric.E2E.Mean.Of(d.logs.logged)
	warn("poor_fit", prose.When(d.baseline.onFleet() && farApart(modelled, logged), "The fitted server gives today's traffic a mean latency of %s, and the logs %s.",
		unit.Milliseconds.Format(modelled), unit.Milliseconds.Format(logged)), "Check how many replicas the logs come from, and that they hold all their traffic.")
	if !d.Proposed {
		warn("quality", about("Answer quality is not modelled, and may change in %s.", (*result).risksQuality), "")
	}

	speed, measured := d.lead.Overall().Levers[scenario.Speed], metric.DecodeSpeed.Of(d.logs.logged)
	warn("speed_mismatch", prose.When(farApart(measured, speed.From), "The logs decode at %s, far from the %s that the scenario starts from.",
		unit.TPS.Format(measured), unit.TPS.Format(speed.From)),
		fmt.Sprintf("Each request's speed is multiplied by %s, so the median becomes %s. To go from the measured speed to %[3]g instead, give --tps %[3]g.",
			unit.Number.Format(speed.To/speed.From), unit.TPS.Format(measured*speed.To/speed.From), speed.To))
	whole := d.baseline.run.AllDecode / d.baseline.run.Answering
	warn("upper_bound", prose.When(whole > 0.1 && speed.Differs(),
		"The change is an upper bound: %s of the waiting is in calls that have no decode time and already beat %s.",
		unit.Share.Format(whole), unit.TPS.Format(speed.From)),
		"All of their time is taken for decoding. Start --tps from their real speed, or log the time to first token.")
	warn("short_period", prose.When(d.Period.Days < 1 && !d.baseline.settings.Sets(scenario.DailyTokens),
		"Daily figures are scaled up from only %s of logs.", unit.Seconds.Format(d.Period.Days*secondsADay)),
		"They assume that this pace holds around the clock. Give --daily-tokens, or whole days of logs.")
	return findings
}

// limitsAlterToday reports whether a timeout or a limit holds the baseline back, as it did not hold the logs.
func (d *draft) limitsAlterToday() bool {
	today := d.baseline
	return today.run.Queueing > 0 || today.run.Stopped > 0 && (!today.onFleet() || today.settings.Sets(scenario.Timeout) || today.rateLimited())
}

func (r *result) risksQuality() bool {
	return r.Sets(scenario.OutputCap, scenario.PromptSize) ||
		slices.ContainsFunc(r.treatments, func(t *trial.Treatment) bool { return t.Target.Model != t.Source.Model })
}

// naming names the scenarios of which something is true.
func (d *draft) naming(applies func(*result) bool) string {
	var names []string
	for _, r := range d.results {
		if applies(r) {
			names = append(names, prose.Quoted(r.name))
		}
	}
	switch {
	case !d.Several:
		return "this scenario"
	case len(names) == len(d.results):
		return "every scenario"
	}
	return prose.Few(names...)
}
