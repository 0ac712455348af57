package reports

import (
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze/cost"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// Cost is the document of the cost command.
func Cost(s Setting, c *cost.Statement) *doc.Document {
	headline := rounded(c.Summary)
	d := &doc.Document{
		Command: "cost", Title: "LLM cost" + prose.When(c.Logs.Dated, ": %s", c.Period), Zone: s.Zone, Context: s.context(c.Logs),
		Findings: c.Findings, Notes: c.Notes, Headline: known(headline, headline.Fields()[1:]...),
		Tables: []*table.Table{c.Chargeback, c.Summary, c.Bridge, c.Forecast, c.Scenarios, c.Month, c.Unpriced, c.Bases, c.Disputed, c.Prices, c.Assumptions},
	}
	d.Context[slices.IndexFunc(d.Context, func(f doc.Fact) bool { return f.Label == "Period" })].Label = "Logs cover"

	var assumptions, chargeback, bridge, outlook, workings blocks
	assumptions.grid(doc.Grid{Title: "Rates and budget", Table: c.Assumptions, Transposed: true, Depth: doc.Workbook}, "")
	assumptions.grid(doc.Grid{
		Title: "Prices, in US dollars for a million tokens", Table: c.Prices, Depth: doc.Page,
		Caption: "A cost in the log comes before these. In the workbook, editing a price puts its row first, as a price file would.",
	}, "")

	chargeback = append(chargeback, doc.Grid{Title: "Who spent what", Table: known(c.Shown, c.Shown.Fields()[len(c.By)+1:]...)})
	chargeback.chargebackChart(c)
	chargeback.grid(doc.Grid{Title: "Unpriced requests", Table: c.Unpriced}, "")
	chargeback.grid(doc.Grid{Title: "Logged and list cost, where they differ", Table: c.Disputed}, "")
	chargeback.grid(doc.Grid{Title: "What the amounts are", Table: c.Bases, Depth: doc.Page}, "")

	bridge.grid(doc.Grid{Title: "From the baseline to the period", Table: c.Waterfall}, c.NoBridge)
	bridge.chart(doc.Chart{
		Name: "bridge", Title: "What changed the cost", Kind: doc.Waterfall, Table: c.Waterfall, X: cost.Step,
		Panels: []doc.Panel{{Label: c.Currency, Series: []doc.Series{{Field: c.Waterfall.Column(cost.Amount).Field, Colour: doc.Blue}}}},
	}, "")

	forecast := rounded(c.Forecast)
	outlook.grid(doc.Grid{Title: "Month end and the next quarter", Table: forecast}, c.NoForecast)
	path := doc.Panel{Label: "Added up, in " + c.Currency}
	for i, colour := range []doc.Colour{doc.Blue, doc.Grey, doc.Orange, doc.Grey, doc.Vermilion} {
		path.Series = append(path.Series, doc.Series{Field: cost.MonthPath[i], Colour: colour, Dashed: i > 0 && colour != doc.Orange})
	}
	if c.Month.Len() > 1 {
		outlook.chart(doc.Chart{Name: "month", Title: "The month, day by day", Kind: doc.Lines, Table: c.Month, X: cost.Date, Panels: []doc.Panel{path}}, "")
	}
	outlook.grid(doc.Grid{Title: "Scenarios as budget lines", Table: rounded(c.Scenarios)}, "")

	for _, g := range []doc.Grid{
		{Title: "Every account", Table: c.Accounts},
		{Title: "Tokens by price", Table: c.Usage}, {Title: "Bridge by model", Table: c.BridgeByModel},
		{Title: "Days of the month", Table: c.Month}, {Title: "Forecast in dollars", Table: c.Forecast}, {Title: "Edits", Table: c.Edits},
	} {
		g.Depth = doc.Workbook
		workings.grid(g, "")
	}
	d.Sections = []doc.Section{
		{Title: "Assumptions", Blocks: assumptions}, {Title: "Chargeback", Blocks: chargeback}, {Title: "Bridge", Blocks: bridge},
		{Title: "Forecast", Blocks: outlook}, {Title: "Workings", Blocks: workings},
	}
	return d
}

// rounded leaves out the unrounded dollars, which are for programs.
func rounded(t *table.Table) *table.Table {
	return t.Select(slices.DeleteFunc(t.Fields(), func(f table.Field) bool { return f.Unit == unit.USD })...)
}

func (b *blocks) chargebackChart(c *cost.Statement) {
	const mostBars = 15
	if len(c.By) > 1 || c.Shown.Len() < 3 || c.Shown.Len() > mostBars+1 && c.By[0].Unit.IsInstant() {
		return
	}
	bars := c.Shown.Head(min(c.Shown.Len()-1, mostBars))
	b.chart(doc.Chart{
		Name: "chargeback", Title: "Cost by " + strings.ToLower(c.By[0].Label), Kind: doc.StackedBars, Table: bars, X: bars.Fields()[0],
		Panels: []doc.Panel{{Label: bars.Column(cost.Amount).Label, Series: []doc.Series{{Field: bars.Column(cost.Amount).Field, Colour: doc.Blue}}}},
	}, "")
}
