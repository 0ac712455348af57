package delimited

import (
	"slices"
	"strings"
)

// Next finds the first header among rows that differs from l's, and where it starts.
// If there is none, it returns the zero Layout and len(rows). rows start on the given line.
func (l Layout) Next(rows string, line int, known func(key string) bool) (next Layout, start int) {
	quotes, counted := 0, 0
	for text := range strings.Lines(rows) {
		if !hasFigure(text) && strings.ContainsAny(text, separators) {
			quotes, counted = quotes+strings.Count(rows[counted:start], `"`), start
			if insideCell := quotes%2 == 1; !insideCell && l.isOtherHeader(text, known) {
				next, _ = splitHeader(text, known)
				next.Line, next.Offset = line, start+len(text)
				next.learnSpelling(rows[next.Offset:min(len(rows), next.Offset+spellingSample)])
				return next, start
			}
		}
		start, line = start+len(text), line+1
	}
	return Layout{}, start
}

// spellingSample keeps a block of many headers from being read once for each.
const spellingSample = 64 << 10

// EndsInRow reports whether the last line of text is data, rather than blank or a title.
func EndsInRow(text string) bool {
	text = strings.TrimSuffix(text, "\n")
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return hasFigure(last) && strings.ContainsAny(strings.Trim(last, separators+"\r"), separators)
}

// hasFigure reports whether a cell begins with a digit, which rules out nearly every row within a few bytes.
func hasFigure(line string) bool {
	begins := true
	for _, c := range []byte(line) {
		switch {
		case begins && '0' <= c && c <= '9':
			return true
		case c != '"' && c != ' ':
			begins = c == ',' || c == ';' || c == '\t' || c == '|'
		}
	}
	return false
}

// isOtherHeader wants more evidence than Sniff does, since a row too can hold words such as "user" and "error".
func (l Layout) isOtherHeader(line string, known func(string) bool) bool {
	other, score := splitHeader(line, known)
	if score < 2 || other.Separator == l.Separator && slices.Equal(other.Keys, l.Keys) {
		return false
	}
	shared := 0
	for _, key := range other.Keys {
		if key != "" && slices.Contains(l.Keys, key) {
			shared++
		}
	}
	return 2*max(score, shared) > len(other.Keys) || score >= 4
}
