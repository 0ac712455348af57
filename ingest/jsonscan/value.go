package jsonscan

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. Absent is that of the zero Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// A Value is a piece of the scanned text.
type Value struct {
	Kind    Kind
	escaped bool
	raw     string // without quotes, for a String
}

// StringValue makes a Value of text that did not come from JSON.
func StringValue(text string) Value { return Value{Kind: String, raw: text} }

// Text returns a string's content, or the JSON of any other value.
func (v Value) Text() string {
	if v.escaped {
		return unescape(v.raw)
	}
	return v.raw
}

// unescape takes a string that the scanner has validated.
func unescape(raw string) string {
	if !utf8.ValidString(raw) {
		raw = string([]rune(raw)) // which replaces each stray byte, as encoding/json does
	}
	text := make([]byte, 0, len(raw))
	for {
		plain, rest, found := strings.Cut(raw, `\`)
		if text = append(text, plain...); !found {
			return unsafe.String(unsafe.SliceData(text), len(text))
		}
		var r rune
		r, raw = cutEscape(rest)
		text = utf8.AppendRune(text, r) // half a surrogate pair becomes U+FFFD
	}
}

// cutEscape takes the text after a backslash.
func cutEscape(text string) (r rune, rest string) {
	switch text[0] {
	case 'b':
		return '\b', text[1:]
	case 'f':
		return '\f', text[1:]
	case 'n':
		return '\n', text[1:]
	case 'r':
		return '\r', text[1:]
	case 't':
		return '\t', text[1:]
	case 'u':
		r, rest = codeUnit(text[1:]), text[5:]
		if low, ok := strings.CutPrefix(rest, `\u`); ok && utf16.IsSurrogate(r) {
			if pair := utf16.DecodeRune(r, codeUnit(low)); pair != utf8.RuneError {
				return pair, low[4:]
			}
		}
		return r, rest
	}
	return rune(text[0]), text[1:]
}

func codeUnit(text string) rune {
	n, _ := strconv.ParseUint(text[:4], 16, 16) // four hex digits
	return rune(n)
}
