package format

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
)

// A mark is something that an entry may have: a path, or a path with one value.
type mark struct{ path, value string }

// parseMarks reads alternatives such as "usage/prompt_tokens|type=message".
func parseMarks(alternatives ...string) []mark {
	var marks []mark
	for _, list := range alternatives {
		for text := range strings.SplitSeq(list, "|") {
			path, value, _ := strings.Cut(text, "=")
			marks = append(marks, mark{path, value})
		}
	}
	return marks
}

// key is the outermost key of the mark's path.
func (m mark) key() string {
	key, _, _ := strings.Cut(m.path, "/")
	return key
}

func pathsOf(marks []mark) []string {
	paths := make([]string, len(marks))
	for i, m := range marks {
		paths[i] = m.path
	}
	return paths
}

// bears reports whether the row's entry has a mark.
func (r *row) bears(m mark) bool {
	value := r.value(m.path)
	return value.Kind != jsonscan.Absent && (m.value == "" || value.Text() == m.value)
}

// matches reports whether an entry has the format's signature.
func (f *Format) matches(bears func(mark) bool) bool {
	for _, alternatives := range f.required {
		if !slices.ContainsFunc(alternatives, bears) {
			return false
		}
	}
	return !slices.ContainsFunc(f.forbidden, bears)
}

// signatures picks out the marks of every format in one pass over an entry.
var signatures = sync.OnceValue(func() *mapping {
	var paths []string
	for _, f := range All() {
		paths = append(paths, f.markedPaths()...)
	}
	return newMapping(nil, paths, true)
})

// A lead is a slot of signatures that holds one of a format's most telling marks.
type lead struct {
	slot   int
	format *Format
}

var leads = sync.OnceValue(func() (leads []lead) {
	for _, f := range All() {
		for _, m := range f.required[0] {
			leads = append(leads, lead{signatures().slot(m.path), f})
		}
	}
	return leads
})

// appendCandidates appends the few formats that a row of signatures does not rule out at a glance.
func (r *row) appendCandidates(formats []*Format) []*Format {
	for _, l := range leads() {
		if r.values[l.slot].Kind != jsonscan.Absent && !slices.Contains(formats, l.format) {
			formats = append(formats, l.format)
		}
	}
	return formats
}

// detect returns the one of some formats whose marks an entry bears, or nil.
func detect(formats []*Format, bears func(mark) bool) (*Format, error) {
	var found *Format
	for _, f := range formats {
		switch {
		case !f.matches(bears):
		case found == nil || found.generic:
			found = f
		case !f.generic:
			return nil, fmt.Errorf("it has the keys of two formats, %s and %s", found.Name, f.Name)
		}
	}
	return found, nil
}

// resemblesLog reports whether text that cannot be parsed was meant to be an entry.
func resemblesLog(text string) bool {
	if !strings.Contains(text, `"`) {
		return false
	}
	mentions := func(m mark) bool {
		last := m.path[strings.LastIndexByte(m.path, '/')+1:]
		return strings.Contains(text, `"`+last+`"`) && strings.Contains(text, m.value)
	}
	return slices.ContainsFunc(All(), func(f *Format) bool { return f.matches(mentions) })
}

// columnKeys holds the delimited.Key of every column that a format reads.
var columnKeys = sync.OnceValue(func() map[string]bool {
	keys := map[string]bool{}
	for _, f := range All() {
		for _, r := range f.rules {
			for _, m := range parseMarks(r.paths...) {
				keys[delimited.Key(m.key())] = true
			}
		}
	}
	return keys
})
