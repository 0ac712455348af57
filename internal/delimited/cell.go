package delimited

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendText appends text as a cell of a CSV file: guarded, and in quotes if it needs them.
// Writers use it in place of encoding/csv, which needs a string for each number too.
func AppendText(line []byte, text string) []byte {
	if text = Guard(text); !needsQuotes(text) {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func needsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == ',' || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(first) || text == `\.` // which ends a file for PostgreSQL
}
