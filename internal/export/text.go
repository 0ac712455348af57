package export

import (
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/hindcast/hindcast/internal/delimited"
)

// appendValue appends the value of a column that is not text, or nothing if it is unknown. What it appends never needs escaping.
func (c *column) appendValue(b []byte, r *row) []byte {
	switch {
	case c.integer != nil:
		if v, known := c.integer(r); known {
			return strconv.AppendInt(b, v, 10)
		}
	case c.instant != nil:
		if v, known := c.instant(r); known {
			return time.UnixMicro(v).UTC().AppendFormat(b, "2006-01-02T15:04:05.000000Z")
		}
	case c.decimal != nil:
		if v, known := c.decimal(r); known {
			return strconv.AppendFloat(b, v, 'f', -1, 64)
		}
	default:
		if v, known := c.flag(r); known {
			return strconv.AppendBool(b, v)
		}
	}
	return b
}

func writeLines(w io.Writer, rows Rows, appendLine func([]byte, *row) []byte) error {
	var text []byte
	return rows(func(rows []row) error {
		text = text[:0]
		for r := range rows {
			text = append(appendLine(text, &rows[r]), '\n')
		}
		_, err := w.Write(text)
		return err
	})
}

func writeCSV(w io.Writer, rows Rows) error {
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = columns[i].name
	}
	if _, err := io.WriteString(w, strings.Join(names, ",")+"\n"); err != nil {
		return err
	}
	return writeLines(w, rows, appendCells)
}

func appendCells(text []byte, r *row) []byte {
	for i := range columns {
		if i > 0 {
			text = append(text, ',')
		}
		if c := &columns[i]; c.text != nil {
			text = delimited.AppendText(text, c.text(r))
		} else {
			text = c.appendValue(text, r)
		}
	}
	return text
}

func writeJSONL(w io.Writer, rows Rows) error { return writeLines(w, rows, appendObject) }

func appendObject(text []byte, r *row) []byte {
	var room [32]byte
	opening := `{"`
	for i := range columns {
		c := &columns[i]
		text, opening = append(append(append(text, opening...), c.name...), `":`...), `,"`
		if c.text != nil {
			text = appendString(text, c.text(r))
			continue
		}
		switch value := c.appendValue(room[:0], r); {
		case len(value) == 0:
			text = append(text, "null"...)
		case c.instant != nil:
			text = append(append(append(text, '"'), value...), '"')
		default:
			text = append(text, value...)
		}
	}
	return append(text, '}')
}

func appendString(text []byte, value string) []byte {
	if value == "" {
		return append(text, "null"...)
	}
	for i := range len(value) {
		if c := value[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(value) // any string can be marshalled
			return append(text, quoted...)
		}
	}
	return append(append(append(text, '"'), value...), '"')
}
