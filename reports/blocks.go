package reports

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// blocks collects a section.
type blocks []doc.Block

// mostRows is how many rows of a grid a person reads on a screen or a page.
const mostRows = 30

// grid adds a grid, or says why not if it has no figures. One that is too long
// for reading is folded, and given whole to the workbook.
func (b *blocks) grid(g doc.Grid, reason string) {
	switch {
	case !hasFigures(g.Table) && reason == "":
	case !hasFigures(g.Table):
		*b = append(*b, doc.Omission{Title: g.Title, Reason: reason})
	case g.Table.Len() > mostRows && g.Depth != doc.Workbook:
		whole := doc.Grid{Title: g.Title + ", all rows", Table: g.Table, Depth: doc.Workbook}
		g.Table = g.Table.Fold(mostRows, adds)
		*b = append(*b, g, whole)
	default:
		*b = append(*b, g)
	}
}

// card adds some figures of one row, each on a line.
func (b *blocks) card(title string, row table.Row, fields ...table.Field) {
	b.grid(doc.Grid{Title: title, Table: row.Table.Select(fields...), Transposed: true}, "")
}

// chart adds a chart without the series and panels that have no values, or says why not.
func (b *blocks) chart(c doc.Chart, reason string) {
	var panels []doc.Panel
	for _, panel := range c.Panels {
		panel.Series = slices.DeleteFunc(panel.Series, func(s doc.Series) bool { return c.Table.Column(s.Field).Empty() })
		if len(panel.Series) > 0 {
			panels = append(panels, panel)
		}
	}
	if c.Panels = panels; len(panels) > 0 {
		*b = append(*b, c)
	} else if reason != "" {
		*b = append(*b, doc.Omission{Title: c.Title, Reason: reason})
	}
}

func hasFigures(t *table.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *table.Column) bool { return c.Unit != unit.Text && !c.Empty() })
}

// view selects a table's leading dimensions and then some metrics.
func view(t *table.Table, by []metric.Dimension, metrics ...metric.Metric) *table.Table {
	return t.Select(append(metric.DimensionFields(by), metric.Fields(metrics...)...)...)
}

// reworded returns a copy of a table in which a column of names reads as people would say it.
func reworded(t *table.Table, field table.Field, say func(string) string) *table.Table {
	t = t.Select(t.Fields()...)
	column := t.Column(field)
	column.Texts = slices.Clone(column.Texts)
	for i, text := range column.Texts {
		column.Texts[i] = say(text)
	}
	return t
}

// orUnnamed labels the bar of traffic that has no name.
func orUnnamed(name string) string { return cmp.Or(name, "(unnamed)") }
