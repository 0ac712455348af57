package reports

import (
	"slices"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/reports/doc"
)

func limitSection(p *planner.Plan) doc.Section {
	var b blocks
	if p.Limits.Len() == 0 {
		b = append(b, doc.Omission{Title: "What breaks first", Reason: "no limit was given, such as --tpm, --quota or --db-capacity"})
	}
	first := doc.Grid{Title: "What breaks first", Table: p.Limits, Caption: "The nearest limit first, and the multiple of the traffic at which each is reached."}
	columns := []table.Field{planner.Demand, planner.LimitName, planner.UsedShare, planner.Headroom}
	if slices.ContainsFunc(p.Limits.Column(planner.MonthsLeft).Numbers, func(months float64) bool { return months > 0 }) {
		columns = append(columns, planner.MonthsLeft, planner.Reached)
	} else {
		first.Caption += " With --growth, those still ahead get a date."
	}
	b.lead(p, first, func(t *table.Table) *table.Table { return t.Select(columns...) })
	b.headroom(p)

	limits := doc.Grid{Title: "Rate limits needed", Table: p.RateLimits, Caption: "The smallest limits under which nothing would be throttled, if bursts grow with the traffic."}
	if p.RateLimits.Column(planner.ThrottledADay).Empty() {
		limits.Depth = doc.Page
	}
	b.lead(p, limits, func(t *table.Table) *table.Table {
		shown := slices.Concat([]table.Field{planner.Demand, planner.Scope}, planner.Needed, []table.Field{planner.ThrottledADay, planner.ThrottleWait})
		return known(t.Select(shown...), shown...)
	})
	ptu := doc.Grid{Title: "Azure provisioned throughput units", Table: p.PTU.Select(without(p.PTU, planner.OnAzure)...), Depth: doc.Page}
	if slices.Contains(p.PTU.Column(planner.OnAzure).Numbers, 1) {
		ptu.Depth = doc.Screen
	}
	b.lead(p, ptu, nil)

	b.lead(p, doc.Grid{Title: "Quotas, window by window", Table: p.Quotas}, nil)
	burn := doc.Chart{
		Name: "quota-burn-down", Title: "Quota burn-down", Kind: doc.Lines, Table: p.QuotaBurn, X: planner.Day,
		Caption: "At the mean daily use.", Panels: []doc.Panel{demands("Quota left", planner.QuotaLeft)},
	}
	if !p.QuotaGiven {
		burn.Caption = "No quota was given, so this is one that today's traffic uses up in exactly a week."
	}
	b.chart(burn, "the daily use of the quota is unknown")

	b.lead(p, doc.Grid{Title: "Downstream load", Table: p.Load, Transposed: true}, nil)
	b.chart(doc.Chart{
		Name: "downstream-load", Title: "Downstream load over a month", Kind: doc.Lines, Table: p.Downstream, X: planner.Day,
		Panels: []doc.Panel{demands("Logs written", planner.LogsSoFar), demands("Database rows written", planner.RowsSoFar)},
	}, planner.DBRowsADay.Missing)
	return doc.Section{Title: "Limits", Blocks: b}
}

// demands draws a figure today, and under fixed and elastic demand.
func demands(label string, fields []table.Field) doc.Panel {
	return doc.Panel{Label: label, Series: []doc.Series{
		{Field: fields[0], Colour: doc.Grey}, {Field: fields[1], Colour: doc.Blue, Dashed: true}, {Field: fields[2], Colour: doc.Orange},
	}}
}

// headroom draws how much of each limit the lead uses under fixed demand.
func (b *blocks) headroom(p *planner.Plan) {
	used := p.Limits.Where(func(row table.Row) bool {
		return row.Text(planner.ScenarioName) == p.Lead && row.Text(planner.Demand) == planner.Fixed
	})
	if used.Len() > 1 {
		b.chart(doc.Chart{
			Name: "headroom", Title: "What breaks first", Caption: "Under fixed demand. A limit is reached at 100%.",
			Kind: doc.StackedBars, Table: used, X: planner.LimitName,
			Panels: []doc.Panel{{Label: "Used at the peak", Series: []doc.Series{{Field: planner.UsedShare, Colour: doc.Blue}}}},
		}, "")
	}
}
