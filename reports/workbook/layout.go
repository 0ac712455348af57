package workbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// A grid beyond these sizes scrolls away from its labels. It gets a sheet of its
// own, where they can be frozen.
const (
	maxSharedRows      = 40
	maxSharedColumns   = 12
	maxComparedColumns = 8 // of a transposed grid, which its names make wider
)

// A book is a workbook that is laid out but not yet written.
type book struct {
	title   string
	zone    *time.Location
	maxRows int // of a sheet
	sheets  []*sheet
	homes   map[*formula.Expr]place // the cell that works out each expression; others repeat it
	sources map[string]place        // the corner of each chart's data, by the chart's name
	bounds  map[string]place        // and of the line at its bound, if it has one
	shades  map[string]place        // and of the lines that shade its spans
}

func layOut(d *doc.Document, maxRows int) *book {
	b := &book{
		title: cellText(d.Title), zone: d.Zone, maxRows: maxRows,
		homes: map[*formula.Expr]place{}, sources: map[string]place{}, bounds: map[string]place{}, shades: map[string]place{},
	}
	summary := b.newSheet("Summary")
	sections := make([]*sheet, len(d.Sections))
	for i, section := range d.Sections {
		sections[i] = b.newSheet(section.Title)
	}
	// Sections go first, so that formulas and inputs are at home among their
	// workings, and the summary and the charts repeat them.
	for i, section := range d.Sections {
		b.addSection(sections[i], section)
	}
	b.addSummary(summary, d)
	b.addChartData(d.Charts())
	if len(summary.rows) == 0 && len(sections) > 0 {
		b.sheets = b.sheets[1:]
	}
	return b
}

func (b *book) newSheet(title string) *sheet {
	s := &sheet{name: sheetName(title, func(name string) bool {
		return slices.ContainsFunc(b.sheets, func(s *sheet) bool { return strings.EqualFold(s.name, name) })
	})}
	b.sheets = append(b.sheets, s)
	return s
}

// address notes in cells where the expressions that are at home on s are, as formulas on s spell that or as others do.
func (b *book) address(cells formula.Cells, s *sheet, fromWithin bool) {
	for _, expr := range s.residents {
		if cells[expr] = b.homes[expr].name(); !fromWithin {
			cells[expr] = s.qualify(cells[expr])
		}
	}
}

func (b *book) addSummary(s *sheet, d *doc.Document) {
	s.addText(titleRole, d.Title)
	for _, fact := range d.Context {
		s.add(textCell(noteRole, fact.Label), spanningCell(plainRole, fact.Value))
	}
	for i, f := range d.Findings {
		if i == 0 {
			s.startBlock("Findings")
		}
		addFinding(s, doc.Tag(i, f), f)
	}
	if d.Headline.Len() > 0 {
		s.startBlock("Key figures")
		b.addGrid(s, newGrid(d.Headline, true, b.zone))
	}
	if len(d.Notes) > 0 {
		s.startBlock("Notes")
	}
	for _, note := range d.Notes {
		s.addText(plainRole, "• "+note)
	}
}

func addFinding(s *sheet, tag string, f finding.Finding) {
	severity := infoRole
	switch f.Severity {
	case finding.Problem:
		severity = problemRole
	case finding.Warning:
		severity = warningRole
	case finding.Info:
	}
	s.add(textCell(severity, strings.ToUpper(tag)), spanningCell(findingRole, f.Headline))
	if f.Detail != "" {
		s.add(cell{}, spanningCell(plainRole, f.Detail))
	}
}

func (b *book) addSection(s *sheet, section doc.Section) {
	if len(section.Blocks) == 1 {
		// A bare table, such as the result of a query, needs no sheet to introduce it.
		if only, ok := section.Blocks[0].(doc.Grid); ok && only.Title == "" && only.Caption == "" {
			b.fillDataSheet(s, newGrid(only.Table, only.Transposed, b.zone))
			return
		}
	}
	s.addText(titleRole, section.Title)
	for _, block := range section.Blocks {
		switch block := block.(type) {
		case doc.Grid:
			b.addGridBlock(s, block)
		case doc.Chart:
			addChartBlock(s, block.Placeable(), b.zone)
		case doc.Omission:
			s.startBlock(block.Title)
			s.addText(noteRole, "Not shown: "+block.Reason+".")
		}
	}
}

func (b *book) addGridBlock(s *sheet, block doc.Grid) {
	s.startBlock(block.Title)
	s.addText(noteRole, block.Caption)
	g := newGrid(block.Table, block.Transposed, b.zone)
	if g.isCompact() {
		b.addGrid(s, g)
		return
	}
	own := b.newSheet(cmp.Or(block.Title, s.name))
	b.fillDataSheet(own, g)
	pointer := spanningCell(linkRole, fmt.Sprintf("See the sheet “%s” (%s).", own.name, unit.Plural(float64(g.table.Len()), "row")))
	pointer.link = own
	s.add(pointer)
}

func (b *book) fillDataSheet(s *sheet, g grid) {
	s.isData = true
	header := b.addGrid(s, g)
	if g.hasHeader() {
		s.headerRow = header.row
	}
}

// addGrid adds g and the notes that it needs, and returns its first cell.
func (b *book) addGrid(s *sheet, g grid) place {
	gaps := doc.Gaps(g.table)
	const otherNotes = 3 // on cut rows, on inputs, on an empty table
	lines := g.lines()
	if room := max(b.maxRows-len(s.rows)-len(gaps)-otherNotes, 1); lines > room {
		lines = room
		s.addText(warningRole, fmt.Sprintf("Only the first %s of %s fit on a sheet. The JSON output has them all.",
			unit.Count.Format(float64(lines-1)), unit.Plural(float64(g.lines()-1), "row")))
	}
	corner := place{sheet: s, column: 1, row: len(s.rows) + 1}
	hasInputs, hasFormulas := false, slices.ContainsFunc(g.table.Columns, func(c *table.Column) bool { return c.Formulas != nil })
	for line := range lines {
		s.rows = append(s.rows, func() []cell { return g.line(line) })
		if hasFormulas {
			hasInputs = b.settle(g.line(line), corner.offset(0, line)) || hasInputs
		}
	}
	if g.table.Len() == 0 {
		s.addText(noteRole, "No rows.")
	}
	if hasInputs {
		s.addText(legendRole, "Yellow cells are inputs: change one and the formulas follow. "+
			"A figure that needs the logs again then reads “"+formula.Stale+"”.")
	}
	for _, gap := range gaps {
		s.addText(noteRole, gap)
	}
	return corner
}

// settle gives a home to each expression that is shown for the first time in the
// cells from start on, and reports whether an input is among them.
func (b *book) settle(cells []cell, start place) (hasInputs bool) {
	for i, c := range cells {
		if _, settled := b.homes[c.expr]; c.expr != nil && !settled {
			b.homes[c.expr], start.sheet.residents = start.offset(i, 0), append(start.sheet.residents, c.expr)
			hasInputs = hasInputs || c.expr.IsInput()
		}
	}
	return hasInputs
}
