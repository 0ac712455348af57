package reports

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/reports/doc"
)

func planTables(p *planner.Plan) []*table.Table {
	return slices.DeleteFunc([]*table.Table{
		p.Scenarios, p.Ranges, p.Options, p.SpeedChange, p.Savings, p.Groups, p.Callers, p.PrefixCache,
		p.Limits, p.RateLimits, p.PTU, p.Quotas, p.Load, p.Downstream, p.QuotaBurn, p.Inputs, p.Replayed,
	}, func(t *table.Table) bool { return t == nil })
}

func planSections(p *planner.Plan) []doc.Section {
	var b blocks
	b.choice(p)
	b.grid(doc.Grid{Title: "Inputs", Table: p.Inputs, Transposed: true, Depth: doc.Page}, "")
	b.outcomes(p)
	b.grid(doc.Grid{Title: "The change in speed", Table: p.SpeedChange, Transposed: true}, "")
	b.gains(p)
	b.prefixCache(p)
	if p.Replayed != nil {
		b.grid(doc.Grid{
			Title: "What the replay gave", Table: headed(p, p.Replayed), Transposed: true, Depth: doc.Workbook,
			Caption: "The formulas above start from these totals, and follow an edit as far as the response is linear. " +
				"A figure that needs every request asks for a rerun instead.",
		}, "")
	}
	return []doc.Section{{Title: "What-if", Blocks: b}, limitSection(p)}
}

var demandTitles = map[string]string{planner.Baseline: "Today", planner.Fixed: "Fixed demand", planner.Elastic: "Elastic demand"}

func titled(t *table.Table) *table.Table {
	return reworded(t, planner.Demand, func(demand string) string { return demandTitles[demand] })
}

// headed names each row of a table of outcomes in one column.
func headed(p *planner.Plan, t *table.Table) *table.Table {
	names := t.Column(planner.ScenarioName).Texts
	demands := t.Column(planner.Demand).Texts
	t = titled(t)
	for i, demand := range demands {
		if p.Several && demand != planner.Baseline {
			t.Column(planner.Demand).Texts[i] = names[i] + ", " + demand
		}
	}
	return t.Select(without(t, planner.ScenarioName)...)
}

// ofLead returns the rows of the baseline and the lead, without the scenario's name.
func ofLead(p *planner.Plan, t *table.Table) *table.Table {
	t = t.Where(func(row table.Row) bool {
		return row.Text(planner.ScenarioName) == p.Lead || row.Text(planner.ScenarioName) == planner.Baseline
	})
	if slices.Contains(t.Fields(), planner.Demand) {
		t = titled(t)
	}
	return t.Select(without(t, planner.ScenarioName)...)
}

// known leaves out the columns that have no value, where the reason would be of no interest.
func known(t *table.Table, optional ...table.Field) *table.Table {
	return t.Select(without(t, slices.DeleteFunc(slices.Clone(optional), func(f table.Field) bool { return !t.Column(f).Empty() })...)...)
}

// lead adds a grid of the lead's rows of a table, and gives the workbook those of all scenarios.
func (b *blocks) lead(p *planner.Plan, g doc.Grid, trim func(*table.Table) *table.Table) {
	whole := doc.Grid{Title: g.Title + ", in full", Table: g.Table, Depth: doc.Workbook}
	if g.Table = ofLead(p, g.Table); p.Several {
		g.Title += ": " + p.Lead
	}
	if trim != nil {
		g.Table = trim(g.Table)
	}
	if b.grid(g, ""); p.Several || len(g.Table.Columns) < len(whole.Table.Columns)-1 && !g.Transposed {
		b.grid(whole, "")
	}
}

func (b *blocks) choice(p *planner.Plan) {
	if p.Options.Len() == 0 || p.Proposed && !p.Several {
		return
	}
	title, options := "Options, ranked by "+string(p.Choice.Goal), known(p.Options.Select(without(p.Options, planner.Rank, planner.Meets)...), planner.Misses)
	if p.Proposed {
		title = "Proposed changes, and all of them together"
		options = p.Options.Select(planner.ScenarioName, p.Choice.Latency, planner.CostADay, planner.ElasticThroughput)
	}
	b.grid(doc.Grid{Title: title, Table: options, Caption: "Latency and cost are under fixed demand."}, "")
	points, panel := p.Options.Select(p.Options.Fields()...), doc.Panel{Label: "Cost a day"}
	y := planner.CostADay
	if points.Column(y).Empty() {
		y, panel.Label = planner.ElasticThroughput, planner.ElasticThroughput.Label
	}
	for _, kind := range []struct {
		name, label     string
		colour          doc.Colour
		meets, frontier float64
	}{{"frontier", "On the frontier", doc.Blue, 1, 1}, {"beaten", "Beaten by another", doc.Grey, 1, 0}, {"out", "Does not qualify", doc.Vermilion, 0, 0}} {
		field := table.Field{Name: kind.name, Label: kind.label, Unit: y.Unit}
		points.Derive(field, func(row table.Row) float64 {
			if row.Number(planner.Meets) == kind.meets && row.Number(planner.OnFrontier) == kind.frontier {
				return row.Number(y)
			}
			return unit.Unknown()
		})
		panel.Series = append(panel.Series, doc.Series{Field: field, Colour: kind.colour})
	}
	chart := doc.Chart{
		Name: "frontier", Title: "Latency, cost and throughput", Kind: doc.Points, Table: points, X: p.Choice.Latency,
		Names: planner.ScenarioName, Bound: p.Choice.Bound, Panels: []doc.Panel{panel},
	}
	if y != planner.ElasticThroughput && !points.Column(planner.ElasticThroughput).Empty() {
		chart.Size = planner.ElasticThroughput
	}
	if !points.Column(chart.X).Empty() {
		b.chart(chart, "")
	}
}

