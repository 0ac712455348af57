package duck

import "errors"

// An Appender adds values of type T to a table, as rows.
//
// It gathers a whole row group, which DuckDB then compresses and writes just
// once, and does so in the background while the next is gathered. The DB may be
// used meanwhile: its statements take turns.
type Appender[T any] struct {
	table       *target
	fill        func(Chunk, []T)
	open, spare *rowGroup
	written     chan error // receives once spare is in the table; nil if nothing is on its way
}

// NewAppender returns an appender that calls fill to write every column of a
// chunk. The rows are in the table once Close has returned.
func NewAppender[T any](db *DB, table string, fill func(Chunk, []T)) (*Appender[T], error) {
	t, err := describeTable(db, table)
	if err != nil {
		return nil, err
	}
	return &Appender[T]{table: t, fill: fill, open: new(rowGroup), spare: new(rowGroup)}, nil
}

// Append adds rows, and keeps none of their memory. Its error may be about earlier ones.
func (a *Appender[T]) Append(rows []T) error {
	for len(rows) > 0 {
		chunk := a.open.extend(a.table.types, len(rows))
		a.fill(chunk, rows[:chunk.rows])
		if rows = rows[chunk.rows:]; a.open.rows < RowGroupSize {
			continue
		}
		if err := a.wait(); err != nil {
			a.open.rows = 0
			return err
		}
		full, written := a.open, make(chan error, 1)
		a.open, a.spare, a.written = a.spare, full, written
		go func() { written <- full.moveTo(a.table) }()
	}
	return nil
}

func (a *Appender[T]) wait() (err error) {
	if a.written != nil {
		err, a.written = <-a.written, nil
	}
	return err
}

// Close writes the rows that are still buffered and releases the appender.
func (a *Appender[T]) Close() error {
	defer a.table.release()
	defer a.open.release()
	defer a.spare.release()
	if err := a.wait(); err != nil {
		return err
	}
	return a.open.moveTo(a.table)
}

// Insert adds rows to a table in one go.
func Insert[T any](db *DB, table string, rows []T, fill func(Chunk, []T)) error {
	appender, err := NewAppender(db, table, fill)
	if err != nil {
		return err
	}
	return errors.Join(appender.Append(rows), appender.Close())
}

// Fill writes one column of a chunk from the rows that it is being filled with.
func Fill[V Fixed, T any](c Chunk, column int, rows []T, value func(*T) V) {
	values := Write[V](c, column).Values
	for i := range rows {
		values[i] = value(&rows[i])
	}
}
