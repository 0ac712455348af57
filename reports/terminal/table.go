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
	for i, label := range layout.Header {
		layout.Header[i] = plaintext.Clean(label)
	}
	raw := layout.Cell
	layout.Cell = func(line, column int) string { return plaintext.Clean(raw(line, column)) }
	for i, group := range arrange(layout, p.width) {
		if i > 0 {
			p.part()
		}
		if layout.Header != nil {
			p.header(group, layout.Header)
		}
		cells := make([][]string, len(group))
		for line := range layout.Height {
			for j, column := range group {
				cells[j] = appendWrapped(cells[j][:0], layout.Cell(line, column.index), column.width)
			}
			p.cells(group, cells)
		}
	}
}

// header prints labels so that they all end on the line above the rule.
func (p *printer) header(columns []column, labels []string) {
	cells := make([][]string, len(columns))
	for i, column := range columns {
		cells[i] = appendWrapped(nil, labels[column.index], column.width)
	}
	lines := height(cells)
	for i, cell := range cells {
		cells[i] = slices.Concat(make([]string, lines-len(cell)), cell, []string{strings.Repeat("-", columns[i].width)})
	}
	p.cells(columns, cells)
}

// cells prints wrapped cells side by side.
func (p *printer) cells(columns []column, cells [][]string) {
	for line := range height(cells) {
		var padded strings.Builder
		padded.Grow(span(columns))
		for i, column := range columns {
			text := ""
			if line < len(cells[i]) {
				text = cells[i][line]
			}
			first, second := text, strings.Repeat(" ", max(column.width-runewidth.StringWidth(text), 0))
			if column.numeric {
				first, second = second, first
			}
			if i > 0 {
				padded.WriteString(gutter)
			}
			padded.WriteString(first)
			padded.WriteString(second)
		}
		p.line(padded.String())
	}
}

// appendWrapped appends the lines of a cell. It breaks a path after a slash, where that keeps its names whole.
func appendWrapped(lines []string, text string, width int) []string {
	if runewidth.StringWidth(text) <= width {
		return append(lines, text)
	}
	parts := strings.SplitAfter(text, "/")
	if strings.Contains(text, " ") || slices.ContainsFunc(parts, func(part string) bool { return runewidth.StringWidth(part) > width }) {
		return append(lines, plaintext.Wrap(text, width)...)
	}
	return append(lines, plaintext.Fill(parts, "", width)...)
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
	body := measure(layout)
	columns := underLabels(body, layout.Header, runewidth.StringWidth)
	if span(columns) <= width {
		return [][]column{columns}
	}
	columns = underLabels(body, layout.Header, plaintext.TwoLineWidth)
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
		for i := range layout.Height {
			for j := 1; j < len(columns) && !layout.Wraps[i]; j++ {
				squeezed[j].width = max(squeezed[j].width, min(columns[j].width, runewidth.StringWidth(layout.Cell(i, j))))
			}
		}
		if groups := split(squeezed, width); best == nil || len(groups) < len(best) {
			best = groups
		}
	}
	return best
}

func measure(layout doc.Layout) []column {
	columns := make([]column, len(layout.Numeric))
	for i, numeric := range layout.Numeric {
		width := 1
		for line := range layout.Height {
			width = max(width, runewidth.StringWidth(layout.Cell(line, i)))
		}
		columns[i] = column{index: i, width: width, numeric: numeric}
	}
	return columns
}

// underLabels returns columns that are wide enough for their labels too.
func underLabels(columns []column, labels []string, labelWidth func(string) int) []column {
	columns = slices.Clone(columns)
	for i, label := range labels {
		columns[i].width = max(columns[i].width, labelWidth(label))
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
