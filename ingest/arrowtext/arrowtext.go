// Package arrowtext spells Arrow's values as a text log would, without loss, so
// that one description of a format reads CSV, JSON, Parquet and Arrow.
package arrowtext

import (
	"bytes"
	"strconv"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/goccy/go-json"
)

// IsNested reports whether Cell gives JSON for values of a type.
func IsNested(t arrow.DataType) bool {
	switch t.(type) {
	case *arrow.StructType, arrow.ListLikeType:
		return true
	}
	return false
}

// A Speller spells many values with few allocations. Its zero value is ready.
type Speller struct {
	text []byte // which is only ever added to
}

// Cell returns one value, or "" for null. It may share the column's memory.
func (s *Speller) Cell(column arrow.Array, row int) string {
	if column.IsNull(row) {
		return ""
	}
	const usual, page = 64, 16 << 10
	if cap(s.text)-len(s.text) < usual {
		s.text = make([]byte, 0, min(2*cap(s.text)+usual, page))
	}
	start := len(s.text)
	switch a := column.(type) {
	case *array.String:
		return a.Value(row)
	case *array.Int64:
		s.text = strconv.AppendInt(s.text, a.Value(row), 10)
	case *array.Int32:
		s.text = strconv.AppendInt(s.text, int64(a.Value(row)), 10)
	case *array.Float64:
		s.text = strconv.AppendFloat(s.text, a.Value(row), 'f', -1, 64)
	case *array.Float32:
		s.text = strconv.AppendFloat(s.text, float64(a.Value(row)), 'f', -1, 32)
	case *array.Timestamp:
		s.text = appendInstant(s.text, a.Value(row), a.DataType().(*arrow.TimestampType))
	case *array.Dictionary:
		return s.Cell(a.Dictionary(), a.GetValueIndex(row))
	default:
		return rareCell(column, row)
	}
	return unsafe.String(&s.text[start], len(s.text)-start)
}

func rareCell(column arrow.Array, row int) string {
	switch a := column.(type) {
	case *array.Null:
		return ""
	case *array.Duration:
		return (time.Duration(a.Value(row)) * a.DataType().(*arrow.DurationType).Unit.Multiplier()).String()
	case interface{ ValueString(int) string }: // bytes, which is how older writers store text
		return a.ValueString(row)
	case *array.Struct, array.ListLike:
		return string(appendJSON(nil, column, row))
	}
	return column.ValueStr(row)
}

// Cell is that of a Speller which is used once.
func Cell(column arrow.Array, row int) string { return new(Speller).Cell(column, row) }

// appendInstant writes a time without a zone as 2006-01-02 15:04:05.999999999.
// It does so by way of RFC 3339, for which package time has a fast path.
func appendInstant(text []byte, value arrow.Timestamp, t *arrow.TimestampType) []byte {
	text = value.ToTime(t.Unit).AppendFormat(text, time.RFC3339Nano)
	if t.TimeZone != "" {
		return text
	}
	text[bytes.LastIndexByte(text, 'T')] = ' '
	return text[:len(text)-len("Z")]
}

// Object returns a row as JSON. It leaves out nulls, which is how a table holds a key that an entry lacked.
func Object(names []string, columns []arrow.Array, row int) string {
	return string(appendObject(nil, len(columns), func(i int) (string, arrow.Array, int) { return names[i], columns[i], row }))
}

func appendObject(text []byte, size int, member func(i int) (key string, values arrow.Array, row int)) []byte {
	text = append(text, '{')
	empty := len(text)
	for i := range size {
		key, values, row := member(i)
		if values.IsNull(row) || values.DataType().ID() == arrow.NULL {
			continue
		}
		if len(text) > empty {
			text = append(text, ',')
		}
		text = appendJSON(append(appendQuoted(text, key), ':'), values, row)
	}
	return append(text, '}')
}

func appendJSON(text []byte, column arrow.Array, row int) []byte {
	id := column.DataType().ID()
	if column.IsNull(row) || id == arrow.NULL {
		return append(text, "null"...)
	}
	switch a := column.(type) {
	case *array.Struct:
		t := a.DataType().(*arrow.StructType)
		return appendObject(text, a.NumField(), func(i int) (string, arrow.Array, int) { return t.Field(i).Name, a.Field(i), row })
	case *array.Map:
		from, until := a.ValueOffsets(row)
		return appendObject(text, int(until-from), func(i int) (string, arrow.Array, int) {
			return Cell(a.Keys(), int(from)+i), a.Items(), int(from) + i
		})
	case array.ListLike:
		from, until := a.ValueOffsets(row)
		text = append(text, '[')
		for i := from; i < until; i++ {
			if i > from {
				text = append(text, ',')
			}
			text = appendJSON(text, a.ListValues(), int(i))
		}
		return append(text, ']')
	}
	cell := Cell(column, row)
	if isBare := id == arrow.BOOL || arrow.IsInteger(id) || arrow.IsFloating(id); isBare && cell != "+Inf" && cell != "-Inf" {
		return append(text, cell...)
	}
	return appendQuoted(text, cell)
}

func appendQuoted(text []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // any string can be marshalled
	return append(text, quoted...)
}
