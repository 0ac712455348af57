package ingest

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/hindcast/hindcast/ingest/arrowtext"
	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/delimited"
)

// A columnar is an open Parquet or Arrow file.
type columnar struct {
	schema *arrow.Schema
	// batches yields the rows, with at least the wanted columns, in their order.
	batches func(wanted func(column int) bool) iter.Seq2[arrow.RecordBatch, error]
}

// maxBuffer bounds what a length in a damaged file can make a decoder allocate.
const maxBuffer = 1 << 30

type boundedAllocator struct{ memory.GoAllocator }

func (a *boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > maxBuffer {
		panic(errDamaged) // an Allocator has no other way to refuse
	}
	return a.GoAllocator.Reallocate(size, old)
}

func cutParquet(f *os.File, file *format.File, emit func(work) error) error {
	allocator := new(boundedAllocator)
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true // a page at a time, however large the row groups
	raw, err := parquetfile.NewParquetReader(f, parquetfile.WithReadProps(properties))
	if err != nil {
		return errDamaged
	}
	if stored := raw.MetaData().KeyValueMetadata().FindValue("ARROW:schema"); stored != nil {
		message := base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(strings.TrimRight(*stored, "=")))
		if _, err := checkStreamSchema(message); err != nil {
			return err
		}
	}
	reader, err := pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{BatchSize: pieceRows}, allocator)
	if err != nil {
		return errDamaged
	}
	schema, err := reader.Schema()
	if err != nil {
		return errDamaged
	}
	return columnar{schema, func(wanted func(int) bool) iter.Seq2[arrow.RecordBatch, error] {
		return parquetBatches(reader, wanted)
	}}.cut(file, emit)
}

func parquetBatches(reader *pqarrow.FileReader, wanted func(int) bool) iter.Seq2[arrow.RecordBatch, error] {
	var leaves []int
	for i, field := range reader.Manifest.Fields {
		if wanted(i) {
			leaves = appendLeaves(leaves, field)
		}
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		left := reader.ParquetReader().NumRows()
		if left == 0 {
			return
		}
		records, err := reader.GetRecordReader(context.Background(), leaves, nil)
		if err != nil {
			yield(nil, err)
			return
		}
		for batch, err := range batchesOf(records) {
			if !yield(batch, err) || err != nil {
				return
			}
			left -= batch.NumRows()
		}
		if left != 0 { // the reader takes some damage for the end of the file
			yield(nil, io.ErrUnexpectedEOF)
		}
	}
}

