package table

import "github.com/hindcast/hindcast/internal/unit"

// Fold returns t if it has at most n rows. Otherwise it returns a copy of n rows,
// whose last stands for all the rest. That row has the sum of each column that
// adds accepts, and is unknown in the others.
func (t *Table) Fold(n int, adds func(Field) bool) *Table {
	if t.Len() <= n {
		return t
	}
	kept := n - 1
	folded := t.Head(kept)
	folded.Folded = t.Len() - kept + max(t.Folded-1, 0)
	for i, column := range t.Columns {
		switch {
		case column.Unit == unit.Text:
			folded.Columns[i].add("")
		case adds(column.Field) && len(column.Formulas) <= kept: // a plain sum would not follow formulas
			folded.Columns[i].add(SumOfKnown(column.Numbers[kept:]))
		default:
			folded.Columns[i].add(unit.Unknown())
		}
	}
	return folded
}

// AppendOthers adds a last row that stands for n. The values are those of the last columns, and the rest are unknown.
func (t *Table) AppendOthers(n int, values ...any) {
	var row []any
	for _, column := range t.Columns[:len(t.Columns)-len(values)] {
		if column.Unit == unit.Text {
			row = append(row, "")
		} else {
			row = append(row, unit.Unknown())
		}
	}
	t.Append(append(row, values...)...)
	t.Folded = n
}

// SumOfKnown adds up the known values. It is unknown where it would be zero only for want of values.
func SumOfKnown(values []float64) float64 {
	sum, complete := 0.0, true
	for _, value := range values {
		sum, complete = sum+unit.OrZero(value), complete && unit.Known(value)
	}
	if complete {
		return sum
	}
	return unit.UnlessZero(sum)
}
