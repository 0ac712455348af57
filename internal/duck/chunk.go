package duck

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// A Chunk is a few thousand rows, stored by column in DuckDB's memory. It and
// its vectors are valid only inside the call that was given it.
type Chunk struct {
	data mapping.DataChunk
	rows int

	// A chunk that is being filled may be part of one of DuckDB's.
	staged []stagedColumn
	from   int
}

// Len is the number of rows.
func (c Chunk) Len() int { return c.rows }

// Width is the number of columns.
func (c Chunk) Width() int { return int(mapping.DataChunkGetColumnCount(c.data)) }

// Wide is a UHUGEINT: its low half, then its high half.
type Wide = [2]uint64

// Fixed is a Go type that is laid out as one of DuckDB's.
type Fixed interface {
	bool | uint8 | int32 | uint32 | int64 | uint64 | float64 | Wide
}

// TypeOf returns the SQL type that T stands for.
func TypeOf[T Fixed]() string {
	name, _ := describe[T]()
	return name
}

func describe[T Fixed]() (string, mapping.Type) {
	switch any(*new(T)).(type) {
	case bool:
		return "BOOLEAN", mapping.TypeBoolean
	case uint8:
		return "UTINYINT", mapping.TypeUTinyInt
	case int32:
		return "INTEGER", mapping.TypeInteger
	case uint32:
		return "UINTEGER", mapping.TypeUInteger
	case int64:
		return "BIGINT", mapping.TypeBigInt
	case uint64:
		return "UBIGINT", mapping.TypeUBigInt
	case float64:
		return "DOUBLE", mapping.TypeDouble
	default:
		return "UHUGEINT", mapping.TypeUHugeInt
	}
}

// A Vector is one column of a chunk.
type Vector[T any] struct {
	Values []T      // undefined where NULL
	valid  []uint64 // a bit for each row; nil if none is NULL
}

// At returns the value in a row, or the zero value and false for NULL.
func (v Vector[T]) At(row int) (value T, ok bool) {
	if v.valid != nil && v.valid[row/64]&(1<<(row%64)) == 0 {
		return value, false
	}
	return v.Values[row], true
}

// Read returns a column whose SQL type is TypeOf[T]. Any other is a bug, and panics.
func Read[T Fixed](c Chunk, column int) Vector[T] {
	_, want := describe[T]()
	return view[T](c.vector(column, want), c.rows)
}

// A Blank is one column of a chunk that is being filled. No row is NULL at first.
type Blank[T any] struct {
	Values []T
	valid  *[ChunkSize / 64]uint64
	from   uint
}

// SetNull makes a row NULL.
func (b Blank[T]) SetNull(row int) {
	at := (b.from + uint(row)) % ChunkSize
	b.valid[at/64] &^= 1 << (at % 64)
}

// Write is Read for a chunk that is being filled.
func Write[T Fixed](c Chunk, column int) Blank[T] {
	_, want := describe[T]()
	staged := &c.staged[column]
	checkType(column, staged.kind, want)
	staged.width = int(unsafe.Sizeof(*new(T)))
	return Blank[T]{unsafe.Slice((*T)(staged.values), c.from+c.rows)[c.from:], staged.valid, uint(c.from)}
}

// A varchar is DuckDB's string: its length, then its bytes if they fit, or else four of them and a pointer to all.
type varchar struct {
	length uint32
	start  [4]byte
	rest   uintptr
}

func (s *varchar) bytes() []byte {
	const mostInline = 12
	if s.length <= mostInline {
		return unsafe.Slice(&s.start[0], s.length)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.rest)), s.length)
}

// ReadTexts returns a copy of a VARCHAR column, with "" for NULL. The texts share one allocation.
func ReadTexts(c Chunk, column int) []string {
	vector, size := view[varchar](c.vector(column, mapping.TypeVarchar), c.rows), 0
	for row := range c.rows {
		text, _ := vector.At(row)
		size += int(text.length)
	}
	var all strings.Builder
	all.Grow(size)
	texts := make([]string, c.rows)
	for row := range texts {
		if _, ok := vector.At(row); ok {
			from := all.Len()
			all.Write(vector.Values[row].bytes())
			texts[row] = all.String()[from:]
		}
	}
	return texts
}

// WriteTexts fills a VARCHAR column with each row's text, made Clean.
func WriteTexts(c Chunk, column int, text func(row int) string) {
	vector := c.vector(column, mapping.TypeVarchar)
	for row := range c.rows {
		mapping.VectorAssignStringElement(vector, mapping.IdxT(c.from+row), Clean(text(row)))
	}
}

func (c Chunk) vector(column int, want mapping.Type) mapping.Vector {
	vector := mapping.DataChunkGetVector(c.data, mapping.IdxT(column))
	logical := mapping.VectorGetColumnType(vector)
	defer mapping.DestroyLogicalType(&logical)
	checkType(column, mapping.GetTypeId(logical), want)
	return vector
}

// checkType is all that keeps the views of DuckDB's memory safe.
func checkType(column int, got, want mapping.Type) {
	if got != want {
		panic(fmt.Sprintf("duck: column %d has type %d, not %d", column, got, want))
	}
}

func view[T any](vector mapping.Vector, rows int) Vector[T] {
	v := Vector[T]{Values: unsafe.Slice((*T)(mapping.VectorGetData(vector)), rows)}
	if mask := mapping.VectorGetValidity(vector); mask != nil {
		v.valid = unsafe.Slice((*uint64)(mask), (rows+63)/64)
	}
	return v
}
