package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Depth says how far a reader must dig to meet a grid.
type Depth uint8

// A form shows the grids at its own depth and above.
const (
	Screen   Depth = iota // the terminal
	Page                  // HTML and Markdown
	Workbook              // Excel, which shows everything
)

// A Grid shows a table.
type Grid struct {
	Title   string
	Caption string // a sentence or two on how to read it; may be empty
	Table   *table.Table
	Depth   Depth
	// Transposed turns each column into a line, which suits a table of many
	// figures and few rows. If the first column is text, it heads the rows.
	Transposed bool
}

// Format returns one value of a column as people read it.
func Format(column *table.Column, row int, zone *time.Location) string {
	switch {
	case !column.Known(row):
		return unit.Dash
	case column.Unit == unit.Text:
		return column.Texts[row]
	}
	return column.Unit.FormatIn(column.Numbers[row], zone)
}

// A Layout is a grid as lines of formatted text. They are formatted on demand, since there may be millions.
type Layout struct {
	Header  []string // nil if the grid needs none
	Height  int      // the number of lines
	Cell    func(line, column int) string
	Numeric []bool // which columns align right
	// Wraps says which lines of a transposed grid hold text or instants, which may
	// wrap where a figure must not. It is nil for other grids.
	Wraps []bool
}

// Line returns the cells of one line.
func (l Layout) Line(line int) []string {
	cells := make([]string, len(l.Numeric))
	for column := range cells {
		cells[column] = l.Cell(line, column)
	}
	return cells
}

// Layout formats the grid, with instants in zone.
func (g Grid) Layout(zone *time.Location) Layout {
	if g.Transposed {
		return g.transposedLayout(zone)
	}
	var layout Layout
	for _, column := range g.Table.Columns {
		layout.Header = append(layout.Header, column.Label)
		layout.Numeric = append(layout.Numeric, isFigure(column.Unit))
	}
	layout.Height, layout.Cell = g.Table.Len(), func(row, column int) string {
		text := Format(g.Table.Columns[column], row, zone)
		if column == 0 {
			return cmp.Or(FoldLabel(g.Table, row), text)
		}
		return text
	}
	return layout
}

// FoldLabel takes the place of the first value in the row that stands for many. It is "" for any other row.
func FoldLabel(t *table.Table, row int) string {
	if t.Folded == 0 || row < t.Len()-1 {
		return ""
	}
	return unit.Plural(float64(t.Folded), "other")
}

func isFigure(u unit.Unit) bool { return u != unit.Text && !u.IsInstant() }

func (g Grid) transposedLayout(zone *time.Location) Layout {
	layout := Layout{Numeric: append([]bool{false}, slices.Repeat([]bool{true}, g.Table.Len())...)}
	var lines [][]string
	for i, column := range g.Table.Columns {
		line := []string{column.Label}
		for row := range g.Table.Len() {
			line = append(line, Format(column, row, zone))
		}
		if last := len(line) - 1; i == 0 {
			line[last] = cmp.Or(FoldLabel(g.Table, last-1), line[last])
		}
		if i == 0 && column.Unit == unit.Text {
			layout.Header = line
		} else if !column.Empty() { // Gaps accounts for a line of dashes
			lines = append(lines, line)
			layout.Wraps = append(layout.Wraps, !isFigure(column.Unit))
		}
	}
	layout.Height, layout.Cell = len(lines), func(line, column int) string { return lines[line][column] }
	return layout
}

// Gaps explains the unknown values of t, one sentence for each reason, and its folded rows.
func Gaps(t *table.Table) []string {
	var reasons []string
	labels := map[string][]string{}
	plainRows := t.Len() - min(t.Folded, 1)
	for _, column := range t.Columns {
		if column.Missing == "" || complete(column, plainRows) {
			continue
		}
		reason := "unknown where " + column.Missing
		if column.Empty() && t.Folded == 0 {
			reason = "unknown, because " + column.Missing
		}
		if labels[reason] == nil {
			reasons = append(reasons, reason)
		}
		labels[reason] = append(labels[reason], column.Label)
	}
	for i, reason := range reasons {
		reasons[i] = strings.Join(labels[reason], "; ") + ": " + reason + "."
	}
	if t.Folded > 0 {
		reasons = slices.Insert(reasons, 0, fmt.Sprintf(
			"%s: the rows after the first %s, with only the figures that can be added up. JSON and CSV have every row.",
			FoldLabel(t, plainRows), unit.Count.Format(float64(plainRows))))
	}
	return reasons
}

func complete(column *table.Column, rows int) bool {
	for row := range rows {
		if !column.Known(row) {
			return false
		}
	}
	return true
}
