package analyze

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

func counter(name, label, condition string) metric.Metric {
	return metric.New(field(name, label, unit.Count, ""), "coalesce("+metric.Count(condition)+", 0)")
}

func pricedCounter(name, label, condition string) metric.Metric {
	return metric.NewPriced(field(name, label, unit.Count, ""), "coalesce("+metric.Count(condition)+", 0)")
}

// Counts of what the logs have and lack.
var (
	allAttempts  = counter("all_attempts", "", "is_attempt")
	answers      = counter("answers", "", "served")
	withDate     = counter("with_date", "Date and time", "is_request AND dated")
	withStatus   = counter("with_status", "Status", "is_request AND failed IS NOT NULL")
	withRetries  = counter("with_retries", "Retries visible", "is_request AND shows_retries")
	withModel    = counter("with_model", "Model", "is_request AND model != 0")
	withTeam     = counter("with_team", "Team", "is_request AND team != 0")
	withTokens   = counter("with_tokens", "Input and output tokens", "served AND input IS NOT NULL AND output IS NOT NULL")
	withCache    = counter("with_cache", "Cache reads", "served AND cache_read IS NOT NULL")
	withDuration = counter("with_duration", "Duration", "e2e_us IS NOT NULL")
	withTTFT     = counter("with_ttft", "First-token time", "ttft_us IS NOT NULL")
	withDecode   = counter("with_decode", "Decode speed", "decode_us IS NOT NULL")
	withServer   = counter("with_server", "Server's queue time", "phase_queue_us IS NOT NULL")
	withCost     = pricedCounter("with_cost", "Cost", "served AND cost_pusd IS NOT NULL")

	flushed    = counter("flushed", "", "NOT rough AND output > 1 AND streaming_us IS NOT NULL AND decode_us IS NULL")
	cutOff     = counter("cut_off", "", metric.Is(request.CutOff))
	usageOnly  = counter("usage_only", "", metric.Is(request.UsageOnly))
	recorded   = metric.New(field("recorded", "", unit.Count, ""), "coalesce(sum(is_request), 0)")
	cacheBlind = pricedCounter("cache_blind", "",
		fmt.Sprintf("counted AND cache_read IS NULL AND cost_basis IN (%d, %d)", store.Own, store.Book))

	ofRequests = []metric.Metric{withDate, withStatus, withRetries, withModel, withTeam}
	ofAnswers  = []metric.Metric{withTokens, withCache, withDuration, withTTFT, withDecode, withServer, withCost}

	qualityMetrics = slices.Concat(ofRequests, ofAnswers, []metric.Metric{
		allAttempts, answers, flushed, cutOff, usageOnly, recorded, cacheBlind,
		gapStreams, inferred, RateLimited, CostFromLog, CostFromFile, CostFromBook,
	})
)

// assessQuality says how complete the logs are, and notes what that does to the figures.
func (a *analyst) assessQuality() {
	a.Coverage = table.New("coverage", field("field", "The logs give", unit.Text, ""), field("known", "For", unit.Count, ""),
		field("of", "Of", unit.Text, ""), field("share", "Share", unit.Share, ""))
	cover := func(counts []metric.Metric, whole metric.Metric, noun string) {
		for _, count := range counts {
			if a.has(whole) {
				a.Coverage.Append(count.Label, count.Of(a.Total), unit.Plural(whole.Of(a.Total), noun),
					count.Of(a.Total)/whole.Of(a.Total))
			}
		}
	}
	cover(ofRequests, metric.Requests, "request")
	cover(ofAnswers, answers, "answer")
	a.Notes = slices.Concat(SourceNotes(a.view), a.coverageNotes(), a.Notes)
}

func (a *analyst) coverageNotes() []string {
	var notes []string
	if a.view.Sampled {
		notes = append(notes, fmt.Sprintf("Spans were sampled, so sums and percentiles are estimates for %s, from %s recorded. "+
			"A span that records no rate counts once.", unit.Plural(metric.Requests.Of(a.Total), "request"),
			recorded.Show(a.Total)))
	}
	for _, part := range []struct {
		known, whole metric.Metric
		text         string
	}{
		{withTokens, answers, "Only %s of answers have both token counts, so token sums may be too low."},
		{withDuration, answers, "Latency figures cover the %s of answers that have a duration."},
		{withRetries, metric.Requests, "Retries are visible for only %s of requests, so attempts and waste are lower bounds."},
		{withDate, metric.Requests, "Only %s of requests have a date. Figures over time leave out the rest."},
	} {
		if share := part.known.Of(a.Total) / part.whole.Of(a.Total); share > 0 && share < 1 {
			notes = append(notes, fmt.Sprintf(part.text, unit.Share.Format(share)))
		}
	}
	for _, some := range []struct {
		count      metric.Metric
		noun, text string
	}{
		{flushed, "stream", "Decode speed is unknown for %s whose tokens came in a flush, as after hidden reasoning."},
		{inferred, "request", "The retries of %s are inferred from one call following another's failure, without a shared id."},
		{cutOff, "request", "The benchmark cut off %s at its end. Token sums and latency leave those out."},
		{usageOnly, "span", "Tokens and cost include %s with the usage of untraced calls, which the count of requests leaves out."},
	} {
		if a.has(some.count) {
			notes = append(notes, fmt.Sprintf(some.text, unit.Plural(some.count.Of(a.Total), some.noun)))
		}
	}
	return notes
}

func (a *analyst) notePrices(ctx context.Context) error {
	if a.has(cacheBlind) {
		a.Notes = append(a.Notes, fmt.Sprintf("Cost may be too high: %s without cache counts had to be priced as uncached.",
			unit.Plural(cacheBlind.Of(a.Total), "prompt")))
	}
	notes, err := PriceNotes(ctx, a.view)
	a.Notes = append(a.Notes, notes...)
	return err
}
