package delimited

import (
	"encoding/csv"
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
	for {
		end := strings.IndexByte(line, separator)
		if end < 0 {
			return append(cells, line), rest, nil
		}
		cells, line = append(cells, line[:end]), line[end+1:]
	}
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
