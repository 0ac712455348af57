package delimited

import (
	"encoding/binary"
	"encoding/csv"
	"math/bits"
	"strings"
	"unicode"
)

// split appends the cells of the first row in text, and returns what follows it.
// They share text's memory, which is why this is not left to encoding/csv, and
// have yet to be trimmed. After an error there are none, and one line is passed over.
func split(cells []string, text string, separator byte) (_ []string, rest string, err error) {
	line, rest, _ := strings.Cut(text, "\n")
	if strings.IndexByte(line, '"') >= 0 {
		all, after, err := splitQuoted(cells, text, separator)
		if err != nil {
			return cells, rest, err
		}
		return all, after, nil
	}
	return splitPlain(cells, line, separator), rest, nil
}

// splitPlain finds separators eight bytes at a time. Cells are too short for IndexByte to pay.
func splitPlain(cells []string, line string, separator byte) []string {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, i := 0, 0
	for ; i+8 <= len(line); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(line[i:i+8])) ^ ones*uint64(separator)
		// Only a byte that is now zero does not carry into its own top bit.
		for found := ^(word&lows + lows | word | lows); found != 0; found &= found - 1 {
			end := i + bits.TrailingZeros64(found)/8
			cells, start = append(cells, line[start:end]), end+1
		}
	}
	for ; i < len(line); i++ {
		if line[i] == separator {
			cells, start = append(cells, line[start:i]), i+1
		}
	}
	return append(cells, line[start:])
}

func splitQuoted(cells []string, text string, separator byte) (_ []string, rest string, err error) {
	for {
		if separator != '\t' {
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
		}
		var cell string
		if strings.HasPrefix(text, `"`) {
			cell, text, err = cutQuoted(text[1:])
		} else {
			cell, text, err = cutBare(text, separator)
		}
		if err != nil {
			return nil, "", err
		}
		cells = append(cells, cell)
		if text != "" && text[0] == separator {
			text = text[1:]
			continue
		}
		if end, rest, _ := strings.Cut(text, "\n"); end == "" || end == "\r" {
			return cells, rest, nil
		}
		return nil, "", csv.ErrQuote
	}
}

func cutBare(text string, separator byte) (cell, rest string, err error) {
	for i, c := range []byte(text) {
		switch c {
		case separator, '\n':
			return text[:i], text[i:], nil
		case '"':
			return "", "", csv.ErrBareQuote
		}
	}
	return text, "", nil
}

// cutQuoted takes text from after a cell's opening quote.
func cutQuoted(text string) (cell, rest string, err error) {
	for end := 0; ; end += 2 {
		i := strings.IndexByte(text[end:], '"')
		if i < 0 {
			return "", "", csv.ErrQuote
		}
		if end += i; !strings.HasPrefix(text[end+1:], `"`) {
			return strings.ReplaceAll(strings.ReplaceAll(text[:end], `""`, `"`), "\r\n", "\n"), text[end+1:], nil
		}
	}
}
