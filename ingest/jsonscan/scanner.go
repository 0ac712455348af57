// Package jsonscan picks values out of JSON without copying or allocating, and
// validates all that it passes over.
//
// It exists because logs are mostly prompts that must be skipped quickly, because
// formats name their fields at run time, and because Python writes NaN and
// Infinity, which it accepts as numbers. Like encoding/json, it does not check
// that strings are UTF-8.
package jsonscan

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"strings"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// The errors of a Scanner. None quotes the text.
var (
	ErrTruncated = errors.New("JSON ends too soon")
	ErrSyntax    = errors.New("not valid JSON")
	ErrDepth     = fmt.Errorf("JSON nests deeper than the limit of %d levels", MaxDepth)
)

// A Scanner moves through JSON text. After an error, it yields nothing more.
type Scanner struct {
	text   string
	at     int
	depth  int
	err    error
	failed int // the offset of err
}

// Reset starts on a new text.
func (s *Scanner) Reset(text string) { *s = Scanner{text: text} }

// Err is the first error.
func (s *Scanner) Err() error { return s.err }

// Offset is where the next value starts, or where the error is.
func (s *Scanner) Offset() int {
	if s.err != nil {
		return s.failed
	}
	s.peek()
	return s.at
}

// Members yields the keys of the next value, if it is an object. The loop's
// body may read the key's value; if it does not, the value is skipped. The loop
// must run to its end.
func (s *Scanner) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := s.enter('{', '}'); more; more = s.next('}') {
			key := s.key()
			start := s.Offset()
			if s.err != nil || !yield(key.Text()) {
				return
			}
			if s.at == start {
				s.skip()
			}
		}
	}
}

// Elements is Members for an array.
func (s *Scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.enter('[', ']'); more; i, more = i+1, s.next(']') {
			start := s.Offset()
			if !yield(i) {
				return
			}
			if s.at == start {
				s.skip()
			}
		}
	}
}

// Accept moves past some text if exactly that comes next, and reports whether it did.
// It is for a shortcut through a usual spelling, whose caller answers for the syntax.
func (s *Scanner) Accept(text string) bool {
	found := strings.HasPrefix(s.text[s.at:], text)
	if found {
		s.at += len(text)
	}
	return found
}

// Value reads the next value, whatever it is.
func (s *Scanner) Value() Value {
	if s.peek() == '"' {
		return s.string()
	}
	start := s.at
	kind := s.skip()
	if s.err != nil {
		return Value{}
	}
	return Value{Kind: kind, raw: s.text[start:s.at]}
}

func (s *Scanner) skip() Kind {
	switch s.peek() {
	case '"':
		s.string()
		return String
	case '{':
		for more := s.enter('{', '}'); more; more = s.next('}') {
			s.key()
			s.skip()
		}
		return Object
	case '[':
		for more := s.enter('[', ']'); more; more = s.next(']') {
			s.skip()
		}
		return Array
	case 't':
		return s.literal("true", Bool)
	case 'f':
		return s.literal("false", Bool)
	case 'n':
		return s.literal("null", Null)
	case 'N':
		return s.literal("NaN", Number)
	default:
		return s.number()
	}
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *Scanner) peek() byte {
	for s.at < len(s.text) {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		s.at++
	}
	return 0
}

// passIndent passes over the spaces that begin a line, eight at a time.
func (s *Scanner) passIndent() {
	for spaces := 8; spaces == 8 && s.at+8 <= len(s.text); s.at += spaces {
		spaces = bits.TrailingZeros64(wordAt(s.text, s.at)^everyByte*' ') / 8
	}
}

// enter opens a container and reports whether it has anything in it. Any other
// value is skipped.
func (s *Scanner) enter(opening, closing byte) bool {
	if s.peek() != opening {
		s.skip()
		return false
	}
	if s.depth == MaxDepth {
		s.fail(ErrDepth)
		return false
	}
	if s.at++; s.accept('\n') {
		s.passIndent()
	}
	if s.peek() == closing {
		s.at++
		return false
	}
	s.depth++
	return true
}

// next moves past a comma or the end of the container, and reports which.
func (s *Scanner) next(closing byte) bool {
	if s.accept('\n') {
		s.passIndent()
	}
	switch s.peek() {
	case ',':
		if s.at++; s.accept('\n') {
			s.passIndent()
		}
		return true
	case closing:
		s.at++
		s.depth--
	default:
		s.fail(ErrSyntax)
	}
	return false
}

func (s *Scanner) key() Value {
	if s.peek() != '"' {
		s.fail(ErrSyntax)
		return Value{}
	}
	key := s.string()
	if s.peek() != ':' {
		s.fail(ErrSyntax)
		return Value{}
	}
	s.at++
	return key
}

// fail records the first error and moves to the end, which stops every loop.
func (s *Scanner) fail(err error) {
	if s.err == nil {
		if s.err, s.failed = err, s.at; s.at >= len(s.text) {
			s.err, s.failed = ErrTruncated, len(s.text)
		}
	}
	s.at = len(s.text)
}
