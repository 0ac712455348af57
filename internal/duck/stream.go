package duck

/*
void duckHandOver(void *info, void *input, void *output);
*/
import "C"

import (
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// visitors holds the function that each streaming database is passing its rows to.
var visitors sync.Map // of unsafe.Pointer to func(Chunk)

// Stream runs a query and passes its rows to visit as they are computed, so that
// they are never all in memory. Chunks come in no order, and several at once:
// visit runs on DuckDB's threads, and must not use db.
func (db *DB) Stream(ctx context.Context, query string, visit func(Chunk)) error {
	visitors.Store(db.database.Ptr, visit)
	defer visitors.Delete(db.database.Ptr)
	return db.Exec(ctx, "SELECT count(hand_over(UNPACK(COLUMNS(*)))) FROM ("+query+")")
}

// defineHandOver makes the SQL function through which Stream gets its rows.
// DuckDB's own streaming results are computed on one thread, and copied twice.
func (db *DB) defineHandOver() error {
	function := mapping.CreateScalarFunction()
	defer mapping.DestroyScalarFunction(&function)
	anything, boolean := mapping.CreateLogicalType(mapping.TypeAny), mapping.CreateLogicalType(mapping.TypeBoolean)
	defer mapping.DestroyLogicalType(&anything)
	defer mapping.DestroyLogicalType(&boolean)

	mapping.ScalarFunctionSetName(function, "hand_over")
	mapping.ScalarFunctionSetVarargs(function, anything)
	mapping.ScalarFunctionSetReturnType(function, boolean)
	mapping.ScalarFunctionSetSpecialHandling(function) // rows with NULLs are wanted too
	mapping.ScalarFunctionSetVolatile(function)        // and so are rows that repeat
	mapping.ScalarFunctionSetExtraInfo(function, db.database.Ptr, nil)
	mapping.ScalarFunctionSetFunction(function, C.duckHandOver)
	if mapping.RegisterScalarFunction(db.conn, function) == mapping.StateError {
		return errors.New("define a function in DuckDB")
	}
	return nil
}

//export duckHandOver
func duckHandOver(info, input, _ unsafe.Pointer) {
	call, data := mapping.FunctionInfo{Ptr: info}, mapping.DataChunk{Ptr: input}
	visit, streaming := visitors.Load(mapping.ScalarFunctionGetExtraInfo(call))
	if !streaming {
		mapping.ScalarFunctionSetError(call, "hand_over is for hindcast's own use")
		return
	}
	visit.(func(Chunk))(Chunk{data: data, rows: int(mapping.DataChunkGetSize(data))})
}
