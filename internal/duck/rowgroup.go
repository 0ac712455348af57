package duck

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// The numbers of rows in which DuckDB works, and in which it stores a table.
const (
	ChunkSize    = 2048
	RowGroupSize = 60 * ChunkSize
)

// A target is a table that rows are added to.
type target struct {
	db    *DB
	name  string
	types []mapping.LogicalType
}

func describeTable(db *DB, name string) (*target, error) {
	db.turn.Lock()
	defer db.turn.Unlock()
	var appender mapping.Appender
	defer mapping.AppenderDestroy(&appender)
	if mapping.AppenderCreateExt(db.conn, "", "", name, &appender) == mapping.StateError {
		return nil, errors.New(mapping.AppenderError(appender))
	}
	t := &target{db: db, name: name}
	for i := range mapping.AppenderColumnCount(appender) {
		t.types = append(t.types, mapping.AppenderColumnType(appender, i))
	}
	return t, nil
}

func (t *target) release() {
	for i := range t.types {
		mapping.DestroyLogicalType(&t.types[i])
	}
}

// A rowGroup is rows on their way to a table. Its chunks are reused.
type rowGroup struct {
	chunks []stagedChunk
	rows   int
}

// A stagedChunk remembers where its columns are, since it may be filled a few
// rows at a time and asking DuckDB costs more than writing those.
type stagedChunk struct {
	data    mapping.DataChunk
	columns []stagedColumn
}

type stagedColumn struct {
	vector mapping.Vector
	kind   mapping.Type
	values unsafe.Pointer
	valid  *[ChunkSize / 64]uint64
	width  int // of a value in bytes, once Write has been called; 0 for text
}

// extend adds up to n rows, as many as fit in one chunk, and returns them to be filled.
func (g *rowGroup) extend(types []mapping.LogicalType, n int) Chunk {
	index, from := g.rows/ChunkSize, g.rows%ChunkSize
	if index == len(g.chunks) {
		g.chunks = append(g.chunks, stagedChunk{mapping.CreateDataChunk(types), make([]stagedColumn, len(types))})
	}
	chunk := g.chunks[index]
	if from == 0 {
		mapping.DataChunkReset(chunk.data)
		for i := range chunk.columns {
			vector := mapping.DataChunkGetVector(chunk.data, mapping.IdxT(i))
			mapping.VectorEnsureValidityWritable(vector)
			chunk.columns[i] = stagedColumn{
				vector: vector, kind: mapping.GetTypeId(types[i]),
				values: mapping.VectorGetData(vector), valid: (*[ChunkSize / 64]uint64)(mapping.VectorGetValidity(vector)),
			}
		}
	}
	n = min(n, ChunkSize-from)
	g.rows += n
	return Chunk{data: chunk.data, rows: n, staged: chunk.columns, from: from}
}

// filled yields the chunks that are in use, each with its number of rows.
func (g *rowGroup) filled(yield func(stagedChunk, int) bool) {
	for from := 0; from < g.rows && yield(g.chunks[from/ChunkSize], min(g.rows-from, ChunkSize)); {
		from += ChunkSize
	}
}

// moveTo inserts the rows and empties the group. Columns that hold nothing are
// given as constants, which DuckDB neither copies nor hashes row by row. In a
// table that has room for all that any log can say, about half are such.
func (g *rowGroup) moveTo(t *target) error {
	if g.rows == 0 {
		return nil
	}
	defer func() { g.rows = 0 }()
	var (
		selected []string
		sent     []int
		types    []mapping.LogicalType
	)
	for i := range t.types {
		expression, constant := g.constant(i)
		if !constant || i == 0 { // one must be sent, to count the rows
			sent, types = append(sent, i), append(types, t.types[i])
			expression = fmt.Sprint("#", len(sent))
		}
		selected = append(selected, expression)
	}
	query := fmt.Sprintf("INSERT INTO %s SELECT %s FROM appended_data", t.name, strings.Join(selected, ", "))
	t.db.turn.Lock()
	defer t.db.turn.Unlock()
	var appender mapping.Appender
	defer mapping.AppenderDestroy(&appender)
	state := mapping.AppenderCreateQuery(t.db.conn, query, types, "", nil, &appender)
	narrow := mapping.CreateDataChunk(types)
	defer mapping.DestroyDataChunk(&narrow)
	for chunk, rows := range g.filled {
		for i, column := range sent {
			mapping.VectorReferenceVector(mapping.DataChunkGetVector(narrow, mapping.IdxT(i)), chunk.columns[column].vector)
		}
		if mapping.DataChunkSetSize(narrow, mapping.IdxT(rows)); state != mapping.StateError {
			state = mapping.AppendDataChunk(appender, narrow)
		}
	}
	if state == mapping.StateError || mapping.AppenderClose(appender) == mapping.StateError {
		return errors.New(mapping.AppenderError(appender))
	}
	return nil
}

// constant returns SQL for a column's value, if that is NULL or 0 throughout.
func (g *rowGroup) constant(column int) (sql string, ok bool) {
	null, zero := true, true
	for chunk, rows := range g.filled {
		c := chunk.columns[column]
		null, zero = null && c.isAllNull(rows), zero && c.isAllZero(rows)
	}
	if null {
		return "NULL", true
	}
	return "0", zero
}

func (c stagedColumn) isAllNull(rows int) bool {
	whole := c.valid[:rows/64]
	return !slices.ContainsFunc(whole, func(word uint64) bool { return word != 0 }) &&
		(rows%64 == 0 || c.valid[len(whole)]<<(64-rows%64) == 0)
}

func (c stagedColumn) isAllZero(rows int) bool {
	values := unsafe.Slice((*byte)(c.values), rows*c.width)
	return c.width > 0 && values[0] == 0 && bytes.Equal(values[1:], values[:len(values)-1]) &&
		!slices.ContainsFunc(c.valid[:], func(word uint64) bool { return ^word != 0 })
}

func (g *rowGroup) release() {
	for i := range g.chunks {
		mapping.DestroyDataChunk(&g.chunks[i].data)
	}
}