func appendLeaves(leaves []int, field pqarrow.SchemaField) []int {
	if len(field.Children) == 0 {
		return append(leaves, field.ColIndex)
	}
	for _, child := range field.Children {
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

func arrowOptions() []ipc.Option {
	return []ipc.Option{ipc.WithAllocator(new(boundedAllocator)), ipc.WithBodySizeLimit(maxBuffer)}
}

func cutArrowFile(f *os.File, file *format.File, emit func(work) error) error {
	if err := checkFileSchema(f); err != nil {
		return err
	}
	reader, err := ipc.NewFileReader(f, arrowOptions()...)
	if err != nil {
		return errDamaged
	}
	return columnar{reader.Schema(), func(func(int) bool) iter.Seq2[arrow.RecordBatch, error] {
		return func(yield func(arrow.RecordBatch, error) bool) {
			for i := range reader.NumRecords() {
				if !yield(reader.RecordBatchAt(i)) {
					return
				}
			}
		}
	}}.cut(file, emit)
}

func cutArrowStream(r io.Reader, file *format.File, emit func(work) error) error {
	r, err := checkStreamSchema(r)
	if err != nil {
		return err
	}
	reader, err := ipc.NewReader(r, arrowOptions()...)
	if err != nil {
		return errDamaged
	}
	return columnar{reader.Schema(), func(func(int) bool) iter.Seq2[arrow.RecordBatch, error] {
		return batchesOf(reader)
	}}.cut(file, emit)
}

// batchesOf yields batches that stay valid. They are left to the garbage collector.
func batchesOf(reader array.RecordReader) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for reader.Next() {
			batch := reader.RecordBatch()
			if batch.Retain(); !yield(batch, nil) {
				return
			}
		}
		if err := reader.Err(); err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

// cut reads the file as a table if a format has its columns. If none has, its
// rows may still be entries that are told by a nested key or by a value.
func (c columnar) cut(file *format.File, emit func(work) error) error {
	var header, keys []string
	for _, field := range c.schema.Fields() {
		header, keys = append(header, field.Name), append(keys, delimited.Key(field.Name))
	}
	table, err := format.NewTable(file, delimited.Layout{Keys: keys, Decimal: delimited.Point})
	if err != nil {
		return err
	}
	wanted := func(int) bool { return true }
	if table != nil {
		wanted = table.Reads
		for i, field := range c.schema.Fields() {
			if arrowtext.IsNested(field.Type) {
				table.HoldsJSON(i)
			}
		}
	}
	var before int64
	for batch, err := range c.batches(wanted) {
		if err != nil {
			return errDamaged
		}
		columns, rows := c.place(batch, wanted), int(batch.NumRows())
		for from := 0; from < rows; from += pieceRows {
			piece := columnarPiece{table, header, columns, from, min(from+pieceRows, rows), before}
			if before == 0 && from == 0 {
				if file.Beginning = hashRow(piece.cells(new(arrowtext.Speller), 0, make([]string, len(header)))); !piece.isLog(*file) {
					return notLogError{header: header}
				}
			}
			if err := emit(piece.read); err != nil {
				return err
			}
		}
		before += batch.NumRows()
	}
	return nil
}

// place returns the wanted columns of a batch at their places in the file's schema, and nil at the others.
func (c columnar) place(batch arrow.RecordBatch, wanted func(int) bool) []arrow.Array {
	columns, given := make([]arrow.Array, c.schema.NumFields()), batch.Columns()
	whole := len(given) == len(columns)
	for i := range columns {
		if wanted(i) {
			columns[i] = given[0]
		}
		if wanted(i) || whole {
			given = given[1:]
		}
	}
	return columns
}

// A columnarPiece is some rows of a batch.
type columnarPiece struct {
	table       *format.Table // nil if the rows are read as JSON
	header      []string
	columns     []arrow.Array
	from, until int
	before      int64 // rows in earlier batches
}

func (p columnarPiece) line(row int) int64 { return p.before + int64(row) + 1 }

func (p columnarPiece) cells(speller *arrowtext.Speller, row int, cells []string) []string {
	for i, column := range p.columns {
		if column != nil {
			cells[i] = speller.Cell(column, row)
		}
	}
	return cells
}

// isLog spares reading every column of a large file that holds something else.
func (p columnarPiece) isLog(file format.File) bool {
	if p.table != nil {
		return true
	}
	var trial format.Batch
	p.read(new(format.Parser), &file, &trial)
	return len(trial.Formats)+len(trial.Rejects) > 0
}

func (p columnarPiece) read(parser *format.Parser, file *format.File, out *format.Batch) {
	defer recoverDamage(func(damage error) {
		out.Reset()
		out.Rejects = append(out.Rejects, format.Reject{Line: p.line(p.from), Reason: damage.Error()})
	})
	if p.table == nil {
		var entries []format.Entry
		for row := p.from; row < p.until; row++ {
			text := arrowtext.Object(p.header, p.columns, row)
			entries = append(entries, format.Entry{Text: text, Line: p.line(row), Index: p.line(row) - 1})
		}
		parser.ReadJSON(file, entries, out)
		return
	}
	parser.ReadRows(file, p.table, func(yield func(delimited.Row) bool) {
		speller, cells := new(arrowtext.Speller), make([]string, len(p.columns))
		for row := p.from; row < p.until; row++ {
			if !yield(delimited.Row{Line: int(p.line(row)), Cells: p.cells(speller, row, cells)}) {
				return
			}
		}
	}, out)
}
