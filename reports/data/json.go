package data

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// schema rises when a name is removed or changes its meaning, not when one is added.
const schema = 1

// WriteJSON writes d's tables, findings and notes as one JSON object. Each row
// is on a line of its own, so that the output also suits grep and diff.
func WriteJSON(w io.Writer, d *doc.Document) error {
	j := newJSONWriter(w, d.Zone)
	fmt.Fprintf(j.out, `{"schema": %d, "command": %s, "tables": {`, schema, j.encode(d.Command))
	for i, t := range d.Tables {
		if i > 0 {
			j.out.WriteByte(',')
		}
		j.table(t)
	}
	j.out.WriteString("\n}, \"findings\": ")
	j.list(len(d.Findings), func(i int) { j.out.Write(j.encode(d.Findings[i])) })
	j.out.WriteString(`, "notes": `)
	j.list(len(d.Notes), func(i int) { j.out.Write(j.encode(d.Notes[i])) })
	j.out.WriteString("}\n")
	return j.out.Flush()
}

type jsonWriter struct {
	out     *bufio.Writer
	zone    *time.Location
	encoder *json.Encoder // writes to encoded
	encoded bytes.Buffer
}

func newJSONWriter(w io.Writer, zone *time.Location) *jsonWriter {
	j := &jsonWriter{out: bufio.NewWriterSize(w, bufferSize), zone: zone}
	j.encoder = json.NewEncoder(&j.encoded)
	j.encoder.SetEscapeHTML(false)
	return j
}

// encode returns text, or a struct of texts, as JSON that is valid until the
// next call.
func (j *jsonWriter) encode(v any) []byte {
	j.encoded.Reset()
	_ = j.encoder.Encode(v) // text always encodes, and a buffer takes every write
	return bytes.TrimSuffix(j.encoded.Bytes(), []byte("\n"))
}

func (j *jsonWriter) list(n int, writeItem func(i int)) {
	j.out.WriteByte('[')
	for i := range n {
		if i > 0 {
			j.out.WriteByte(',')
		}
		j.out.WriteString("\n  ")
		writeItem(i)
	}
	if n > 0 {
		j.out.WriteByte('\n')
	}
	j.out.WriteByte(']')
}

func (j *jsonWriter) table(t *table.Table) {
	keys := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		keys[i] = string(j.encode(column.Name)) + ":"
	}
	fmt.Fprintf(j.out, "\n%s: ", j.encode(t.Name))
	j.list(t.Len(), func(row int) {
		b := append(j.out.AvailableBuffer(), '{')
		for i, column := range t.Columns {
			if i > 0 {
				b = append(b, ',')
			}
			b = j.appendCell(append(b, keys[i]...), column, row)
		}
		j.out.Write(append(b, '}'))
	})
}

func (j *jsonWriter) appendCell(b []byte, column *table.Column, row int) []byte {
	switch {
	case !column.Known(row):
		return append(b, "null"...)
	case column.Unit == unit.Text:
		return append(b, j.encode(&column.Texts[row])...)
	case column.Unit.IsInstant():
		return append(appendValue(append(b, '"'), column.Unit, column.Numbers[row], j.zone), '"')
	}
	return appendValue(b, column.Unit, column.Numbers[row], j.zone)
}
