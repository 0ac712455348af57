package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// often reports whether events are enough to go by. In a sample, one recorded event may stand for many.
func (a *analyst) often(events float64) bool {
	return events*recorded.Of(a.Total) >= leastEvents*metric.Requests.Of(a.Total)
}

// shareOf returns events as a share of a whole, or 0 if they are too few to go by.
func (a *analyst) shareOf(events, whole float64) float64 {
	if a.often(events) {
		return events / whole
	}
	return 0
}

func (a *analyst) rateLimits() symptom {
	if !a.has(RateLimited) {
		return symptom{}
	}
	count := RateLimited.Of(a.Total)
	share := a.shareOf(count, allAttempts.Of(a.Total))
	worst := top(a.models, RateLimited)
	detail := fmt.Sprintf("%s got %s of the %s refusals", modelOf(worst), RateLimited.Show(worst), unit.Count.Format(count))
	if a.Timeline.Len() > 1 && RateLimited.Of(top(a.Timeline, RateLimited)) > 0 {
		window := top(a.Timeline, RateLimited)
		detail += fmt.Sprintf(", and the worst window, with %s, began at %s", RateLimited.Show(window),
			a.at(window.Number(a.Windows.Start)))
	}
	return symptom{
		share / errorShare, "rate_limit",
		fmt.Sprintf("A rate limit is being hit: %s of attempts got a 429.", unit.Share.Format(share)),
		detail + ". Raise that quota or spread the peak; a faster model would only reach it sooner.",
	}
}

// at prints the start of a window.
func (a *analyst) at(start float64) string {
	if a.Windows.Start.Unit == unit.Time {
		return unit.Time.FormatIn(start, a.view.Zone)
	}
	return unit.Seconds.Format(start) + " into the run"
}

func (a *analyst) failures() symptom {
	failed, judged := metric.Failed.Of(a.Total), withStatus.Of(a.Total)
	score, class := a.shareOf(failed, judged)/errorShare, a.worstError()
	why := "The commonest class of error is " + strings.ReplaceAll(class, "_", " ") + "."
	switch limit := a.rateLimits().score; {
	case class == request.OutcomeNames[request.OtherError]:
		why = "Most fit no known class of error."
	case class == request.OutcomeNames[request.RateLimited] && limit >= 1:
		score = min(score, limit) // the rate limit is the cause, so it must come first
	}
	return symptom{
		score, "errors",
		fmt.Sprintf("%s of requests failed: %s of %s.",
			metric.FailureRate.Show(a.Total), metric.Failed.Show(a.Total), withStatus.Show(a.Total)),
		why + " Latency figures cover only the requests that succeeded.",
	}
}

func (a *analyst) emptyAnswers() symptom {
	share := a.shareOf(metric.EmptyAnswers.Of(a.Total), metric.Requests.Of(a.Total))
	return symptom{
		share / errorShare, "empty_answers",
		fmt.Sprintf("%s of requests ended without an error and without a token.", unit.Share.Format(share)),
		fmt.Sprintf("The log counts these %s as successes. Check the server's own log, and what the prompts end with.",
			metric.EmptyAnswers.Show(a.Total)),
	}
}

func (a *analyst) queueing() symptom {
	queue := PhaseNamed("queue")
	return symptom{
		queue.Share(a.Total) / queueShare, "concurrency_limit",
		fmt.Sprintf("The server is short of capacity: %s of the wait is spent in its queue.",
			unit.Share.Format(queue.Share(a.Total))),
		fmt.Sprintf("That is %s for the mean request. Look at its batch limit and the number of replicas.",
			queue.Mean.Show(a.Total)),
	}
}

func (a *analyst) concurrencyCap() symptom {
	if a.Load.Len() == 0 {
		return symptom{}
	}
	row := a.Load.Row(0)
	// One burst that fills a level once is not a cap, and nor are calls that never meet.
	if peak := row.Number(peakInFlight); peak < 2 || metric.Requests.Of(a.Total) < 4*peak {
		return symptom{}
	}
	where := "Look at the client's worker pool and the gateway's limit on parallel requests."
	if a.Runs.Len() == 1 && a.Runs.Row(0).Number(clientCap) == row.Number(peakInFlight) {
		where = "It is the benchmark's own setting, so this run does not show the server's capacity."
	}
	return symptom{
		row.Number(timeAtPeak) / cappedShare, "concurrency_limit",
		fmt.Sprintf("Concurrency is capped at %s: %s of busy time is spent at that level.", row.Format(peakInFlight),
			row.Format(timeAtPeak)),
		"Throughput is then set by the cap, not by demand. " + where,
	}
}

