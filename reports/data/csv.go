package data

import (
	"bufio"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// WriteCSV writes t under a header of column names, with instants in zone.
// Text that a spreadsheet would run as a formula gains a leading apostrophe.
func WriteCSV(w io.Writer, t *table.Table, zone *time.Location) error {
	out := bufio.NewWriterSize(w, bufferSize)
	writeLine := func(appendCell func([]byte, *table.Column) []byte) error {
		line := out.AvailableBuffer()
		for i, column := range t.Columns {
			if i > 0 {
				line = append(line, ',')
			}
			line = appendCell(line, column)
		}
		if len(line) == 0 && len(t.Columns) == 1 {
			line = append(line, `""`...) // readers would skip an empty line
		}
		_, err := out.Write(append(line, '\n'))
		return err
	}
	err := writeLine(func(line []byte, column *table.Column) []byte { return delimited.AppendText(line, column.Name) })
	for row := 0; row < t.Len() && err == nil; row++ {
		err = writeLine(func(line []byte, column *table.Column) []byte {
			switch {
			case !column.Known(row):
				return line
			case column.Unit == unit.Text:
				return delimited.AppendText(line, column.Texts[row])
			}
			return appendValue(line, column.Unit, column.Numbers[row], zone)
		})
	}
	return out.Flush() // which repeats any error
}
