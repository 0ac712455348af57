// Package delimited reads CSV and its kin as spreadsheets and people save them.
//
// Wrap the file in Decode, pass its first bytes to Sniff, then read the text
// after the header with Layout.Rows, in one piece or in several.
package delimited

import (
	"bufio"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/stamp"
	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r as UTF-8, heeding and dropping a byte-order mark.
func Decode(r io.Reader) io.Reader {
	// Its buffer is tiny, so that reads pass straight through.
	buffered := bufio.NewReaderSize(r, 0)
	// Only text with a mark is transformed, which takes it a few kilobytes at a time.
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] < 0xef { // an error will come again on reading
		return buffered
	}
	return transform.NewReader(buffered, textunicode.BOMOverride(encoding.Nop.NewDecoder()))
}

// TitleLines is how far down a header is looked for.
const TitleLines = 30

const separators = ",;\t|"

// A Layout is how one file spells its table.
type Layout struct {
	Separator rune     // 0 for a table that is not text
	Keys      []string // the header's cells, each reduced by Key
	Line      int      // of the header, from 1
	Offset    int      // of the first byte after the header
	Decimal   Mark
	Dates     stamp.Order
}

// Key reduces a column's name to lower-case letters and digits, so that
// "TTFT (ms)", "ttftMs" and "ttft_ms" are one name.
func Key(name string) string { return string(AppendKey(make([]byte, 0, 64), name)) }

// AppendKey appends the Key of a name.
func AppendKey(key []byte, name string) []byte {
	for _, r := range name {
		switch {
		case 'a' <= r && r <= 'z':
			key = append(key, byte(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			key = utf8.AppendRune(key, unicode.ToLower(r))
		}
	}
	return key
}

// Sniff finds the header in the start of a file: the line, split at any common
// separator, that has the most cells whose Key is known, and at least two.
func Sniff(head string, known func(key string) bool) (Layout, bool) {
	var best Layout
	bestScore, number, offset := 1, 0, 0
	for line := range strings.Lines(head) {
		number++
		offset += len(line)
		if layout, score := splitHeader(line, known); score > bestScore {
			if best.Keys != nil && EndsInRow(head[best.Offset:offset-len(line)]) {
				break // it heads a second file, joined to the first
			}
			best, bestScore = layout, score
			best.Line, best.Offset = number, offset
		}
		if number == TitleLines {
			break
		}
	}
	if best.Keys == nil {
		return Layout{}, false
	}
	best.learnSpelling(head[best.Offset:])
	return best, true
}

// splitHeader reads a line as a header, with the separator that gives it the best score.
func splitHeader(line string, known func(string) bool) (best Layout, bestScore int) {
	for _, separator := range separators {
		cells, _, err := split(nil, strings.TrimPrefix(line, "\ufeff"), byte(separator))
		if err != nil {
			continue
		}
		if keys, score := Header(cells, known); score > bestScore {
			best, bestScore = Layout{Separator: separator, Keys: keys}, score
		}
	}
	return best, bestScore
}

// Header reduces a row's cells to keys, and scores it by how many are known.
func Header(cells []string, known func(key string) bool) (keys []string, score int) {
	for _, cell := range cells {
		key := Key(cell)
		keys = append(keys, key)
		if known(key) {
			score++
		}
	}
	for len(keys) > 0 && keys[len(keys)-1] == "" {
		keys = keys[:len(keys)-1]
	}
	return keys, score
}

// learnSpelling settles the decimal mark and the order of dates from the cells
// that can be read only one way.
func (l *Layout) learnSpelling(sample string) {
	var (
		marks [3]int
		dates stamp.Evidence
	)
	for row := range l.Rows(sample, 0) {
		for _, cell := range row.Cells {
			marks[markOf(cell)]++
			dates.Add(cell)
		}
	}
	switch {
	case marks[Comma] > marks[Point]:
		l.Decimal = Comma
	case marks[Point] > 0 || l.Separator == ',':
		l.Decimal = Point
	}
	l.Dates, _ = dates.Order(true) // left unstated, it makes each ambiguous date an error
}

// ReadText returns the whole of a small file, decoded.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(Decode(file))
	return string(text), err
}
