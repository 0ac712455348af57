package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// describe answers each question that the logs can, in a sentence or two.
func (a *analyst) describe() []finding.Finding {
	findings := []finding.Finding{a.describeLatency(), a.describeCost(), a.describeCache(), a.describeRetries(), a.describeRuns()}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Headline == "" })
}

func info(topic, headline string, details ...string) finding.Finding {
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	return finding.Finding{Topic: topic, Severity: finding.Info, Headline: headline, Detail: strings.Join(details, " ")}
}

func (a *analyst) describeLatency() finding.Finding {
	if !a.has(metric.E2E.Samples) {
		if !a.has(withTokens) {
			return finding.Finding{}
		}
		headline := fmt.Sprintf("The mean answered request has %s input and %s output tokens.",
			metric.InputMean.Show(a.Total), metric.OutputMean.Show(a.Total))
		return info("volume", headline, "No answer has a duration, so latency is unknown.")
	}
	headline := "The median answer takes " + metric.E2E.P50.Show(a.Total)
	if metric.E2E.Samples.Of(a.Total) == 1 {
		headline = "The only timed answer took " + metric.E2E.P50.Show(a.Total)
	}
	if largest := a.largestPhase(); largest.basis == measured {
		headline += fmt.Sprintf(", and the largest phase is %s, at %s of all waiting",
			strings.ToLower(largest.Mean.Label), unit.Share.Format(largest.Share(a.Total)))
	}
	return info("latency", headline+".", a.describeSpeed(), a.describeTail())
}

// largestPhase returns the zero Phase if none took any time.
func (a *analyst) largestPhase() (largest Phase) {
	var longest float64
	for _, phase := range Phases {
		if mean := phase.Mean.Of(a.Total); mean > longest {
			largest, longest = phase, mean
		}
	}
	return largest
}

func (a *analyst) describeSpeed() string {
	const leastForP10 = 10
	speed := metric.DecodeSpeed.Show(a.Total)
	switch streams := metric.TPOT.Samples.Of(a.Total); {
	case streams >= leastForP10:
		return fmt.Sprintf("The median stream decodes at %s, and 90%% are faster than %s.", speed,
			metric.DecodeSpeedSlow.Show(a.Total))
	case streams > 1:
		return fmt.Sprintf("The median of %s decodes at %s.", unit.Plural(streams, "stream"), speed)
	case streams == 1:
		return "The only measured stream decoded at " + speed + "."
	}
	return ""
}

// describeTail explains a tail that looks long, but was not diagnosed as a problem.
func (a *analyst) describeTail() string {
	raw := unit.Factor.Format(a.rawTail())
	switch looksLong := a.rawTail() > tailRatio && metric.E2E.Samples.Of(a.Total) >= leastRequests; {
	case !looksLong || a.tail.ratio >= tailRatio:
		return ""
	case a.tail.ratio == 0:
		return "P99 is " + raw + " the median; too few requests are known to be like-sized to tell whether that is just size."
	}
	return fmt.Sprintf("P99 is %s the median, but that is mostly size: among like-sized requests it is %s.",
		raw, unit.Factor.Format(a.tail.ratio))
}

func (a *analyst) describeCost() finding.Finding {
	cost, unpriced := metric.Cost.Show(a.Total), unit.Plural(metric.Unpriced.Of(a.Total), "request")
	if !unit.Known(metric.Cost.Of(a.Total)) {
		if !a.has(metric.Unpriced) {
			return finding.Finding{}
		}
		return info("cost", fmt.Sprintf("Cost is unknown: %s could not be priced.", unpriced), a.unpricedModels())
	}
	var details []string
	if a.Models.Len() > 1 && a.has(metric.Cost) {
		costliest := a.Models.Row(0)
		details = append(details, fmt.Sprintf("%s accounts for %s of it.", modelOf(costliest), costliest.Format(CostShare)))
	}
	if a.has(metric.UnpricedFailures) {
		details = append(details, fmt.Sprintf("The total leaves out %s of unknown cost.",
			unit.Plural(metric.UnpricedFailures.Of(a.Total), "failed attempt")))
	}
	switch {
	case a.has(metric.Unpriced):
		f := info("cost", fmt.Sprintf("The traffic cost at least %s: %s could not be priced.", cost, unpriced),
			append(details, a.unpricedModels())...)
		f.Severity = finding.Warning
		return f
	case metric.Requests.Of(a.Total) == 1:
		return info("cost", "The request cost "+cost+".", details...)
	}
	return info("cost", fmt.Sprintf("The traffic cost %s, or %s a request.", cost, metric.CostPerRequest.Show(a.Total)), details...)
}

func (a *analyst) unpricedModels() string {
	models := a.Models.Where(func(row table.Row) bool { return metric.Unpriced.Of(row) > 0 }).Descending(metric.Unpriced.Field)
	if models.Len() == 1 && models.Row(0).Text(metric.Model.Field) == "" {
		return "The logs name no model, so no price can be looked up."
	}
	var names []string
	for row := range models.Rows() {
		names = append(names, modelOf(row)+" ("+unit.Plural(metric.Unpriced.Of(row), "request")+")")
	}
	return "A price or token counts are missing for " + prose.Few(names...) + ". Give prices with --prices."
}

func (a *analyst) describeCache() finding.Finding {
	if !unit.Known(metric.CacheHitRate.Of(a.Total)) {
		return finding.Finding{}
	}
	headline := fmt.Sprintf("The prompt cache served %s of input tokens", metric.CacheHitRate.Show(a.Total))
	switch saved := metric.CacheSaved.Of(a.Total); {
	case saved > 0:
		headline += " and saved " + unit.USD.Format(saved)
	case saved < 0:
		headline += fmt.Sprintf(", but its writes cost %s more than its reads saved", unit.USD.Format(-saved))
	}
	var details []string
	if a.has(metric.CacheHitRate) && withCache.Of(a.Total) > 1 {
		details = append(details, metric.CacheHitShare.Show(a.Total)+" of answers had a hit.")
	}
	if a.has(metric.Replays) {
		details = append(details,
			fmt.Sprintf("A response cache answered %s without a provider.", unit.Plural(metric.Replays.Of(a.Total), "request")))
	}
	return info("cache", headline+".", details...)
}

func (a *analyst) describeRetries() finding.Finding {
	if !a.has(metric.Retried) {
		return finding.Finding{}
	}
	headline := fmt.Sprintf("%s needed a retry", unit.Plural(metric.Retried.Of(a.Total), "request"))
	var losses []string
	for _, loss := range []metric.Metric{metric.WastedTime, metric.RetryWaste} {
		if a.has(loss) {
			losses = append(losses, loss.Show(a.Total))
		}
	}
	if len(losses) > 0 {
		headline += "; failed attempts wasted " + strings.Join(losses, " and ")
	}
	var details []string
	if a.has(metric.UnpricedFailures) {
		details = append(details, fmt.Sprintf("The true waste may be higher: the cost of %s is unknown.",
			unit.Plural(metric.UnpricedFailures.Of(a.Total), "failed attempt")))
	}
	return info("retries", headline+".", details...)
}

func (a *analyst) describeRuns() finding.Finding {
	if !a.Period.Empty {
		return finding.Finding{}
	}
	return info("runs", fmt.Sprintf("These files hold the totals of %s, and no single requests.",
		unit.Plural(float64(a.Runs.Len()), "benchmark run")),
		"The figures shown are the tool's own. Its per-request output gives a full analysis; \"hindcast formats NAME\" says how to get it.")
}
