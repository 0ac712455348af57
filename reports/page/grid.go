package page

import (
	"time"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/reports/doc"
)

type grid struct {
	Title, Caption string
	Transposed     bool
	Header         []cell // nil for a card, which is a list of labelled figures
	Lines          [][]cell
	Gaps           []string
	Terms          []table.Field // the columns that have help
}

type cell struct {
	Text  string
	Help  string
	Class cellClass
}

// A cellClass tells the stylesheet how a cell aligns and whether it may wrap.
type cellClass string

const (
	number cellClass = "number"
	short  cellClass = "short"        // a name or a time, best kept on one line
	long   cellClass = "long"         // a path or a sentence
	words  cellClass = "number words" // text that lines up with figures, but may wrap
)

const longestShort = 24 // characters

func gridOf(g doc.Grid, zone *time.Location) *grid {
	view := &grid{Title: g.Title, Caption: g.Caption, Transposed: g.Transposed}
	if g.Table.Len() == 0 {
		return view
	}
	view.Gaps = doc.Gaps(g.Table)
	help := map[string]string{}
	for _, field := range g.Table.Fields() {
		if field.Help != "" {
			view.Terms = append(view.Terms, field)
			help[field.Label] = field.Help
		}
	}

	layout := g.Layout(zone)
	view.Header = cells(layout.Header, layout.Numeric)
	for line := range layout.Height {
		view.Lines = append(view.Lines, cells(layout.Line(line), layout.Numeric))
	}
	if g.Transposed {
		letWrap(view.Header)
		for i, line := range view.Lines {
			line[0].Help = help[line[0].Text]
			if layout.Wraps[i] {
				letWrap(line)
			}
		}
	} else {
		for i, column := range g.Table.Columns {
			view.Header[i].Help = column.Help
		}
	}
	return view
}

// letWrap keeps long texts in a line of a transposed grid from widening its columns.
func letWrap(line []cell) {
	const longestWord = 12 // characters
	for i, c := range line {
		if c.Class == number && utf8.RuneCountInString(c.Text) > longestWord {
			line[i].Class = words
		}
	}
}

func cells(texts []string, numeric []bool) []cell {
	var line []cell
	for i, text := range texts {
		class := short
		switch {
		case numeric[i]:
			class = number
		case utf8.RuneCountInString(text) > longestShort:
			class = long
		}
		line = append(line, cell{Text: text, Class: class})
	}
	return line
}
