package workbook

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"

	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/internal/plaintext"
	"github.com/hindcast/hindcast/internal/unit"
)

// A sheet is rows of cells, and the charts that float over its empty rows.
type sheet struct {
	name      string
	rows      []row
	blocks    []int // the index of each row that starts something to keep on one page
	figures   []figure
	residents []*formula.Expr // those whose home is on it
	isData    bool            // it holds one grid, whose first column stays in view
	headerRow int             // the row that stays in view and repeats on every page, or 0
}

// A row makes its cells on demand, so that a long table is not held twice.
type row func() []cell

// A cell is what one cell shows. The zero cell is empty.
type cell struct {
	value any // a string, a float64, or nil if unknown
	expr  *formula.Expr
	style style
	width int  // of the value as it is shown, in characters
	spans bool // it reaches to the sheet's right edge, and so ends its row
	unit  unit.Unit
	link  *sheet // where a click leads, or nil
}

func textCell(r role, text string) cell {
	text = cellText(text)
	return cell{value: text, style: style{role: r}, width: runewidth.StringWidth(text)}
}

func spanningCell(r role, text string) cell {
	c := textCell(r, text)
	c.spans = true
	return c
}

// cellText makes any text fit to be stored in a cell, and marks where it is cut.
func cellText(text string) string {
	return runewidth.Truncate(plaintext.Clean(text), excelize.TotalCellChars, "…")
}

func (s *sheet) add(cells ...cell) {
	s.rows = append(s.rows, func() []cell { return cells })
}

// addText adds text, if there is any, across the sheet.
func (s *sheet) addText(r role, text string) {
	if text != "" {
		s.add(spanningCell(r, text))
	}
}

// startBlock adds an empty row, after which a page may break, and a heading.
func (s *sheet) startBlock(heading string) {
	if len(s.rows) > 0 {
		s.add()
	}
	s.blocks = append(s.blocks, len(s.rows))
	s.addText(headingRole, heading)
}

// qualify spells a reference to cells of s so that it holds on any sheet.
func (s *sheet) qualify(reference string) string { return "'" + s.name + "'!" + reference }

// sheetName returns a name close to title that Excel allows and that is not taken.
func sheetName(title string, taken func(string) bool) string {
	stem := []rune(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:\/?*[]'"!`, r) || utf16.RuneLen(r) != 1 {
			return ' '
		}
		return r
	}, plaintext.Clean(title)))
	suffix := ""
	for n := 2; ; n++ {
		words := strings.Fields(string(stem[:min(len(stem), excelize.MaxSheetNameLength-len(suffix))]))
		name := cmp.Or(strings.Join(words, " "), "Data") + suffix
		if !taken(name) && !strings.EqualFold(name, "History") { // which Excel keeps for itself
			return name
		}
		suffix = fmt.Sprintf(" %d", n)
	}
}

// A place is the position of a cell, counted from 1.
type place struct {
	sheet       *sheet
	column, row int
}

func (p place) offset(columns, rows int) place {
	return place{p.sheet, p.column + columns, p.row + rows}
}

// name spells the place as in B7.
func (p place) name() string { return p.spell(false) }

// fixed spells the place as in $B$7.
func (p place) fixed() string { return p.spell(true) }

func (p place) spell(absolute bool) string {
	// A place beyond the sheet spells as "", which excelize refuses wherever it is used.
	name, _ := excelize.CoordinatesToCellName(p.column, p.row, absolute)
	return name
}