// rawTail is P99 over P50 of all answers, whatever their size.
func (a *analyst) rawTail() float64 {
	return unit.Ratio(metric.E2E.P99.Of(a.Total), metric.E2E.P50.Of(a.Total))
}

func (a *analyst) longTail() symptom {
	if a.rawTail() <= tailRatio {
		return symptom{}
	}
	where := "The logs have no first-token times to say in which phase."
	switch {
	case a.tail.lateStart >= a.tail.slowDecode:
		where = fmt.Sprintf("It is mostly a late first token, by up to %s: look at queueing, cold starts and cache misses.",
			unit.Milliseconds.Format(a.tail.lateStart))
	case a.tail.lateStart < a.tail.slowDecode:
		where = fmt.Sprintf("It is mostly slow decoding, by up to %s: look at the provider's load and at stalls.",
			unit.Milliseconds.Format(a.tail.slowDecode))
	}
	return symptom{
		(a.tail.ratio - 1) / (tailRatio - 1), "long_tail",
		fmt.Sprintf("Latency has a long tail: even among like-sized requests, P99 is %s the median.",
			unit.Factor.Format(a.tail.ratio)),
		fmt.Sprintf("Overall, P50 is %s and P99 is %s. %s", metric.E2E.P50.Show(a.Total), metric.E2E.P99.Show(a.Total), where),
	}
}

func (a *analyst) retryWaste() symptom {
	if !a.often(metric.FailedAttempts.Of(a.Total)) {
		return symptom{}
	}
	share := unit.Ratio(metric.RetryWaste.Of(a.Total), metric.Cost.Of(a.Total))
	return symptom{
		share / wasteShare, "retry_waste",
		fmt.Sprintf("%s of the cost bought no answer.", unit.Share.Format(share)),
		"Failed attempts were billed " + metric.RetryWaste.Show(a.Total) +
			". Look at timeouts that cut off long replies, which are then generated again.",
	}
}

func (a *analyst) outputGrowth() symptom {
	change := unit.Ratio(a.growth.after, a.growth.before) - 1
	return symptom{
		change / growthShare, "output_growth",
		fmt.Sprintf("Replies are getting longer: %s from the first half of the period to the second.", unit.Change.Format(change)),
		fmt.Sprintf("For the same models and teams, the mean went from %s to %s tokens. "+
			"Look for a changed prompt, reasoning effort or output cap.",
			unit.Count.Format(a.growth.before), unit.Count.Format(a.growth.after)),
	}
}

// coldCache looks at all traffic, then at each team that has a tenth of the input.
func (a *analyst) coldCache() symptom {
	check := func(who string, row table.Row) symptom {
		if metric.InputTokens.Of(row) < 0.1*metric.InputTokens.Of(a.Total) || metric.InputMean.Of(row) < cacheablePrompt {
			return symptom{}
		}
		return symptom{
			(1 - metric.CacheHitRate.Of(row)) / (1 - lowHitRate), "cache",
			fmt.Sprintf("The prompt cache does little for %s: %s of input tokens hit it.", who, metric.CacheHitRate.Show(row)),
			fmt.Sprintf("Those prompts average %s tokens. If they share a beginning, put what varies last.",
				metric.InputMean.Show(row)),
		}
	}
	worst := check("this traffic", a.Total)
	if worst.score >= 1 {
		return worst
	}
	for row := range a.teams.Descending(metric.InputTokens.Field).Rows() {
		if team := row.Text(metric.Team.Field); team != "" && a.often(metric.Requests.Of(row)) {
			if s := check("team "+team, row); s.score >= 1 {
				s.score = 1 // a part of the traffic never outranks a problem of the whole
				return s
			}
		}
	}
	return symptom{}
}

func (a *analyst) stalling() symptom {
	count := sum(slices.Collect(a.Stalls.Rows()), stalled)
	return symptom{
		a.shareOf(count, gapStreams.Of(a.Total)) / stallShare, "stalls",
		fmt.Sprintf("%s of streams stalled for a second or more in mid-reply.", unit.Share.Format(count/gapStreams.Of(a.Total))),
		"Look at long prompts that hold up a shared batch, at pre-emption for lack of KV cache, and at proxies that buffer.",
	}
}

func (a *analyst) slowdown() symptom {
	s := a.slump
	if s.depth() == 0 {
		return symptom{}
	}
	return symptom{
		1, "slowdown", // a passing slowdown never outranks a standing problem
		fmt.Sprintf("%s slowed to %s from its usual %s.", s.model, unit.TPS.Format(s.slowest), unit.TPS.Format(s.usual)),
		fmt.Sprintf("It lasted from about %s to %s.", a.at(a.Windows.shown(s.first)), a.at(a.Windows.shown(s.last+1))),
	}
}
