// Package table holds results: named columns of numbers or text, each with its
// unit and meaning. Whatever computes figures returns tables, and whatever
// shows figures reads them.
package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/unit"
)

// A Table is columns of equal length.
type Table struct {
	Name    string // for programs, in snake case
	Columns []*Column
	Folded  int // after Fold, how many rows the last stands for; otherwise 0
}

// New returns a table with no rows.
func New(name string, fields ...Field) *Table {
	t := &Table{Name: name}
	for _, field := range fields {
		t.Columns = append(t.Columns, &Column{Field: field})
	}
	return t
}

// Len is the number of rows. A nil table has none.
func (t *Table) Len() int {
	if t == nil || len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Append adds a row of strings, numbers and formulas, one for each column.
func (t *Table) Append(values ...any) {
	if len(values) != len(t.Columns) {
		panic(fmt.Sprintf("table: %d values for the %d columns of %s", len(values), len(t.Columns), t.Name))
	}
	for i, value := range values {
		t.Columns[i].add(value)
	}
}

// Grow makes room for n more rows.
func (t *Table) Grow(n int) {
	for _, column := range t.Columns {
		if column.Unit == unit.Text {
			column.Texts = slices.Grow(column.Texts, n)
		} else {
			column.Numbers = slices.Grow(column.Numbers, n)
		}
	}
}

// Derive adds a column that is computed from each row.
func (t *Table) Derive(field Field, compute func(Row) float64) {
	column := &Column{Field: field, Numbers: make([]float64, t.Len())}
	for row := range t.Rows() {
		column.Numbers[row.Index] = compute(row)
	}
	t.Columns = append(t.Columns, column)
}

// Column returns the column that has field's name. Asking for one that t does
// not have is a bug, and panics.
func (t *Table) Column(field Field) *Column {
	for _, column := range t.Columns {
		if column.Name == field.Name {
			return column
		}
	}
	panic(fmt.Sprintf("table: %s has no column %s", t.Name, field.Name))
}

// Fields describes the columns.
func (t *Table) Fields() []Field {
	fields := make([]Field, len(t.Columns))
	for i, column := range t.Columns {
		fields[i] = column.Field
	}
	return fields
}

// Select returns a view of some columns, described as fields describes them.
func (t *Table) Select(fields ...Field) *Table {
	view := &Table{Name: t.Name}
	for _, field := range fields {
		column := *t.Column(field)
		column.Field = field
		view.Columns = append(view.Columns, &column)
	}
	return view
}

// Named returns a view of t under another name.
func (t *Table) Named(name string) *Table {
	return &Table{Name: name, Columns: slices.Clone(t.Columns)}
}

// Where returns a copy of the rows that keep accepts.
func (t *Table) Where(keep func(Row) bool) *Table {
	var rows []int
	for row := range t.Rows() {
		if keep(row) {
			rows = append(rows, row.Index)
		}
	}
	return t.Pick(rows)
}

// Head returns a copy of the first n rows.
func (t *Table) Head(n int) *Table {
	rows := make([]int, max(0, min(n, t.Len())))
	for i := range rows {
		rows[i] = i
	}
	return t.Pick(rows)
}

// Descending returns a copy in the order of Ranking.
func (t *Table) Descending(field Field) *Table { return t.Pick(t.Ranking(field)) }

// Ranking returns the rows' indexes by field, largest first and unknown last.
// Equal rows keep their order.
func (t *Table) Ranking(field Field) []int {
	type ranked struct {
		value float64
		row   int
	}
	// On a million rows, this is several times as quick as a stable sort of the indexes.
	all := make([]ranked, t.Len())
	for row, value := range t.Column(field).Numbers {
		all[row] = ranked{value, row}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.value, a.value), a.row-b.row) })
	rows := make([]int, len(all))
	for i := range all {
		rows[i] = all[i].row
	}
	return rows
}

// Pick returns a copy of some rows, in the order given.
func (t *Table) Pick(rows []int) *Table {
	picked := New(t.Name, t.Fields()...)
	for i, from := range t.Columns {
		to := picked.Columns[i]
		to.Numbers, to.Texts = gather(from.Numbers, rows), gather(from.Texts, rows)
		to.Formulas = gather(from.Formulas, rows)
	}
	return picked
}

func gather[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	gathered := make([]T, len(rows))
	for i, row := range rows {
		if row < len(values) {
			gathered[i] = values[row]
		}
	}
	return gathered
}
