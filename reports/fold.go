package reports

import (
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/reports/doc"
)

// The most that one table may have. A browser is slow beyond these rows. A sheet
// has 1,048,576, and a workbook of more cells takes minutes to write and to open.
const (
	mostPageRows  = 5_000
	mostSheetRows = 1_000_000
	mostBookCells = 5_000_000
)

func pageRows(*table.Table) int { return mostPageRows }

// sheetRows shares a workbook's cells among d's tables. The small ones get what they need, and the rest get equal parts.
func sheetRows(d *doc.Document) func(*table.Table) int {
	var sizes []int
	for _, section := range d.Sections {
		for _, block := range section.Blocks {
			if grid, ok := block.(doc.Grid); ok {
				sizes = append(sizes, grid.Table.Len()*len(grid.Table.Columns))
			}
		}
	}
	slices.Sort(sizes)
	left := mostBookCells
	for len(sizes) > 1 && sizes[0] <= left/len(sizes) {
		left, sizes = left-sizes[0], sizes[1:]
	}
	part := left / max(len(sizes), 1)
	return func(t *table.Table) int { return min(mostSheetRows, part/max(len(t.Columns), 1)) }
}

var additive = slices.Concat(metric.Fields(metric.Additive...), analyze.Sources(nil).Fields(), []table.Field{analyze.CostShare})

// adds reports whether a column's rows can be added up. A name alone does not
// tell, since a user's query may give any name to a mean.
func adds(field table.Field) bool {
	return slices.ContainsFunc(additive, func(f table.Field) bool { return f.Labelled(field.Label) == field })
}

// folded returns a copy of d in which no grid, down to a depth, has more rows than room allows it.
func folded(d *doc.Document, depth doc.Depth, room func(*table.Table) int) *doc.Document {
	short := *d
	short.Sections = slices.Clone(d.Sections)
	for i, section := range d.Sections {
		short.Sections[i].Blocks = slices.Clone(section.Blocks)
		for j, block := range section.Blocks {
			if grid, ok := block.(doc.Grid); ok && grid.Depth <= depth {
				grid.Table = grid.Table.Fold(room(grid.Table), adds)
				short.Sections[i].Blocks[j] = grid
			}
		}
	}
	return &short
}
