package format

import (
	"slices"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/stamp"
)

// A File is what a parser needs to know of the file that entries come from.
type File struct {
	Path      string
	Beginning uint64      // a hash of its first entry
	Dates     stamp.Order // as the user stated it, or its first dates prove
	Mapping   *Mapping    // the user's own, which comes before any format; may be nil

	sequences []sequence // see inOrder
}

// An Entry is one JSON value of a log, or a line of other text.
type Entry struct {
	Text  string
	Line  int64
	Index int64 // among the file's entries, from 0
	Last  bool  // the file ends with it, without a line end
}

// A Batch is what some entries hold. Its strings may share the entries' memory.
type Batch struct {
	request.Contents
	Rejects []Reject
	Skipped int64    // entries that are not LLM traffic
	Formats []string // the names of those that were seen
	Notes   []string
	Dates   stamp.Evidence
	// Unknown describes the first entry that was JSON of no known format.
	Unknown      string
	UnknownPaths []string // of that entry's values

	steps []func(*File, *Batch) // see inOrder
	names []byte                // see gatherNames
}

// A Reject is an entry that could not be read.
type Reject struct {
	Line   int64
	Reason string // never quotes the entry
	// Doubtful is set if nothing in the entry shows it to be LLM traffic. It is
	// then a fault only in a file that has some.
	Doubtful bool
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{Contents: request.Contents{Records: b.Records[:0]}, Rejects: b.Rejects[:0], names: b.names[:0]}
}

// gatherNames copies the records' labels to lie side by side. Left among the
// prompts, each would be a cache miss for the core that stores them.
func (b *Batch) gatherNames() {
	for i := range b.Records {
		for label, name := range &b.Records[i].Labels {
			if name != "" {
				b.names = append(b.names, name...)
				b.Records[i].Labels[label] = sharedText(b.names[len(b.names)-len(name):])
			}
		}
	}
}

// add finishes a draft and makes a record of it, or rejects it. content returns the whole entry.
func (b *Batch) add(d *draft, file *File, content func() string) bool {
	if err := d.finish(b); err != nil {
		b.reject(d.Line, err)
		return false
	}
	d.identify(file, content)
	b.Records = append(b.Records, d.Record)
	return true
}

func (b *Batch) reject(line int64, err error) {
	b.Rejects = append(b.Rejects, Reject{Line: line, Reason: err.Error()})
}

func (b *Batch) note(note string) { b.Notes = include(b.Notes, note) }

func (b *Batch) saw(f *Format) { b.Formats = include(b.Formats, f.Name) }

func include(set []string, member string) []string {
	if slices.Contains(set, member) {
		return set
	}
	return append(set, member)
}
