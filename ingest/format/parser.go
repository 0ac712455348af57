package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/stamp"
)

// A Parser translates entries. It serves one goroutine; its zero value is ready.
type Parser struct {
	file     *File
	out      *Batch
	spelling spelling
	isUTF8   bool    // all that is being read is known to be so
	guess    *Format // that of the last entry, which the next nearly always shares

	entry   Entry
	scanner jsonscan.Scanner
	row     row
	draft   draft

	envelopes   int                   // around the entry
	guessWithin [maxEnvelopes]*Format // for the entries in each depth of envelope
	recognised  int                   // entries so far
}

// ReadJSON adds what the entries hold to out. Each is recognised by itself, so
// a file may mix formats with each other and with unrelated lines.
func (p *Parser) ReadJSON(file *File, entries []Entry, out *Batch) {
	p.begin(file, delimited.Point, out)
	for _, entry := range entries {
		// Writers that race, or forget a line end, leave several objects on one line.
		for p.entry = entry; p.entry.Text != ""; {
			if event, ok := strings.CutPrefix(p.entry.Text, "data:"); ok { // of a server-sent stream
				p.entry.Text = cmp.Or(strings.TrimSpace(event), p.entry.Text)
			}
			if p.entry.Text[0] != '{' {
				p.readText()
				break
			}
			if !p.readObject() {
				break
			}
			p.entry.Text = jsonscan.TrimGap(p.entry.Text[p.scanner.Offset():])
		}
	}
	out.gatherNames()
}

func (p *Parser) begin(file *File, decimal delimited.Mark, out *Batch) {
	p.file, p.out, p.guess, p.guessWithin = file, out, nil, [maxEnvelopes]*Format{}
	p.spelling = spelling{decimal, stamp.Parser{Order: file.Dates}, &out.Dates}
}

func (p *Parser) readText() {
	if resemblesLog(p.entry.Text) {
		p.out.reject(p.entry.Line, errors.New("text comes before its JSON, or its beginning is lost"))
	} else {
		p.out.Skipped++
	}
}

// readObject reads the entry's first object, and reports whether that was valid JSON.
func (p *Parser) readObject() bool {
	switch {
	case p.file.Mapping != nil && p.readAs(p.file.Mapping.Format):
	case p.guess != nil && (p.readAs(p.guess) || p.scanner.Err() != nil):
	default:
		p.readUnforeseen()
	}
	err := p.scanner.Err()
	if err == nil {
		return true
	}
	text := p.entry.Text
	if errors.Is(err, jsonscan.ErrTruncated) && p.entry.Last && p.entry.Index > 0 {
		p.out.Skipped++
		p.out.note(noteTorn)
		return false
	}
	before := text[:p.scanner.Offset()]
	p.out.Rejects = append(p.out.Rejects, Reject{
		Line:     p.entry.Line + int64(strings.Count(before, "\n")),
		Reason:   fmt.Sprintf("%v, at column %d", err, len(before)-strings.LastIndexByte(before, '\n')),
		Doubtful: !resemblesLog(text),
	})
	return false
}

func (p *Parser) readUnforeseen() {
	p.guess = nil
	p.scanner.Reset(p.entry.Text)
	p.row.reset(signatures())
	if p.row.selector.Read(&p.scanner, p.row.values); p.scanner.Err() != nil {
		return
	}
	f, err := detect(p.row.appendCandidates(make([]*Format, 0, 8)), p.row.bears)
	switch {
	case err != nil:
		p.out.reject(p.entry.Line, err)
	case f != nil && p.readAs(f):
		p.guess = f
	case p.openEnvelope():
	default:
		if p.out.Skipped++; p.out.Unknown == "" {
			p.out.Unknown, p.out.UnknownPaths = describeKeys(p.entry.Text), leafPaths(p.entry.Text)
		}
	}
}

// readAs reads the entry as f, and reports whether it was. If not, it adds nothing.
func (p *Parser) readAs(f *Format) bool {
	p.scanner.Reset(p.entry.Text)
	if f.read != nil {
		return p.readDocument(f)
	}
	p.row.reset(f.forJSON())
	p.row.selector.Read(&p.scanner, p.row.values)
	if p.scanner.Err() != nil || !f.matches(p.row.bears) || f == p.guess && slices.ContainsFunc(f.rivals, p.row.bears) {
		return false
	}
	p.saw(f)
	f.noteUnread(func(key string) bool { return p.row.bears(mark{path: key}) }, p.out)
	p.addRow(f, p.entry.Line, func() string { return strings.TrimSpace(p.entry.Text[:p.scanner.Offset()]) })
	return true
}

// readDocument is readAs for a format whose entries hold many records.
func (p *Parser) readDocument(f *Format) bool {
	before := *p.out
	matched, err := f.read(p)
	if !matched || p.scanner.Err() != nil {
		*p.out = before
		return false
	}
	if err != nil {
		*p.out = before
		p.out.reject(p.entry.Line, err)
	}
	p.saw(f)
	return true
}

func (p *Parser) saw(f *Format) {
	p.recognised++
	p.out.saw(f)
}

// addRow makes a record of the parser's row. content returns the whole entry.
func (p *Parser) addRow(f *Format, line int64, content func() string) {
	d := &p.draft
	*d = draft{}
	d.Line, d.Rough = line, f.rough
	if f.prepare != nil {
		f.prepare(&p.row)
	}
	err := d.fill(&p.row, p.spelling)
	if err == nil && !p.isUTF8 {
		err = d.checkEncoding()
	}
	if err == nil && f.refine != nil {
		f.refine(d, &p.row)
	}
	switch {
	case d.notAttempt:
		p.out.Skipped++
	case err != nil:
		p.out.reject(line, err)
	case f.hold != nil:
		f.hold(p, d, &p.row)
	case p.out.add(d, p.file, content) && f.more != nil:
		f.more(p, &d.Record, &p.row)
	}
}

// checkEncoding refuses names that are not UTF-8, which would all be stored as the same few marks.
func (d *draft) checkEncoding() error {
	for label, name := range request.LabelNames {
		if text := d.texts[label]; text != "" && !utf8.ValidString(text) {
			return fmt.Errorf("%s: not UTF-8; name the file's encoding, as in --encoding gbk or --encoding windows-1252", name)
		}
	}
	return nil
}
