package format

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
)

// A Table is rows and columns whose header has been recognised.
type Table struct {
	layout  delimited.Layout
	format  *Format
	mapping *mapping
	columns []*jsonscan.Selector // nil for those that the format does not read
	nested  []bool               // by column
	guarded bool                 // its text has been through delimited.Guard
}

// NewTable returns nil if no format has the layout's columns.
func NewTable(file *File, layout delimited.Layout) (*Table, error) {
	f, err := file.detectColumns(layout.Keys)
	if f == nil || f.read != nil {
		return nil, err
	}
	t := &Table{layout: layout, format: f, mapping: f.forTable().within(layout.Keys), nested: make([]bool, len(layout.Keys))}
	t.guarded = f.Name == exportName && layout.Separator != 0
	for i, key := range layout.Keys {
		column := f.forTable().selector.Child(key)
		if column != nil && slices.Contains(layout.Keys[:i], key) {
			return nil, fmt.Errorf("two columns are named %s; remove one", key)
		}
		t.columns = append(t.columns, column)
	}
	return t, nil
}

// Reads reports whether the format has a use for a column.
func (t *Table) Reads(column int) bool { return t.columns[column] != nil }

// HoldsJSON declares that a column's cells are objects or lists, so that none is taken for a name.
func (t *Table) HoldsJSON(column int) { t.nested[column] = true }

// ReadTable adds the rows of text, which starts on the given line, to out.
func (p *Parser) ReadTable(file *File, t *Table, text string, line int64, out *Batch) {
	p.isUTF8 = utf8.ValidString(text)
	p.ReadRows(file, t, t.layout.Rows(text, int(line)), out)
	p.isUTF8 = false
}

// ReadRows is ReadTable for rows that are in cells already.
func (p *Parser) ReadRows(file *File, t *Table, rows iter.Seq[delimited.Row], out *Batch) {
	p.begin(file, t.layout.Decimal, out)
	out.saw(t.format)
	t.format.noteUnread(func(key string) bool { return slices.Contains(t.layout.Keys, delimited.Key(key)) }, out)
	for row := range rows {
		switch {
		case row.Aside:
			out.Skipped++
		case row.Err != nil && row.Last && row.Line > t.layout.Line+1:
			out.Skipped++
			out.note(noteTorn)
		case row.Err != nil:
			out.reject(int64(row.Line), row.Err)
		default:
			p.row.reset(t.mapping)
			for i, column := range t.columns {
				switch cell := row.Cells[i]; {
				case column == nil:
				case t.nested[i] && cell != "":
					p.scanner.Reset(cell)
					column.Read(&p.scanner, p.row.values)
				case t.guarded:
					column.Offer(jsonscan.StringValue(delimited.Unguard(cell)), p.row.values)
				default:
					column.Offer(jsonscan.StringValue(cell), p.row.values)
				}
			}
			p.addRow(t.format, int64(row.Line), func() string { return strings.Join(row.Cells, "\x00") })
		}
	}
}

// SafeNames returns copies of the cells of a header that are safe to show.
func SafeNames(header []string) []string {
	var names []string
	for _, name := range header {
		if plainName.MatchString(name) {
			names = append(names, strings.Clone(name))
		}
	}
	return names
}
