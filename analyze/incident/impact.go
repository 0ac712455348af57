package incident

import (
	"context"
	"fmt"
	"math"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// impact is who an incident hit, and what it cost. Any figure may be unknown.
type impact struct {
	users, failed, moneyLost float64
	timeLost                 float64 // in microseconds
	load                     float64 // the factor on the usual number of requests
	loadRose, throttlingRose int     // bins; never if it did not
	examples                 *table.Table
}

const never = math.MaxInt

var userCount = metric.New(number("users"), `nullif(count(DISTINCT "user") FILTER ("user" != 0), 0)`)

// during returns SQL for a scope's attempts in a span.
func (g *grid) during(sc *scope, at span) string {
	return fmt.Sprintf("dated AND %s AND start_us >= %d AND start_us < %d", sc.sql(), g.startOf(at.from), g.startOf(at.until))
}

func (g *grid) measureImpact(ctx context.Context, in *incident) (im impact, err error) {
	none := unit.Unknown()
	im = impact{users: none, failed: none, moneyLost: none, timeLost: g.timeLost(in), load: none, loadRose: never, throttlingRose: never}
	if im.examples, err = g.findExamples(ctx, in); err != nil || in.cause == Gap {
		return im, err
	}
	query := metric.Query{Name: "impact", Where: g.during(in.scope, in.span), Metrics: []metric.Metric{
		userCount, metric.Failed, metric.Requests, metric.InputTokens, metric.Cost, metric.WastedMoney, metric.CacheSaved,
	}}
	now, err := query.Row(ctx, g.view)
	if err != nil {
		return im, err
	}
	query.Where, query.Metrics = g.reference(in), query.Metrics[1:]
	usual, err := query.Row(ctx, g.view)
	if err != nil {
		return im, err
	}
	beyond := func(m, per metric.Metric) float64 { return m.Of(now) - m.Of(usual)/per.Of(usual)*per.Of(now) }
	im.users, im.failed, im.moneyLost = userCount.Of(now), metric.Failed.Of(now), beyond(metric.WastedMoney, metric.Requests)
	// Where failures usually cost nothing that is known, all that these did is lost.
	if !unit.Known(metric.WastedMoney.Of(usual)) {
		im.moneyLost = metric.WastedMoney.Of(now)
	}
	switch in.cause {
	case Cache:
		im.moneyLost = -beyond(metric.CacheSaved, metric.InputTokens)
	case Mix:
		im.moneyLost = beyond(metric.Cost, metric.Requests)
	default:
	}
	im.moneyLost = math.Max(im.moneyLost, 0)
	// A request is load on the model that it asked for, wherever it ended.
	demand := requests
	if in.diverted() {
		demand, im.failed = firstTries, none
	}
	im.load, im.loadRose = g.onset(in, demand, 1.4)
	_, im.throttlingRose = g.onset(in, throttled, 3)
	return im, nil
}

// timeLost leaves out the mix, which by chance alone can outweigh a small incident. It stays in if it
// is seen to have changed, or if failures may have changed it: long replies are the first to time out.
func (g *grid) timeLost(in *incident) float64 {
	isSeen := func(cause Cause) bool { return g.check(in, cause).verdict == seen }
	switch {
	case in.diverted() && in.parts[Retries] > 0:
		return in.parts[Retries]
	case !in.timed():
		return unit.Unknown()
	case isSeen(Mix), isSeen(Errors), isSeen(Retries):
		return in.added
	}
	return in.added - in.parts[Mix]
}

// reference returns SQL for the scope's attempts at the same time on other days, or else for all its others.
func (g *grid) reference(in *incident) string {
	sql, records := "false", 0.0
	for other := range g.otherDays(in.span) {
		if clean := g.total(in.scope, other, usual)[rows]; clean == g.total(in.scope, other, everything)[rows] {
			sql, records = sql+" OR "+g.during(in.scope, other), records+clean
		}
	}
	if records < handful {
		return fmt.Sprintf("in_period AND %s AND NOT (%s)", in.scope.sql(), g.during(in.scope, in.span))
	}
	return sql
}

// usualRate returns a function that gives the usual amount of a column in a span.
func (g *grid) usualRate(sc *scope, column int) func(span) float64 {
	amounts, incidents := g.follow(sc, usual, func(c *cell) float64 { return c.sums[column] }), g.volume(sc, func(c *cell) bool { return c.unusual })
	return func(at span) float64 {
		var amount, bins float64
		for other, weight := range g.otherDays(at) {
			if incidents.in(other).attempts == 0 {
				amount, bins = amount+weight*amounts.in(other).attempts, bins+weight*float64(other.overlap(span{0, g.bins}))
			}
		}
		if bins == 0 {
			for bin := range g.bins {
				if one := (span{bin, bin + 1}); incidents.in(one).attempts == 0 {
					amount, bins = amount+amounts.in(one).attempts, bins+1
				}
			}
		}
		return float64(at.length()) * over(amount, bins)
	}
}

// leadUp is an incident with the hour before it.
func (g *grid) leadUp(in *incident) span {
	return span{max(in.from-g.binsIn(request.Hour), 0), in.until}
}

// onset returns the factor on a count during an incident, and the bin from which it was at least some factor above the usual.
func (g *grid) onset(in *incident, column int, least float64) (factor float64, bin int) {
	const leastDeviations, leastExcess = 5, 10
	counts, usual := g.follow(in.scope, everything, func(c *cell) float64 { return c.sums[column] }), g.usualRate(in.scope, column)
	search := g.leadUp(in)
	between := (least - 1) / math.Log(least)
	// The best run of bins by Page's cumulative sum.
	var best, sum float64
	rise := span{}
	for bin, from := search.from, search.from; bin < search.until; bin++ {
		one := span{bin, bin + 1}
		if sum += counts.in(one).attempts - between*max(usual(one.widened(3))/7, 0.05); sum <= 0 {
			sum, from = 0, bin+1
		} else if sum > best {
			best, rise = sum, span{from, bin + 1}
		}
	}
	factor = unit.Ratio(counts.in(in.span).attempts, usual(in.span))
	if seen, due := counts.in(rise).attempts, usual(rise); rise.overlap(in.widened(1)) > 0 && seen >= least*due &&
		seen-due >= max(leastExcess, leastDeviations*math.Sqrt(due*max(g.dispersion(counts, min(rise.length(), g.binsIn(request.Hour))), 1))) {
		return factor, rise.from
	}
	return factor, never
}

// findExamples returns requests that show the cause plainly, though not its very worst, or the records on either side of a gap.
func (g *grid) findExamples(ctx context.Context, in *incident) (*table.Table, error) {
	const shown = "start_us, source, line, model, outcome, duration_us / 1e3 AS took, ttft_us / 1e3 AS first_token, input, output"
	pick := func(at span, where, order string, n, skip int) string {
		return fmt.Sprintf("(SELECT %s FROM %s WHERE %s AND %s ORDER BY %s, start_us, source, line LIMIT %d OFFSET %d)",
			shown, store.Facts, g.during(in.scope, at), where, order, n, skip)
	}
	var rows string
	switch {
	case in.cause == Gap:
		day := g.binsIn(request.Day)
		rows = pick(span{in.from - day, in.from}, "true", "start_us DESC", 1, 0) + " UNION ALL " + pick(span{in.until, in.until + day}, "true", "true", 1, 0)
	case in.series == nil:
		rows = pick(in.span, "e2e_us IS NOT NULL", "e2e_us DESC", 3, 0)
	case definitions[in.signal].scale == rate:
		rows = pick(in.span, g.valueOf(in.signal)+" = 1", "hash(start_us)", 3, 0)
	default:
		rows = pick(in.span, g.measured(in.signal), g.valueOf(in.signal)+" DESC", 3, min(int(in.in(in.span).attempts)/10, 1000))
	}
	return g.view.Table(ctx, "examples", fmt.Sprintf(`
		SELECT %d, start_us, (SELECT path FROM sources WHERE sources.source = shown.source), line, (SELECT name FROM names WHERE code = model),
			%s, took, first_token, input, output
		FROM (%s) shown ORDER BY start_us, line`, in.number, store.NameOf("outcome", request.OutcomeNames[:]), rows), exampleFields...)
}
