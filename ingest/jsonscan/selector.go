package jsonscan

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/hindcast/hindcast/internal/delimited"
)

// A Selector is a tree of the paths to pick out of a value. Each path has a slot
// in a slice of values. The zero Selector picks nothing.
type Selector struct {
	// Loose reduces the keys of the outermost object by delimited.Key, so that
	// several spellings match. The first step of each path must be reduced already.
	Loose bool

	slot     int // plus one, so that 0 is none
	children Keys[*Selector]
}

// Add selects a path, whose steps are keys or array indexes between slashes.
// A string that holds JSON is looked into as if it were not quoted.
func (sel *Selector) Add(path string, slot int) {
	for key := range strings.SplitSeq(path, "/") {
		child := sel.Child(key)
		if child == nil {
			child = new(Selector)
			sel.children.Set(key, child)
		}
		sel = child
	}
	sel.slot = slot + 1
}

// Child returns the selector for the value under a key, or nil.
func (sel *Selector) Child(key string) *Selector { return sel.children.Get(key) }

func (sel *Selector) looseChild(key string) *Selector {
	var buffer [64]byte
	reduced := delimited.AppendKey(buffer[:0], key)
	return sel.Child(unsafe.String(unsafe.SliceData(reduced), len(reduced)))
}

func (sel *Selector) isLeaf() bool { return sel.children.entries == nil }

// Read reads the scanner's next value and stores the selected parts in slots.
func (sel *Selector) Read(s *Scanner, slots []Value) {
	switch {
	case sel.isLeaf() && sel.slot > 0:
		slots[sel.slot-1] = s.Value()
	case sel.slot == 0 && s.peek() == '{':
		sel.readMembers(s, slots)
	default:
		sel.Offer(s.Value(), slots)
	}
}

func (sel *Selector) readMembers(s *Scanner, slots []Value) {
	for more := s.enter('{', '}'); more; more = s.next('}') {
		key := s.key().Text()
		child := sel.children.Get(key)
		if child == nil && sel.Loose {
			child = sel.looseChild(key)
		}
		if child != nil {
			child.Read(s, slots)
		} else {
			s.skip()
		}
	}
}

// Offer is Read for a value that has been read already.
func (sel *Selector) Offer(value Value, slots []Value) {
	if sel.slot > 0 {
		slots[sel.slot-1] = value
	}
	if !sel.isLeaf() {
		sel.lookInto(value, slots)
	}
}

func (sel *Selector) lookInto(value Value, slots []Value) {
	if value.Kind < String {
		return
	}
	var s Scanner
	s.Reset(value.Text())
	if s.peek() == '{' {
		sel.readMembers(&s, slots)
		return
	}
	for i := range s.Elements() {
		if child := sel.Child(strconv.Itoa(i)); child != nil {
			child.Read(&s, slots)
		}
	}
}
