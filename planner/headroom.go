package planner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/quota"
	"github.com/hindcast/hindcast/planner/ratelimit"
	"github.com/hindcast/hindcast/planner/scenario"
)

// A sink is one kind of downstream load.
type sink struct {
	name, label string
	measure     unit.Unit
	each        func(*sheet) expr // for one attempt
}

var sinks = [...]sink{
	scenario.Logs:     {"log_bytes", "Logs", unit.Bytes, func(s *sheet) expr { return s.logBytes }},
	scenario.Rows:     {"db_rows", "Database rows", unit.Count, func(s *sheet) expr { return s.dbRows }},
	scenario.RowBytes: {"db_bytes", "Database size", unit.Bytes, func(s *sheet) expr { return s.dbRows.Times(s.dbRowBytes) }},
	scenario.Messages: {"queue_messages", "Queue messages", unit.Count, func(s *sheet) expr { return s.messages }},
}

var spans = [...]struct{ name, label string }{
	scenario.Day: {"per_day", "a day"}, scenario.Second: {"peak_per_s", "in the busiest second"}, scenario.Kept: {"retained", "kept"},
}

var spanOrder = []scenario.Span{scenario.Day, scenario.Second, scenario.Kept}

// flow returns the ends of an outcome's peak of attempts a second. Copies that were really replayed leave no doubt.
func (o *outcome) flow() (low, high float64) {
	switch {
	case o.run.Load == 0:
		return unit.Unknown(), unit.Unknown()
	case o.run.Queued:
		return o.run.Flow.Peak, o.run.Flow.Peak
	}
	return o.run.Flow.Range(o.run.Load)
}

func (d *draft) load(o *outcome, s scenario.Sink, span scenario.Span) expr {
	each := sinks[s].each(d.sheet)
	switch _, peak := o.flow(); span {
	case scenario.Second:
		return d.sheet.frozen(peak).Times(each)
	case scenario.Kept:
		return o.get(AttemptsADay).Times(each).Times(d.sheet.retention)
	default:
		return o.get(AttemptsADay).Times(each)
	}
}

func (d *draft) listLoad() *table.Table {
	var fields []table.Field
	for _, s := range sinks {
		for _, span := range spanOrder {
			missing := LogBytesADay.Missing
			if span == scenario.Second {
				missing = "there are no logs with a clock"
			}
			fields = append(fields, metric.Field(s.name+"_"+spans[span].name, s.label+" "+spans[span].label, s.measure, "", missing))
		}
	}
	return d.byOutcome("downstream_load", fields, func(o *outcome, add func(...any)) {
		var row []any
		for s := range sinks {
			for _, span := range spanOrder {
				row = append(row, d.load(o, scenario.Sink(s), span))
			}
		}
		add(row...)
	})
}

// A limit is something that traffic can outgrow, and the ends of what an outcome uses of it.
type limit struct {
	name            string
	scope           string // of its traffic; "" for all
	capacity        float64
	used, leastUsed float64
}

func (l limit) factor() float64 { return l.capacity / l.used }

// inDoubt reports whether the limit is passed only if bursts grow with the traffic.
func (l limit) inDoubt() bool { return l.leastUsed <= l.capacity && l.capacity < l.used }

