package jsonscan

import (
	"math/bits"
	"strings"
)

// string reads a string whose opening quote is next.
func (s *Scanner) string() Value {
	const short = 48 // bytes; most keys and ids end before blocks would pay
	text, start := s.text, s.at+1
	i := start
	for last := min(start+short, len(text)) - 8; i <= last; i += 8 {
		if found := specials(wordAt(text, i)); found != 0 {
			if i += bits.TrailingZeros64(found) / 8; text[i] != '"' {
				break
			}
			s.at = i + 1
			return Value{Kind: String, raw: text[start:i]}
		}
	}
	return s.finishString(start, i)
}

// finishString reads on in a string that is plain from start until i.
func (s *Scanner) finishString(start, i int) Value {
	escaped := false
	if canClassify {
		i, escaped = skipBlocks(s.text, i)
	}
	for {
		i = plainUntil(s.text, i)
		if i < len(s.text) && s.text[i] == '"' {
			s.at = i + 1
			return Value{Kind: String, escaped: escaped, raw: s.text[start:i]}
		}
		next, ok := afterEscape(s.text, i)
		if !ok {
			s.at = next
			s.fail(ErrSyntax)
			return Value{}
		}
		i, escaped = next, true
	}
}

// plainUntil returns the index of the first quote, backslash or control
// character from i on, or len(text).
func plainUntil(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := specials(wordAt(text, i)); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// everyByte times a byte is a word of eight of them.
const everyByte = 0x0101010101010101

// wordAt returns eight bytes, the first lowest.
func wordAt(text string, i int) uint64 {
	b := text[i : i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// specials has its lowest bit in the word's first quote, backslash or control character.
func specials(word uint64) uint64 {
	const ones, highs = everyByte, everyByte * 0x80
	// A subtraction borrows first at the lowest byte that is less than its operand.
	return (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
}

// afterEscape returns the end of the escape at i, or where it goes wrong.
func afterEscape(text string, i int) (int, bool) {
	if i == len(text) || text[i] != '\\' {
		return i, false
	}
	if i++; i == len(text) {
		return i, false
	}
	switch text[i] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 1, true
	case 'u':
		for range 4 {
			if i++; i == len(text) || !isDigit(text[i]) && (text[i]|0x20)-'a' > 5 {
				return i, false
			}
		}
		return i + 1, true
	}
	return i, false
}

func (s *Scanner) literal(word string, kind Kind) Kind {
	rest := s.text[s.at:]
	if strings.HasPrefix(rest, word) {
		s.at += len(word)
		return kind
	}
	if strings.HasPrefix(word, rest) {
		s.at = len(s.text)
	}
	s.fail(ErrSyntax)
	return Absent
}

func (s *Scanner) number() Kind {
	s.accept('-')
	if s.at < len(s.text) && s.text[s.at] == 'I' {
		return s.literal("Infinity", Number)
	}
	if !s.accept('0') {
		s.digits()
	}
	if s.accept('.') {
		s.digits()
	}
	if s.accept('e') || s.accept('E') {
		if !s.accept('+') {
			s.accept('-')
		}
		s.digits()
	}
	return Number
}

func (s *Scanner) accept(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

// digits passes over one digit or more.
func (s *Scanner) digits() {
	text, i := s.text, s.at
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	if i == s.at {
		s.fail(ErrSyntax)
		return
	}
	s.at = i
}

func isDigit(c byte) bool { return c-'0' <= 9 }
