package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/zeebo/xxh3"
)

// MaxEntry is the size of the longest line, or JSON document, that is read.
const MaxEntry = 256 << 20

// maxSeparators bounds a row of a table, whose cells take far more memory than their text.
const maxSeparators = 1_000_000

// A cutter cuts one file into blocks.
type cutter struct {
	source   *source
	reader   io.Reader
	emit     func(*block) error
	maxEntry int

	block   *block
	line    int64            // at counted
	counted int              // an offset in the block; 0 until it has an entry
	entries int64            // so far
	layout  delimited.Layout // of the latest header; without Keys if the file is no table
	table   *format.Table    // nil if no format has that header
	ended   bool
	err     error // that ended the file early
}

// run emits the file's blocks. It returns only emit's errors: a fault in the
// file is a reject in the last block.
func (c *cutter) run() error {
	c.block, c.line = newBlock(c.source), 1
	c.block.first = true
	c.fill(blockSize)
	if f, ok := framingOf(c.block.text()); ok {
		return c.runFramed(f)
	}
	skip := c.recognise()
	for {
		text := c.block.text()
		n := c.cut(text, skip)
		switch {
		case c.ended:
			c.block.last, c.block.size = true, len(text)
			if c.err != nil {
				c.block.faults = append(c.block.faults, format.Reject{Reason: c.err.Error()})
			}
			return c.emit(c.block)
		case n > 0:
		case len(text) >= c.maxEntry:
			n = c.discardOversized(fmt.Sprintf("longer than the limit of %d MiB; write one entry to a line", c.maxEntry>>20))
		case c.layout.Keys != nil && !strings.Contains(text, "\n") && strings.Count(text, string(c.layout.Separator)) > maxSeparators:
			n = c.discardOversized("more than a million separators in one row; have the line ends been lost?")
		default:
			c.extend(min(8*len(text), c.maxEntry))
			continue
		}
		if err := c.handOver(n); err != nil {
			return err
		}
		skip = 0
	}
}

// fill reads until the block has size bytes or the file ends.
func (c *cutter) fill(size int) {
	buffer := c.block.buffer
	if cap(buffer) < size {
		buffer = append(make([]byte, 0, size), buffer...)
	}
	for len(buffer) < size && !c.ended {
		n, err := c.reader.Read(buffer[len(buffer):size])
		buffer, c.ended = buffer[:len(buffer)+n], err != nil
		if err != nil && !errors.Is(err, io.EOF) {
			c.err = fmt.Errorf("the rest cannot be read: %w", err)
		}
	}
	c.block.buffer = buffer
}

// extend is fill for an entry that outgrows the block. If that is one line, it
// stops soon after its end: all the short ones that would fit are too many to parse at once.
func (c *cutter) extend(size int) {
	oneLine := !strings.Contains(strings.TrimSpace(c.block.text()), "\n")
	c.block.buffer = append(make([]byte, 0, size), c.block.buffer...)
	for read := len(c.block.buffer); read < size && !c.ended; read = len(c.block.buffer) {
		if c.fill(min(read+blockSize, size)); oneLine && strings.Contains(c.block.text()[read:], "\n") {
			return
		}
	}
}

// handOver emits the block with its first n bytes, and starts the next with the rest.
func (c *cutter) handOver(n int) error {
	done, text := c.block, c.block.text()
	done.size += n
	c.line, c.counted = c.lineAt(n), 0
	c.block = newBlock(c.source)
	c.block.buffer = append(c.block.buffer, text[n:]...)
	if err := c.emit(done); err != nil {
		return err
	}
	c.fill(len(c.block.buffer) + blockSize)
	return nil
}

// lineAt returns the line of a place in the block. Places must be asked for in order.
func (c *cutter) lineAt(offset int) int64 {
	c.line, c.counted = c.line+countLines(c.block.text()[c.counted:offset]), offset
	return c.line
}

// cut gives the block the whole entries in text, less the first skip bytes, and
// returns where they end.
func (c *cutter) cut(text string, skip int) int {
	if c.layout.Keys == nil {
		return c.cutJSON(text)
	}
	end := len(text)
	if !c.ended || c.err != nil { // a row that a fault cut short may have lost only digits
		end = skip + delimited.Cut(text[skip:])
	}
	c.cutSections(text[skip:end], c.line+countLines(text[:skip]))
	return end
}

// cutSections follows each new header among rows, as files that were joined end to end have.
func (c *cutter) cutSections(rows string, line int64) {
	for {
		next, start := c.layout.Next(rows, int(line), c.source.file.IsColumn)
		if c.table != nil {
			c.block.sections = append(c.block.sections, section{c.table, rows[:start], line})
		}
		if next.Keys == nil {
			return
		}
		table, err := format.NewTable(&c.source.file, next)
		if start > 0 && !delimited.EndsInRow(rows[:start]) && len(next.Keys) < len(c.layout.Keys) {
			table, err = nil, errSummary
		}
		if table == nil {
			c.block.faults = append(c.block.faults, format.Reject{
				Line:   int64(next.Line),
				Reason: fmt.Sprintf("the rows under this further header were left out: %v", cmp.Or(err, errUnknownColumns)),
			})
		}
		c.layout, c.table, rows, line = next, table, rows[next.Offset:], int64(next.Line+1)
	}
}

var (
	errUnknownColumns = errors.New("no known log format has its columns")
	errSummary        = errors.New("a narrower table set apart may sum up the first; if it does not, save it by itself")
)

func (c *cutter) cutJSON(text string) int {
	for at := 0; ; {
		start, end := jsonscan.Next(text[at:], c.ended)
		if end == 0 {
			if at == 0 && strings.TrimSpace(text) == "" { // blank lines must not add up to an oversized entry
				return max(0, strings.LastIndexByte(text, '\n'))
			}
			return at
		}
		start, end = at+start, at+end
		entry := format.Entry{Text: text[start:end], Line: c.lineAt(start), Index: c.entries, Last: c.ended && end == len(text)}
		if c.entries == 0 {
			c.source.file.Beginning = xxh3.HashString(entry.Text)
		}
		c.block.entries = append(c.block.entries, entry)
		c.entries, at = c.entries+1, end
	}
}

// discardOversized reads past an entry that fills the block, and returns how
// many of the bytes that are then in the block belong to it.
func (c *cutter) discardOversized(reason string) int {
	text := c.block.text()
	start := len(text) - len(strings.TrimLeft(text, " \t\r\n,["))
	c.block.faults = append(c.block.faults, format.Reject{Line: c.line + countLines(text[:start]), Reason: reason})
	boundary := "\n{"
	if c.layout.Keys != nil {
		boundary = "\n"
	}
	for {
		// The last byte stays, in case it begins the boundary.
		c.line += countLines(text[:len(text)-1])
		c.block.size += len(text) - 1
		c.block.buffer = append(c.block.buffer[:0], text[len(text)-1])
		c.fill(blockSize)
		text = c.block.text()
		if i := strings.Index(text, boundary); i >= 0 {
			return i + 1
		}
		if c.ended {
			return len(text)
		}
	}
}

func countLines(text string) int64 { return int64(strings.Count(text, "\n")) }
