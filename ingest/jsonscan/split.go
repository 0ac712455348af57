package jsonscan

import (
	"errors"
	"strings"
)

// lookAhead is how far Next looks for the end of a line before it scans instead.
const lookAhead = 1 << 20

// Next finds the first entry in a log: an object, or a line that does not start
// with one. The brackets and commas of arrays are passed over, so JSON Lines,
// indented objects back to back and arrays of objects all give the same entries.
// Objects that share a line may come as one entry.
//
// The entry is text[start:end], and the next call takes text[end:]. If text has
// no entry, or more of the file could change it, both are 0. So entries do not
// depend on how the file is cut into blocks. An entry need not be valid, but a
// broken one takes with it none that begins a line.
func Next(text string, atEOF bool) (start, end int) {
	start = len(text) - len(TrimGap(text))
	if start == len(text) {
		return 0, 0
	}
	switch length := entryLength(text[:start], text[start:], atEOF); {
	case length > 0:
		return start, start + length
	case atEOF:
		return start, len(text)
	}
	return 0, 0
}

// TrimGap removes what may lie before an entry: white space, and the brackets and commas of arrays.
func TrimGap(text string) string {
	for ; text != ""; text = text[1:] {
		switch text[0] {
		case '\n', ' ', ',', '\r', '\t', '[', ']':
		default:
			return text
		}
	}
	return ""
}

// entryLength measures the entry that begins text, and is not positive if text
// does not show its end. gap is what lies between it and the entry before.
func entryLength(gap, text string, atEOF bool) int {
	if text[0] != '{' {
		return strings.IndexByte(text, '\n')
	}
	if strings.HasSuffix(gap, "\n") {
		// No value has a } straight before a {, so such a line of JSON Lines needs no scan.
		line, rest, _ := strings.Cut(text[:min(len(text), lookAhead)], "\n")
		if line = strings.TrimSuffix(line, "\r"); strings.HasSuffix(line, "}") && strings.HasPrefix(rest, "{") {
			return len(line)
		}
		if rest == "" && len(text) < lookAhead && !atEOF {
			return 0
		}
	}
	s := Scanner{text: text}
	switch s.skip(); {
	case s.err == nil:
		return s.at
	case errors.Is(s.err, ErrTruncated) && !atEOF:
		return 0
	}
	return brokenLength(text, len(gap)-len(strings.TrimRight(gap, " \t")))
}

// brokenLength measures an object that is not valid. It ends where its brackets
// balance, or before a line that opens an object and is indented no further.
func brokenLength(text string, indent int) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i+1)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '\n':
			margin := text[i+1 : min(len(text), i+2+indent)]
			if strings.HasPrefix(strings.TrimLeft(margin, " \t"), "{") {
				return len(strings.TrimSuffix(text[:i], "\r"))
			}
		}
	}
	return 0
}

// stringEnd returns the index of the closing quote, or of the line's last byte.
func stringEnd(text string, i int) int {
	for i = plainUntil(text, i); i < len(text); i = plainUntil(text, i+1) {
		switch {
		case text[i] == '"':
			return i
		case text[i] == '\n':
			return i - 1
		case text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n':
			i++
		}
	}
	return i
}
