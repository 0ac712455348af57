package duck

import (
	"context"
	"fmt"
	"strings"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Table runs a query whose columns are the given fields, in order. Instants
// must be microseconds since the Unix epoch.
func (db *DB) Table(ctx context.Context, name, query string, fields ...table.Field) (*table.Table, error) {
	t := table.New(name, fields...)
	err := db.Scan(ctx, fmt.Sprintf("SELECT %s FROM (%s)", casts(fields), query), func(chunk Chunk) error {
		from := t.Len()
		lengthen(t, chunk.Len())
		fill(t, chunk, func(row int) int { return from + row })
		return nil
	})
	return t, err
}

// Numbered is Table for a query that has, after the fields, each row's number from 0 up to rows.
// That lets it fill the table in parallel, without DuckDB holding a second copy.
func (db *DB) Numbered(ctx context.Context, name, query string, rows int, fields ...table.Field) (*table.Table, error) {
	t := table.New(name, fields...)
	lengthen(t, rows)
	err := db.Stream(ctx, fmt.Sprintf("SELECT %s, #%d::BIGINT FROM (%s)", casts(fields), len(fields)+1, query), func(chunk Chunk) {
		places := Read[int64](chunk, len(fields)).Values
		fill(t, chunk, func(row int) int { return int(places[row]) })
	})
	return t, err
}

func casts(fields []table.Field) string {
	casts := make([]string, len(fields))
	for i, field := range fields {
		casts[i] = fmt.Sprintf("#%d::DOUBLE", i+1)
		if field.Unit == unit.Text {
			casts[i] = fmt.Sprintf("#%d::VARCHAR", i+1)
		}
	}
	return strings.Join(casts, ", ")
}

func lengthen(t *table.Table, rows int) {
	for _, column := range t.Columns {
		if column.Unit == unit.Text {
			column.Texts = append(column.Texts, make([]string, rows)...)
		} else {
			column.Numbers = append(column.Numbers, make([]float64, rows)...)
		}
	}
}

// fill copies each row of a chunk to its place in t.
func fill(t *table.Table, chunk Chunk, place func(row int) int) {
	for i, column := range t.Columns {
		if column.Unit == unit.Text {
			for row, text := range ReadTexts(chunk, i) {
				column.Texts[place(row)] = text
			}
			continue
		}
		vector := Read[float64](chunk, i)
		for row := range chunk.Len() {
			value, ok := vector.At(row)
			if !ok || !unit.Known(value) {
				value = unit.Unknown()
			}
			column.Numbers[place(row)] = value
		}
	}
}
