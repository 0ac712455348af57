// Package format recognises the entries of logs and translates them to records.
//
// Most formats are descriptions: a signature, and rules that say where each
// field is and in what unit. The same description reads JSON and tables. Only
// the paths that a description names are ever looked at, which is what keeps
// prompts and secrets out of the store.
package format

import (
	"slices"
	"sync"

	"github.com/hindcast/hindcast/internal/request"
)

// A Format is one kind of log.
type Format struct {
	Name     string
	Family   string
	Title    string
	Export   string // how to get such a file
	Tells    string // what can be learnt from it
	Lacks    string // and what cannot
	Recorded bool   // it was checked on a file from the real producer, not only against its schema

	// signature lists the marks that every entry bears, the most telling first.
	// A mark is a path or "path=value", and "a|b" is either.
	signature []string
	unless    []string // marks that no entry bears
	// generic marks a format that yields to any other, and spells keys in any case.
	generic bool
	rough   bool // see request.Timing

	rules   []rule
	uses    []string           // other paths, which the functions below read
	prepare func(*row)         // puts together values that a rule reads as one; may be nil
	refine  func(*draft, *row) // mends what rules cannot express; may be nil
	unread  []unreadColumn

	// At most one of these three is set.
	// more adds the further records in an entry, once its own has been added.
	more func(p *Parser, added *request.Record, r *row)
	// hold takes each draft, where a call is spread over entries. See inOrder.
	hold func(*Parser, *draft, *row)
	// read replaces the rules where an entry is a whole document. It reports
	// whether the entry was of this format.
	read func(*Parser) (bool, error)

	required          [][]mark
	forbidden         []mark
	rivals            []mark // those for which a generic format's entry must be detected afresh
	forJSON, forTable func() *mapping
}

// An unreadColumn is one that a user would expect to count, with the reason why it does not.
type unreadColumn struct{ key, note string }

func (f *Format) noteUnread(has func(key string) bool, out *Batch) {
	for _, column := range f.unread {
		if has(column.key) {
			out.note(column.note)
		}
	}
}

// All returns every format, by family.
var All = sync.OnceValue(func() []*Format {
	var formats []*Format
	for _, family := range []struct {
		name    string
		formats []*Format
	}{
		{"Gateways", gateways()},
		{"Provider responses", providerResponses()},
		{"Spans", spanContainers()},
		{"Coding agents", codingAgents()},
		{"Benchmarks", benchmarks()},
		{"Public traces", publicTraces()},
		{"Tables", tables()},
	} {
		for _, f := range family.formats {
			f.Family, formats = family.name, append(formats, f)
		}
	}
	for _, f := range formats {
		f.compile(formats)
	}
	return formats
})

// compile prepares a format that is to be told from some others.
func (f *Format) compile(others []*Format) {
	for _, alternatives := range f.signature {
		f.required = append(f.required, parseMarks(alternatives))
	}
	f.forbidden = parseMarks(f.unless...)
	for _, other := range others {
		if f.generic && !other.generic {
			f.rivals = append(f.rivals, parseMarks(other.signature[0])...)
		}
	}
	compiled := func(loose bool) func() *mapping {
		return sync.OnceValue(func() *mapping {
			paths := slices.Concat(f.uses, pathsOf(f.rivals), f.markedPaths())
			for _, column := range f.unread {
				paths = append(paths, column.key)
			}
			return newMapping(f.rules, paths, loose)
		})
	}
	if f.forTable, f.forJSON = compiled(true), compiled(false); f.generic {
		f.forJSON = f.forTable
	}
}

func (f *Format) markedPaths() []string {
	return pathsOf(append(slices.Concat(f.required...), f.forbidden...))
}
