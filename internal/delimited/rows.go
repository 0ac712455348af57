package delimited

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Row is one line of a table, or several if a quoted cell spans them.
type Row struct {
	Line  int
	Cells []string // trimmed, one for each key; reused for the next row; nil if Aside or Err is set
	Aside bool     // not data: a comment, a total, a footer or the header again
	Err   error
	Last  bool // it may be half written: no line end follows, and it has no cells to spare
}

// Rows yields the rows of text, which starts on the given line. Empty rows are
// passed over. A stray quote spoils only the line that it is on.
func (l Layout) Rows(text string, line int) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var cells []string
		for text, line := text, line; text != ""; {
			var (
				row  Row
				rest string
				err  error
			)
			cells, rest, err = split(cells[:0], text, byte(l.Separator))
			whole := text[:len(text)-len(rest)]
			ended, filled := strings.HasSuffix(whole, "\n"), err == nil && trim(cells)
			if filled {
				row = l.classify(cells)
			} else {
				row.Err = err
			}
			row.Line, row.Last = line, !ended && len(cells) <= len(l.Keys)
			if (filled || err != nil) && !yield(row) {
				return
			}
			text, line = rest, line+strings.Count(whole, "\n")
		}
	}
}

// Row makes a row of a spreadsheet's cells, and reports whether any is filled.
// Cells beside the table are ignored, since there they cannot have shifted.
func (l Layout) Row(cells []string, line int) (Row, bool) {
	fitted := make([]string, len(l.Keys))
	if copy(fitted, cells); !trim(fitted) {
		return Row{}, false
	}
	row := l.classify(fitted)
	row.Line = line
	return row, true
}

// trim trims each cell, and reports whether anything is left.
func trim(cells []string) (filled bool) {
	for i, cell := range cells {
		cells[i] = Trim(cell)
		filled = filled || cells[i] != ""
	}
	return filled
}

// Trim is strings.TrimSpace, but quicker where there is nothing to trim.
func Trim(text string) string {
	if text == "" || int8(text[0]) > ' ' && int8(text[len(text)-1]) > ' ' { // which is also ASCII
		return text
	}
	return strings.TrimSpace(text)
}

func (l Layout) classify(cells []string) Row {
	filled := func(cell string) bool { return cell != "" }
	at := slices.IndexFunc(cells, filled)
	if first := cells[at]; first[0] < '0' || first[0] > '9' {
		alone := !slices.ContainsFunc(cells[at+1:], filled)
		if alone || strings.HasPrefix(first, "# ") || isTotal(first) || l.isHeader(cells) {
			return Row{Aside: true}
		}
	}
	if len(cells) < len(l.Keys) || slices.ContainsFunc(cells[len(l.Keys):], filled) {
		return Row{Err: fmt.Errorf("%d cells, but the header has %d", len(cells), len(l.Keys))}
	}
	return Row{Cells: cells[:len(l.Keys)]}
}

func isTotal(cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "subtotal", "sum", "合计", "总计"},
		func(word string) bool { return strings.EqualFold(cell, word) })
}

func (l Layout) isHeader(cells []string) bool {
	return len(cells) >= len(l.Keys) &&
		slices.EqualFunc(cells[:len(l.Keys)], l.Keys, func(cell, key string) bool { return Key(cell) == key })
}

// longestCell is how long a quoted cell can run before its quote is taken for a stray one.
const longestCell = 16 << 20

// Cut returns the length of the longest start of text that is whole rows.
func Cut(text string) int {
	last := strings.LastIndexByte(text, '\n') + 1
	quotes := strings.Count(text[:last], `"`)
	for end := last; end > 0; {
		if quotes%2 == 0 {
			return end
		}
		start := strings.LastIndexByte(text[:end-1], '\n') + 1
		quotes -= strings.Count(text[start:end], `"`)
		end = start
	}
	if len(text) < longestCell {
		return 0
	}
	return last // the first row's quote is a stray one, which Rows will report
}
