package format

import (
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest/jsonscan"
)

// envelopeKeys are where APIs, log shippers and streaming protocols put entries:
// as a list, as one object, or as JSON in a string.
var envelopeKeys = []string{
	"data", "items", "logs", "result", "results", "records", "rows", "requests", "observations", "spans", "traces", "trace",
	"events", "logEvents", "message", "@message", "log", "jsonPayload", "_source", "response", "body",
}

// maxEnvelopes is how many envelopes may lie within each other.
const maxEnvelopes = 4

// openEnvelope reads the entries within an entry of no known format, and
// reports whether any was of a known one. If none was, it adds nothing.
func (p *Parser) openEnvelope() bool {
	if p.envelopes == maxEnvelopes {
		return false
	}
	outer, before, recognised := p.entry, *p.out, p.recognised
	p.guess = p.guessWithin[p.envelopes]
	p.envelopes++
	var s jsonscan.Scanner
	s.Reset(outer.Text)
	line, counted := outer.Line, 0
	readNext := func() {
		at := s.Offset()
		line, counted = line+int64(strings.Count(outer.Text[counted:at], "\n")), at
		if strings.HasPrefix(outer.Text[at:], "{") {
			// Reading the object finds its end, which spares a pass. It has been validated.
			p.entry = Entry{Text: outer.Text[at:], Line: line, Index: outer.Index}
			p.readObject()
			s.Accept(outer.Text[at : at+p.scanner.Offset()])
		} else if text := s.Value().Text(); strings.HasPrefix(text, "{") {
			p.entry = Entry{Text: text, Line: line, Index: outer.Index}
			p.readObject()
		}
	}
	for key := range s.Members() {
		switch {
		case !slices.Contains(envelopeKeys, key):
		case outer.Text[s.Offset()] == '[':
			for range s.Elements() {
				readNext()
			}
		default:
			readNext()
		}
	}
	p.envelopes--
	p.guess, p.guessWithin[p.envelopes] = nil, p.guess
	p.entry, p.scanner = outer, s
	if p.recognised == recognised {
		*p.out = before
	}
	return p.recognised > recognised
}
