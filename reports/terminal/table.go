package terminal

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/hindcast/hindcast/internal/plaintext"
	"github.com/hindcast/hindcast/reports/doc"
)

const (
	gutter = "  "
	// wrapWidth is the least that a column is squeezed to. Below it, a table is
	// easier to read in several groups of columns than with every name broken.
	wrapWidth = 28
	// comparedWidth is that for the columns of a transposed grid, whose point is to
	// be seen side by side.
	comparedWidth = 14
)

// A column is one column of a layout, with the room that it gets.
type column struct {
	index   int
	width   int
	numeric bool
}

func (p *printer) table(layout doc.Layout) {
	for _, line := range append(layout.Lines, layout.Header) {
		for i, text := range line {
			line[i] = plaintext.Clean(text)
		}
	}
	for i, group := range arrange(layout, p.width) {
		if i > 0 {
			p.part()
		}
		if layout.Header != nil {
			p.header(group, layout.Header)
		}
		for _, line := range layout.Lines {
			p.cells(group, wrapCells(group, line))
		}
	}
}

// header prints labels so that they all end on the line above the rule.
func (p *printer) header(columns []column, labels []string) {
	cells := wrapCells(columns, labels)
	lines := height(cells)
	for i, cell := range cells {
		cells[i] = slices.Concat(make([]string, lines-len(cell)), cell, []string{strings.Repeat("-", columns[i].width)})
	}
	p.cells(columns, cells)
}

// cells prints wrapped cells side by side.
func (p *printer) cells(columns []column, cells [][]string) {
	padded := make([]string, len(columns))
	for line := range height(cells) {
		for i, column := range columns {
			text := ""
			if line < len(cells[i]) {
				text = cells[i][line]
			}
			if column.numeric {
				padded[i] = runewidth.FillLeft(text, column.width)
			} else {
				padded[i] = runewidth.FillRight(text, column.width)
			}
		}
		p.line(strings.Join(padded, gutter))
	}
}

func wrapCells(columns []column, line []string) [][]string {
	cells := make([][]string, len(columns))
	for i, column := range columns {
		cells[i] = wrapCell(line[column.index], column.width)
	}
	return cells
}

// wrapCell breaks a path after a slash, where that keeps its names whole.
func wrapCell(text string, width int) []string {
	parts := strings.SplitAfter(text, "/")
	if strings.Contains(text, " ") || slices.ContainsFunc(parts, func(part string) bool { return runewidth.StringWidth(part) > width }) {
		return plaintext.Wrap(text, width)
	}
	return plaintext.Fill(parts, "", width)
}

func height(cells [][]string) int {
	lines := 0
	for _, cell := range cells {
		lines = max(lines, len(cell))
	}
	return lines
}

// arrange fits a layout into width by the mildest means that is enough: labels
// over two lines, then wrapped text, then several groups of columns.
func arrange(layout doc.Layout, width int) [][]column {
	columns := measure(layout, runewidth.StringWidth)
	if span(columns) <= width {
		return [][]column{columns}
	}
	columns = measure(layout, plaintext.TwoLineWidth)
	half := (width - len(gutter)) / 2
	if layout.Wraps != nil {
		return compare(layout, squeeze(columns, half), width)
	}
	for limit := width; limit >= wrapWidth; limit-- {
		if squeezed := squeeze(columns, limit); span(squeezed) <= width {
			return [][]column{squeezed}
		}
	}
	return split(squeeze(columns, half), width)
}

// compare arranges a transposed layout in the fewest groups that wrapping its
// names and texts allows, and wraps them no more than that takes.
func compare(layout doc.Layout, columns []column, width int) [][]column {
	var best [][]column
	for limit := width; limit >= comparedWidth; limit-- {
		squeezed := squeeze(columns, limit)
		squeezed[0].width = min(columns[0].width, max(limit, width/3, wrapWidth))
		for i, line := range layout.Lines {
			for j := 1; j < len(line) && !layout.Wraps[i]; j++ {
				squeezed[j].width = max(squeezed[j].width, min(columns[j].width, runewidth.StringWidth(line[j])))
			}
		}
		if groups := split(squeezed, width); best == nil || len(groups) < len(best) {
			best = groups
		}
	}
	return best
}

func measure(layout doc.Layout, labelWidth func(string) int) []column {
	columns := make([]column, len(layout.Numeric))
	for i, numeric := range layout.Numeric {
		width := 1
		if layout.Header != nil {
			width = max(width, labelWidth(layout.Header[i]))
		}
		for _, line := range layout.Lines {
			width = max(width, runewidth.StringWidth(line[i]))
		}
		columns[i] = column{index: i, width: width, numeric: numeric}
	}
	return columns
}

func span(columns []column) int {
	total := len(gutter) * (len(columns) - 1)
	for _, column := range columns {
		total += column.width
	}
	return total
}

func squeeze(columns []column, limit int) []column {
	squeezed := slices.Clone(columns)
	for i := range squeezed {
		squeezed[i].width = min(squeezed[i].width, limit)
	}
	return squeezed
}

// split deals columns of at most half the width into groups. Each group starts
// with the leading text columns, which say what a row is about.
func split(columns []column, width int) [][]column {
	keys := 0
	for keys < len(columns) && !columns[keys].numeric && span(columns[:keys+1]) <= width/2 {
		keys++
	}
	var groups [][]column
	group := slices.Clone(columns[:keys])
	for _, column := range columns[keys:] {
		if span(group)+len(gutter)+column.width > width {
			groups = append(groups, group)
			group = slices.Clone(columns[:keys])
		}
		group = append(group, column)
	}
	return append(groups, group)
}
