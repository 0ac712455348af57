package planner

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The columns of the downstream and quota_burn tables, for today and under each kind of demand.
var (
	Day       = metric.Field("day", "Time", unit.Days, "", "")
	LogsSoFar = byDemand("log_bytes", unit.Bytes, "Logs written so far.")
	RowsSoFar = byDemand("db_rows", unit.Count, "Database rows written so far.")
	QuotaLeft = byDemand("quota_left", unit.Share, "The quota that is left.")
)

func byDemand(name string, measure unit.Unit, help string) []table.Field {
	return []table.Field{
		metric.Field(name+"_baseline", "Today", measure, help, ""),
		metric.Field(name+"_fixed", "Fixed demand", measure, help, ""),
		metric.Field(name+"_elastic", "Elastic demand", measure, help, ""),
	}
}

func (d *draft) leadOutcomes() []*outcome {
	return []*outcome{d.baseline, d.lead.fixed, d.lead.elastic}
}

// projectDownstream adds up logs and database rows over a month.
func (d *draft) projectDownstream() *table.Table {
	t := table.New("downstream", slices.Concat([]table.Field{Day}, LogsSoFar, RowsSoFar)...)
	if !unit.Known(d.baseline.number(DBRowsADay)) {
		return t
	}
	for day := 0.0; day <= 30; day += 5 {
		row := []any{day}
		for _, daily := range []table.Field{LogBytesADay, DBRowsADay} {
			for _, o := range d.leadOutcomes() {
				row = append(row, o.get(daily).Times(number(day)))
			}
		}
		t.Append(row...)
	}
	return t
}

// projectQuota follows the share of a quota that is left through its period, at the mean daily use.
func (d *draft) projectQuota() *table.Table {
	t := table.New("quota_burn", append([]table.Field{Day}, QuotaLeft...)...)
	lasts := func(q quotaInput, o *outcome) expr {
		switch {
		case d.QuotaGiven:
			return q.amount.Over(o.daily(q.Measure))
		case unit.Known(d.baseline.number(OutputADay)):
			return number(q.Days).Times(d.baseline.get(OutputADay)).Over(o.get(OutputADay))
		}
		return number(q.Days).Over(o.get(Growth).Plus(number(1)))
	}
	q := slices.MinFunc(d.sheet.quotas, func(a, b quotaInput) int {
		return cmp.Compare(lasts(a, d.lead.fixed).Value()/a.Days, lasts(b, d.lead.fixed).Value()/b.Days)
	})
	if !unit.Known(lasts(q, d.lead.fixed).Value()) {
		return t
	}
	const steps = 70 // enough for the bend at zero to look sharp
	for step := range steps + 1 {
		day := q.Days * float64(step) / steps
		row := []any{day}
		for _, o := range d.leadOutcomes() {
			row = append(row, number(1).Minus(number(day).Over(lasts(q, o))).AtLeast(number(0)))
		}
		t.Append(row...)
	}
	return t
}
