package ingest

import (
	"sync"
	"unsafe"

	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/stamp"
)

const blockSize = 512 << 10

// A block is whole entries of one file, and later the records parsed from them.
// Blocks are reused, so nothing may keep their strings once they are released.
type block struct {
	buffer      []byte
	source      *source
	size        int  // bytes of the file that it accounts for
	first, last bool // of its file

	entries  []format.Entry  // of JSON
	sections []section       // or else these, of a table
	work     work            // or else this, in a file that is not text
	faults   []format.Reject // in the file, after the entries

	batch  format.Batch
	parsed chan struct{} // receives once batch is filled
}

// A section is rows under one header.
type section struct {
	table *format.Table
	rows  string
	line  int64 // of the first
}

var blocks = sync.Pool{New: func() any { return &block{parsed: make(chan struct{}, 1)} }}

func newBlock(s *source) *block {
	b := blocks.Get().(*block)
	b.batch.Reset()
	*b = block{buffer: b.buffer[:0], entries: b.entries[:0], batch: b.batch, parsed: b.parsed, source: s}
	return b
}

func (b *block) release() {
	if cap(b.buffer) <= 4*blockSize {
		blocks.Put(b)
	}
}

// isHuge reports whether memory has no room for another block like b.
func (b *block) isHuge() bool { return cap(b.buffer) > MaxEntry/4 }

func (b *block) text() string { return unsafe.String(unsafe.SliceData(b.buffer), len(b.buffer)) }

// parse fills the batch. The blocks of a file must be handed to parsers in
// order, since the others wait for the first.
func (b *block) parse(parser *format.Parser) {
	if b.first {
		b.readFirst(parser)
		close(b.source.settled)
	} else if <-b.source.settled; !b.source.refused {
		b.read(parser)
	}
	b.batch.Rejects = append(b.batch.Rejects, b.faults...)
	if b.isHuge() {
		*parser = format.Parser{} // which would keep the buffer alive
	}
	b.parsed <- struct{}{}
}

// readFirst also settles the order of the file's dates. If it cannot, the whole
// file is refused: loading just the days after the 12th would give wrong totals.
func (b *block) readFirst(parser *format.Parser) {
	s := b.source
	if b.read(parser); s.file.Dates != stamp.Unstated {
		return
	}
	switch order, err := b.batch.Dates.Order(b.last); {
	case err != nil:
		s.refused = true
		b.batch = format.Batch{Formats: b.batch.Formats, Rejects: []format.Reject{{Reason: format.ErrDateOrder.Error()}}}
	case order != stamp.Unstated:
		s.file.Dates = order
		b.batch.Reset()
		b.read(parser)
	}
}

func (b *block) read(parser *format.Parser) {
	switch {
	case b.work != nil:
		b.work(parser, &b.source.file, &b.batch)
	case b.sections != nil:
		for _, s := range b.sections {
			parser.ReadTable(&b.source.file, s.table, s.rows, s.line, &b.batch)
		}
	default:
		parser.ReadJSON(&b.source.file, b.entries, &b.batch)
	}
}
