package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
)

// A mapping is a format's rules made ready for reading: each path has a slot.
type mapping struct {
	paths    []string
	slots    jsonscan.Keys[int] // by path, plus one
	width    int                // the number of slots
	selector jsonscan.Selector
	steps    []step
}

// A step is one path of one rule.
type step struct {
	field field
	scale scale
	slot  int
	path  string // as the format spells it
	fixed string
}

// newMapping compiles rules, and paths that are read by other code. If it
// is loose, the first key of each path may be spelt in any way that has its delimited.Key.
func newMapping(rules []rule, others []string, loose bool) *mapping {
	m := new(mapping)
	m.selector.Loose = loose
	folded := map[string]int{}
	add := func(path string) int {
		key := path
		if first, _, _ := strings.Cut(path, "/"); loose {
			key = delimited.Key(first) + path[len(first):]
		}
		slot, ok := folded[key]
		if !ok {
			slot = len(folded)
			folded[key] = slot
			m.selector.Add(key, slot)
		}
		m.paths, m.width = append(m.paths, path), len(folded)
		m.slots.Set(path, slot+1)
		return slot
	}
	for _, r := range rules {
		for _, path := range r.paths {
			m.steps = append(m.steps, step{r.field, r.scale, add(path), path, r.fixed})
		}
	}
	for _, path := range others {
		add(path)
	}
	return m
}

// within returns the mapping less the steps that entries with only these first keys cannot take.
func (m *mapping) within(keys []string) *mapping {
	narrow := *m
	narrow.steps = slices.DeleteFunc(slices.Clone(m.steps), func(s step) bool {
		return !slices.Contains(keys, delimited.Key(mark{path: s.path}.key()))
	})
	return &narrow
}

// A row holds the values that one entry has at a mapping's paths.
type row struct {
	*mapping
	values []jsonscan.Value
}

// reset empties the row for an entry that m will read.
func (r *row) reset(m *mapping) {
	if cap(r.values) < m.width {
		r.values = make([]jsonscan.Value, m.width)
	}
	r.mapping, r.values = m, r.values[:m.width]
	clear(r.values)
}

// slot returns where a path's value is kept. Asking for one that the mapping
// does not have is a bug, and panics.
func (m *mapping) slot(path string) int {
	slot := m.slots.Get(path)
	if slot == 0 {
		panic(fmt.Sprintf("format: path %q is not declared", path))
	}
	return slot - 1
}

// value returns what is at a path.
func (r *row) value(path string) jsonscan.Value { return r.values[r.slot(path)] }

func (r *row) hasAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return r.value(path).Kind != jsonscan.Absent })
}

// text returns the value at a path, or "" if it is missing.
func (r *row) text(path string) string { return textOf(r.value(path)) }

// textOf returns "" for every way that logs have of saying "no value".
func textOf(value jsonscan.Value) string {
	if value.Kind <= jsonscan.Null {
		return ""
	}
	text := delimited.Trim(value.Text())
	if len(text) > len("null") {
		return text
	}
	switch text {
	case "-", "–", "—", "None", "none", "null", "NULL", "Null", "NaN", "nan", "N/A", "n/a", "NA", "#N/A", `\N`, "<NA>", "NaT":
		return ""
	default:
		return text
	}
}
