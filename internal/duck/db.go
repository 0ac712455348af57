// Package duck runs SQL on an embedded DuckDB and moves data in and out a
// column at a time.
//
// It uses the driver's mapping package, because database/sql boxes every value
// and is about eight times slower over millions of rows.
package duck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// A DB is a database with its one connection. It runs one statement at a time.
type DB struct {
	database mapping.Database
	conn     mapping.Connection
	turn     sync.Mutex // held while conn is in use, since an Appender writes in the background
}

// Open opens the database at path, or one in memory if path is empty.
// Extensions are never fetched or loaded, whatever the settings.
func Open(path string, settings map[string]string) (*DB, error) {
	var config mapping.Config
	if mapping.CreateConfig(&config) == mapping.StateError {
		return nil, errors.New("configure DuckDB")
	}
	defer mapping.DestroyConfig(&config)
	all := map[string]string{}
	maps.Copy(all, settings)
	all["autoinstall_known_extensions"], all["autoload_known_extensions"] = "false", "false"
	for name, value := range all {
		if mapping.SetConfig(config, name, value) == mapping.StateError {
			return nil, fmt.Errorf("set DuckDB's %s to %s", name, value)
		}
	}
	db := &DB{}
	var message string
	if mapping.OpenExt(path, &db.database, config, &message) == mapping.StateError {
		db.Close()
		return nil, errors.New(message)
	}
	if mapping.Connect(db.database, &db.conn) == mapping.StateError {
		db.Close()
		return nil, errors.New("connect to DuckDB")
	}
	if err := db.defineHandOver(); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close rolls back an open transaction and releases the database.
func (db *DB) Close() {
	mapping.Disconnect(&db.conn)
	mapping.Close(&db.database)
}

// Exec runs statements in turn, and stops at the first that fails.
func (db *DB) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := db.Scan(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// Scan runs a query and passes its result to visit, a chunk at a time. The
// whole result is held in memory meanwhile, so visit may use db.
func (db *DB) Scan(ctx context.Context, query string, visit func(Chunk) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if strings.Contains(query, "\x00") {
		return errors.New("a statement has a NUL byte") // DuckDB would run the part before it
	}
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	stop := db.interruptOn(ctx)
	db.turn.Lock()
	state := mapping.Query(db.conn, query, &result)
	db.turn.Unlock()
	if stop(); ctx.Err() != nil {
		return ctx.Err()
	}
	if state == mapping.StateError {
		return errors.New(mapping.ResultError(&result))
	}
	for visit != nil {
		data := mapping.FetchChunk(result)
		if data.Ptr == nil {
			break
		}
		err := visit(Chunk{data: data, rows: int(mapping.DataChunkGetSize(data))})
		mapping.DestroyDataChunk(&data)
		if err != nil {
			return err
		}
	}
	return nil
}

// interruptOn interrupts the connection once ctx is done, until stop is called.
// Once is not enough: DuckDB forgets an interrupt when a statement begins.
func (db *DB) interruptOn(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		for {
			mapping.Interrupt(db.conn)
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return func() {
		if !cancel() {
			stopped <- struct{}{} // the connection must outlive the calls to Interrupt
		}
	}
}

// Integers runs a query whose columns are all BIGINT, and returns its values
// row by row. NULL is read as 0.
func (db *DB) Integers(ctx context.Context, query string) ([]int64, error) {
	var integers []int64
	err := db.Scan(ctx, query, func(chunk Chunk) error {
		vectors := make([]Vector[int64], chunk.Width())
		for column := range vectors {
			vectors[column] = Read[int64](chunk, column)
		}
		for row := range chunk.Len() {
			for _, vector := range vectors {
				n, _ := vector.At(row)
				integers = append(integers, n)
			}
		}
		return nil
	})
	return integers, err
}

// Clean returns text as it is stored. NUL, which would end it, and invalid
// UTF-8, which would make it NULL, are replaced.
func Clean(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}

// Quote returns Clean(text) as an SQL string.
func Quote(text string) string { return "'" + strings.ReplaceAll(Clean(text), "'", "''") + "'" }