func (b *blocks) outcomes(p *planner.Plan) {
	const caption = "Under fixed demand the same requests arrive. Under elastic demand callers work back to back and fill the time saved, so none of it is left. " +
		"Real traffic lies between."
	replayed := []table.Field{
		planner.ThrottledADay, planner.QueueMean, planner.FailureRate, planner.CacheHitRate, planner.LikelyGrowth, planner.Extrapolated,
	}
	optional := slices.Concat(replayed, []table.Field{planner.WallTimeADay, planner.LongestReply, planner.QuotaDays})
	main := p.Scenarios.Select(without(p.Scenarios, planner.Details...)...)
	// With one scenario, the empty lines stay that a workbook's inputs can fill in.
	g := doc.Grid{Title: "Before and after", Table: known(ofLead(p, main), replayed...), Transposed: true, Caption: caption}
	if p.Several {
		g.Title, g.Table = g.Title+": "+p.Lead, known(ofLead(p, main), optional...)
	}
	b.grid(g, "")
	for _, demand := range []string{planner.Fixed, planner.Elastic} {
		rows := known(main, optional...).Where(func(row table.Row) bool {
			return p.Several && (row.Text(planner.Demand) == demand || row.Text(planner.Demand) == planner.Baseline)
		})
		b.grid(doc.Grid{
			Title: "Every scenario, under " + demand + " demand", Table: rows.Select(without(rows, planner.Demand)...), Transposed: true, Depth: doc.Page,
		}, "")
	}
	details := p.Scenarios.Select(append([]table.Field{planner.ScenarioName, planner.Demand}, planner.Details...)...)
	b.grid(doc.Grid{Title: "More figures", Table: headed(p, details), Transposed: true, Depth: doc.Workbook}, "")
	b.lead(p, doc.Grid{
		Title: "Range of the estimates", Table: p.Ranges,
		Caption: "Over what the logs do not measure, and over chance where added requests queue. Growth is under elastic demand, and the rest under fixed.",
	}, nil)
}

// gains says who saves how much time, unless nobody's wait changes.
func (b *blocks) gains(p *planner.Plan) {
	const slight = 0.0005
	if !p.Several && !slices.ContainsFunc(p.Savings.Column(planner.SavedShare).Numbers, func(share float64) bool { return math.Abs(share) >= slight }) &&
		p.Replayed != nil && p.SpeedChange.Len() == 0 {
		return
	}
	b.lead(p, doc.Grid{Title: "Which replies gain most", Table: p.Savings}, nil)
	b.chart(doc.Chart{
		Name: "time-saved", Title: "Time saved by reply length", Kind: doc.Columns, Table: ofLead(p, p.Savings), X: planner.ReplyLength,
		Panels: []doc.Panel{
			{Label: "Saved on each reply", Series: []doc.Series{{Field: planner.SavedEach, Colour: doc.Blue}}},
			{Label: "Share of its wait", Series: []doc.Series{{Field: planner.SavedShare, Colour: doc.Blue}}},
		},
	}, "")
	if ofLead(p, p.Groups).Len() > 1 {
		b.lead(p, doc.Grid{Title: "Who gains most", Table: p.Groups}, nil)
	}
	if !p.Callers.Column(planner.LikelyGrowth).Empty() {
		b.lead(p, doc.Grid{
			Title: "Who works back to back", Table: p.Callers, Depth: doc.Page,
			Caption: "Estimated from the pauses between a caller's requests. A run is such a caller's requests from first to last.",
		}, nil)
	}
}

func (b *blocks) prefixCache(p *planner.Plan) {
	b.grid(doc.Grid{Title: "Prefix cache by capacity", Table: p.PrefixCache, Caption: "For all the traffic, with no limit on lifetime."}, "")
	b.chart(doc.Chart{
		Name: "prefix-cache", Title: "Prefix cache by capacity", Kind: doc.Lines, Table: p.PrefixCache, X: planner.CacheBlocks,
		Panels: []doc.Panel{{Label: "Input tokens served", Series: []doc.Series{{Field: planner.TokenHits, Colour: doc.Blue}}}},
	}, "")
}
