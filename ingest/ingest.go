// Package ingest loads logs into a store, and accounts for every entry.
//
// Find turns arguments into files. Load reads them in one goroutine, which cuts
// them into blocks; parses the blocks in parallel; and stores them in their
// original order, so that the store does not depend on timing.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/hindcast/hindcast/ingest/assemble"
	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/stamp"
	"github.com/hindcast/hindcast/internal/store"
	"golang.org/x/text/encoding"
)

// Options say how to read logs.
type Options struct {
	Stdin    io.Reader
	Dates    stamp.Order       // for dates such as 01/02/2026
	Mapping  *format.Mapping   // may be nil
	Encoding encoding.Encoding // of text without a byte-order mark; nil for UTF-8
	Read     *atomic.Int64     // counts the bytes read so far, for showing progress; may be nil

	maxEntry int // for tests; 0 is MaxEntry
}

// A Problem is a reject and the file that it is in.
type Problem struct {
	Path string
	store.Reject
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Reason
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Reason)
}

// maxProblems is how many problems a Result lists. The store keeps them all.
const maxProblems = 10

// A Result says what became of each file.
type Result struct {
	Sources  []store.Source
	Problems []Problem // the first few
}

// Load adds files to a store, all or none. A bad entry or an unreadable file is
// not an error: it is counted as rejected, and the rest are loaded.
func Load(ctx context.Context, st *store.Store, files []File, options Options) (*Result, error) {
	if options.Read == nil {
		options.Read = new(atomic.Int64)
	}
	l := &loader{Options: options, hugeStored: make(chan struct{}, 1)}
	err := st.Import(ctx, assemble.Attempts, func(im *store.Import) error {
		l.im = im
		return l.run(ctx, files)
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Problems: l.problems}
	for _, s := range l.sources {
		result.Sources = append(result.Sources, s.Source)
	}
	return result, nil
}

type loader struct {
	Options
	im       *store.Import
	sources  []*source
	problems []Problem
	unpacker unpacker

	hugeStored chan struct{} // receives when a huge block is done with
}

func (l *loader) run(ctx context.Context, files []File) error {
	var fresh []*source
	for _, file := range files {
		s, unchanged, err := l.newSource(file)
		if err != nil {
			return err
		}
		if l.sources = append(l.sources, s); unchanged {
			l.Read.Add(file.Size)
			continue
		}
		l.im.Register(&s.Source)
		fresh = append(fresh, s)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := runtime.GOMAXPROCS(0)
	toParse, toStore := make(chan *block, 2*workers), make(chan *block, 2*workers)
	// These goroutines never touch the store, so nothing need wait for them. That
	// matters because Ctrl-C may find the first blocked on a pipe.
	go l.cutAll(ctx, fresh, toParse, toStore)
	for range workers {
		go parseAll(toParse)
	}
	return l.storeAll(ctx, toStore)
}

// newSource also reports whether the file is in the store already, as it is now.
func (l *loader) newSource(file File) (s *source, unchanged bool, err error) {
	s = &source{file: format.File{Path: file.Path, Dates: l.Dates, Mapping: l.Mapping}, named: file.named, settled: make(chan struct{})}
	s.Path, s.Location, s.Signature = file.Path, cmp.Or(file.Absolute, Stdin), file.signature
	if l.Mapping != nil {
		s.Mapping = l.Mapping.ID
	}
	before, known := l.im.Earlier(file.signature)
	switch loaded := before.Stored + before.Duplicate; {
	case !known || loaded == 0:
	case s.Mapping != "" && s.Mapping != before.Mapping:
		return nil, false, fmt.Errorf("%s was imported with another mapping, or none; to read it anew, first remove it with: "+
			"hindcast sources --db FILE --remove %[1]s", file.Path)
	case before.Rejected == 0: // a file with rejects is read again, since an option may have cured them
		s.Source = before
		s.Path, s.Stored, s.Duplicate = file.Path, 0, loaded
		return s, true, nil
	}
	return s, false, nil
}

// cutAll sends each block to both channels, and closes them at the end.
func (l *loader) cutAll(ctx context.Context, sources []*source, channels ...chan<- *block) {
	emit := func(b *block) error {
		huge := b.isHuge()
		for _, channel := range channels {
			select {
			case channel <- b:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if huge {
			select {
			case <-l.hugeStored:
				runtime.GC() // so that the next takes its place
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	for _, s := range sources {
		if l.cut(s, emit) != nil {
			break
		}
	}
	for _, channel := range channels {
		close(channel)
	}
}

func (l *loader) cut(s *source, emit func(*block) error) error {
	c := cutter{source: s, emit: emit, maxEntry: cmp.Or(l.maxEntry, MaxEntry)}
	raw := l.Stdin
	if s.file.Path != Stdin {
		file, err := os.Open(s.file.Path)
		if opening, failed := errors.AsType[*fs.PathError](err); failed {
			c.ended, c.err = true, opening.Err
			return c.run()
		}
		defer file.Close() //nolint:errcheck // it was only read
		raw = file
	}
	c.reader, c.err = l.unpacker.text(meter{raw, l.Read}, l.Encoding)
	c.ended = c.err != nil
	return c.run()
}

func parseAll(blocks <-chan *block) {
	var parser format.Parser
	for b := range blocks {
		b.parse(&parser)
	}
}

func (l *loader) storeAll(ctx context.Context, blocks <-chan *block) error {
	for {
		var b *block
		select {
		case b = <-blocks:
		case <-ctx.Done():
		}
		if b == nil {
			return ctx.Err()
		}
		<-b.parsed
		b.batch.Settle(&b.source.file, b.last)
		rejects := b.source.account(b)
		for _, reject := range rejects[:min(len(rejects), maxProblems-len(l.problems))] {
			l.problems = append(l.problems, Problem{b.source.Path, reject})
		}
		if err := l.im.Add(&b.source.Source, &b.batch.Contents, rejects); err != nil {
			return err
		}
		if b.isHuge() {
			l.hugeStored <- struct{}{}
		} else {
			b.release()
		}
	}
}
