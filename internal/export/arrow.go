package export

import (
	"cmp"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// rowGroup is how many rows of a Parquet file are in memory at once.
const rowGroup = 128 << 10

func writeParquet(w io.Writer, rows Rows) error {
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1), parquet.WithMaxRowGroupLength(rowGroup),
		parquet.WithDictionaryDefault(false),
	}
	// Looking for repeats among measurements would take a third of the time, and finds few.
	for _, c := range columns {
		if c.text != nil && c.name != "request_id" {
			properties = append(properties, parquet.WithDictionaryFor(c.name, true))
		}
	}
	out, err := pqarrow.NewFileWriter(schema(), w, parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	return cmp.Or(writeBatches(rows, out.WriteBuffered), out.Close())
}

// writeArrow does not compress, so that readers can map the file into memory.
func writeArrow(w io.Writer, rows Rows) error {
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(schema()))
	if err != nil {
		return err
	}
	return cmp.Or(writeBatches(rows, out.Write), out.Close())
}

func schema() *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i := range columns {
		fields[i] = arrow.Field{Name: columns[i].name, Type: columns[i].arrowType(), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

func (c *column) arrowType() arrow.DataType {
	switch {
	case c.text != nil:
		return arrow.BinaryTypes.String
	case c.integer != nil:
		return arrow.PrimitiveTypes.Int64
	case c.instant != nil:
		return arrow.FixedWidthTypes.Timestamp_us
	case c.decimal != nil:
		return arrow.PrimitiveTypes.Float64
	}
	return arrow.FixedWidthTypes.Boolean
}

func writeBatches(rows Rows, write func(arrow.RecordBatch) error) error {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema())
	defer builder.Release()
	return rows(func(rows []row) error {
		builder.Reserve(len(rows))
		for i := range columns {
			columns[i].build(builder.Field(i), rows)
		}
		batch := builder.NewRecordBatch()
		defer batch.Release()
		return write(batch)
	})
}

func (c *column) build(builder array.Builder, rows []row) {
	switch b := builder.(type) {
	case *array.StringBuilder:
		appendAll(b, rows, func(r *row) (string, bool) {
			text := c.text(r)
			return text, text != ""
		})
	case *array.TimestampBuilder:
		appendAll(b, rows, func(r *row) (arrow.Timestamp, bool) {
			micros, known := c.instant(r)
			return arrow.Timestamp(micros), known
		})
	case *array.Int64Builder:
		appendAll(b, rows, c.integer)
	case *array.Float64Builder:
		appendAll(b, rows, c.decimal)
	case *array.BooleanBuilder:
		appendAll(b, rows, c.flag)
	}
}

type builderOf[T any] interface {
	Append(T)
	AppendNull()
}

func appendAll[T any](b builderOf[T], rows []row, value func(*row) (T, bool)) {
	for i := range rows {
		if v, known := value(&rows[i]); known {
			b.Append(v)
		} else {
			b.AppendNull()
		}
	}
}
