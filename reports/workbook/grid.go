package workbook

import (
	"time"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// A grid reads a table as lines of cells, the header first.
type grid struct {
	table      *table.Table
	transposed bool
	zone       *time.Location
	decimals   []int // for each column of the table
}

func newGrid(t *table.Table, transposed bool, zone *time.Location) grid {
	g := grid{table: t, transposed: transposed, zone: zone}
	for _, column := range t.Columns {
		g.decimals = append(g.decimals, columnDecimals(column.Unit, column.Numbers))
	}
	return g
}

func (g grid) lines() int {
	if g.transposed {
		return len(g.table.Columns)
	}
	return 1 + g.table.Len()
}

func (g grid) columns() int {
	if g.transposed {
		return 1 + g.table.Len()
	}
	return len(g.table.Columns)
}

// isCompact reports whether g can share a sheet.
func (g grid) isCompact() bool {
	if g.transposed && g.columns() > maxComparedColumns {
		return false
	}
	return g.lines() <= maxSharedRows && g.columns() <= maxSharedColumns
}

func (g grid) hasHeader() bool {
	return !g.transposed || len(g.table.Columns) > 0 && g.table.Columns[0].Unit == unit.Text
}

func (g grid) line(i int) []cell {
	if g.transposed {
		return g.transposedLine(i)
	}
	cells := make([]cell, len(g.table.Columns))
	for j, column := range g.table.Columns {
		if i == 0 {
			cells[j] = textCell(headerRole, heading(column.Label, column.Unit))
		} else {
			cells[j] = g.cell(j, i-1)
		}
		cells[j].style.right = column.Unit != unit.Text && !column.Unit.IsInstant()
	}
	return cells
}

// transposedLine returns a column's label, its values and its help.
func (g grid) transposedLine(i int) []cell {
	column := g.table.Columns[i]
	cells := []cell{textCell(bodyRole, heading(column.Label, column.Unit))}
	for row := range column.Len() {
		c := g.cell(i, row)
		c.style.right = true
		cells = append(cells, c)
	}
	if i == 0 && g.hasHeader() {
		for j := range cells {
			cells[j].style.role = headerRole
		}
	} else if column.Help != "" {
		cells = append(cells, spanningCell(noteRole, column.Help))
	}
	return cells
}

func (g grid) cell(columnIndex, row int) cell {
	if label := doc.FoldLabel(g.table, row); columnIndex == 0 && label != "" {
		return textCell(bodyRole, label)
	}
	column := g.table.Columns[columnIndex]
	if column.Unit != unit.Text {
		c := numberCell(column.Unit, column.Numbers[row], g.decimals[columnIndex], g.zone)
		c.expr = column.Formula(row)
		return c
	}
	c := textCell(bodyRole, column.Texts[row])
	c.style.format = textFormat
	if !column.Known(row) {
		c.value = nil
	}
	return c
}

// heading names unscaled values of a unit.
func heading(label string, u unit.Unit) string {
	if symbol := u.Symbol(); symbol != "" {
		return label + " (" + symbol + ")"
	}
	return label
}
