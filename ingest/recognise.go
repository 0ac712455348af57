package ingest

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/zeebo/xxh3"
)

var (
	startsAsJSON = regexp.MustCompile(`^[\s\[]*\{\s*["}]`)
	separators   = regexp.MustCompile(`\s*[,;\t|]\s*`)
)

// recognise decides from the first block whether the file is a table, and
// returns the length of what precedes its rows. Any other text is searched for
// JSON, which may lie among a program's other output.
func (c *cutter) recognise() int {
	head := c.block.text()
	start := head[:min(len(head), 1024)]
	binary, telling := strings.Contains(start, "\x00"), head
	if !binary {
		telling = head[:min(len(head), 256)] // searching more would take longer than reading a small file
	}
	switch unusable := format.Unusable(telling); {
	case unusable != "":
		c.source.found = unusable
	case startsAsJSON.MatchString(start):
		return 0
	case binary:
		c.source.found = "binary data"
	case !strings.Contains(head, "\n") && strings.Contains(strings.TrimSpace(head), "\r"):
		c.source.found = "lines that end in a carriage return alone; save it again as CSV UTF-8"
	}
	if c.source.found != "" {
		c.stop(nil)
		return 0
	}
	layout, ok := delimited.Sniff(head, c.source.file.IsColumn)
	if ok {
		var err error
		if c.table, err = format.NewTable(&c.source.file, layout); err != nil {
			c.stop(err)
		}
	}
	if c.table == nil {
		c.source.describeText(head)
		return 0
	}
	c.layout = layout
	firstRow, _, _ := strings.Cut(head[layout.Offset:], "\n")
	c.source.file.Beginning = xxh3.HashString(strings.TrimSpace(firstRow))
	return layout.Offset
}

// stop ends the file unread.
func (c *cutter) stop(reason error) {
	c.block.buffer, c.ended, c.err = c.block.buffer[:0], true, errors.Join(c.err, reason)
}

// describeText says what a file seems to be, without quoting anything but column names.
func (s *source) describeText(head string) {
	line, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
	cells := separators.Split(strings.ReplaceAll(strings.TrimSpace(line[:min(len(line), 4096)]), `"`, ""), -1)
	isProse := func(cell string) bool { return strings.Count(cell, " ") > 2 }
	switch {
	case strings.Trim(head, "[] \t\r\n") == "":
	case !utf8.ValidString(line):
		s.found = "text that is not UTF-8; name its encoding with --encoding"
	case len(cells) < 2 || isProse(cells[0]) || isProse(cells[1]):
		s.found = "text that is neither JSON nor a table"
	default:
		s.describeTable(cells)
	}
}

// describeTable notes the header of a table that no format has.
func (s *source) describeTable(header []string) {
	s.found, s.columns = "a table with the columns "+format.ListNames(header), format.SafeNames(header)
}