// limits returns every limit on an outcome, the nearest first.
func (d *draft) limits(o *outcome) (limits []limit) {
	scoped := func(name, scope string) string { return strings.TrimSuffix(name+" for "+scope, " for all traffic") }
	for _, gate := range o.run.Gates {
		for meter, capacity := range gate.Limits {
			if low, high := o.needed(gate, meter); capacity > 0 {
				name := unit.Count.Format(capacity) + " " + strings.ToUpper(ratelimit.Meter(meter).String())
				limits = append(limits, limit{scoped(name, gate.Scope), gate.Scope, capacity, high, low})
			}
		}
	}
	for _, pool := range o.run.Pools {
		if low, high := o.ends(pool.Rate, pool.Copied); d.logs.bench.Clocked {
			slots := float64(pool.Slots)
			limits = append(limits, limit{scoped(unit.Plural(slots, "stream"), pool.Scope), pool.Scope, slots, high, low})
		}
	}
	for _, b := range d.burns(o) {
		limits = append(limits, limit{b.name, "", b.amount, b.amount * b.Busiest, b.amount * b.Busiest})
	}
	for _, c := range d.study.Capacities {
		s, used, least := sinks[c.Sink], d.load(o, c.Sink, c.Span).Value(), 1.0
		if low, high := o.flow(); c.Span == scenario.Second {
			least = low / high
		}
		name := fmt.Sprintf("%s: %s %s", strings.ToLower(s.label), s.measure.Format(c.Amount), strings.Replace(spans[c.Span].label, "in the busiest", "a", 1))
		limits = append(limits, limit{name, "", c.Amount, used, used * least})
	}
	slices.SortStableFunc(limits, func(a, b limit) int { return cmp.Compare(b.used/b.capacity, a.used/a.capacity) })
	return limits
}

// monthsLeft returns when growth takes an outcome to a limit, counted from the end of the logs.
// It goes by the rate that the user gives for that limit's traffic, or by the logs' trend if none is given.
func (d *draft) monthsLeft(o *outcome, l limit) float64 {
	overall := o.settings.Throughout(l.scope)
	rate := overall.Levers[scenario.Growth].To
	if !o.settings.Sets(scenario.Growth) && d.logs != nil {
		rate = d.logs.history.MonthlyGrowth(quota.Requests)
	}
	if !(rate > 0) && l.factor() <= 1 {
		return 0
	}
	if rate <= 0 {
		return unit.Unknown()
	}
	return max(overall.To(scenario.Months, 0)+math.Log(l.factor())/math.Log1p(rate), 0)
}

func (d *draft) dateAfter(months float64) float64 {
	const century = 1200
	if !d.Period.Dated || months > century {
		return unit.Unknown()
	}
	return float64(d.Period.LastStart) + math.Round(months*30)*float64(request.Day)
}

// The columns of the limits table.
var (
	LimitName = metric.Field("limit", "Limit", unit.Text, "", "")
	UsedShare = metric.Field("used_share", "Used", unit.Share, "At the peak, if bursts grow with the traffic and nothing is held up.", "its use is unknown")
	Headroom  = metric.Field("growth_factor", "Reached at", unit.Factor,
		"Of this traffic, if its bursts grow with it.", UsedShare.Missing)
	MonthsLeft = metric.Field("months_left", "In months", unit.Number, "From the end of the logs.",
		"no --growth covers all of that traffic, and the logs show no rising trend over four weeks or more")
	Reached = metric.Field("reached", "On", unit.Date, "", MonthsLeft.Missing)
)

func (d *draft) listLimits() *table.Table {
	fields := []table.Field{
		LimitName, UsedShare, Headroom, MonthsLeft, Reached,
		metric.Field("capacity", "Capacity", unit.Number, "", ""), metric.Field("used", "Use", unit.Number, "", UsedShare.Missing),
		metric.Field("used_low", "Use if bursts even out", unit.Number,
			"If the added requests come independently. A rate limit below this throttles some in the replay.", UsedShare.Missing),
	}
	// These depend on every input, and not only on those of the traffic.
	traffic := d.sheet.all
	defer func() { d.sheet.all = traffic }()
	d.sheet.all = nil
	for _, column := range d.Inputs.Columns {
		d.sheet.all = append(d.sheet.all, column.Formula(0))
	}
	return d.byOutcome("limits", fields, func(o *outcome, add func(...any)) {
		for _, l := range d.limits(o) {
			months := d.monthsLeft(o, l)
			add(l.name, l.used/l.capacity, unit.Ratio(l.capacity, l.used), months, d.dateAfter(months), l.capacity, l.used, l.leastUsed)
		}
	})
}
