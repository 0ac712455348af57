// Package markdown writes a document as GitHub-flavoured Markdown, for a pull
// request, a ticket or a wiki. It leaves out charts, which need files of their own.
package markdown

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hindcast/hindcast/reports/doc"
)

// Write writes d's summary, its Screen and Page grids, its omissions and its notes.
func Write(w io.Writer, d *doc.Document) error {
	m := &writer{out: bufio.NewWriter(w), zone: d.Zone}
	m.summary(d)
	for _, section := range d.Sections {
		m.section(section)
	}
	if len(d.Notes) > 0 {
		m.paragraph("## ", "Notes")
		m.list(d.Notes)
	}
	return m.out.Flush()
}

type writer struct {
	out     *bufio.Writer
	zone    *time.Location
	started bool
}

// startBlock writes the empty line that parts a block from the one before.
func (m *writer) startBlock() {
	if m.started {
		m.out.WriteByte('\n')
	}
	m.started = true
}

// paragraph writes text, if there is any, after markup.
func (m *writer) paragraph(markup, text string) {
	if text != "" {
		m.startBlock()
		fmt.Fprintln(m.out, markup+escapeBlock(text))
	}
}

func (m *writer) list(items []string) {
	if len(items) > 0 {
		m.startBlock()
	}
	for _, item := range items {
		fmt.Fprintln(m.out, "-", escapeBlock(item))
	}
}

func (m *writer) summary(d *doc.Document) {
	m.paragraph("# ", d.Title)
	facts := make([]string, len(d.Context))
	for i, fact := range d.Context {
		facts[i] = fact.Label + ": " + fact.Value
	}
	m.list(facts)
	if len(d.Findings) > 0 {
		m.paragraph("## ", "Findings")
		m.startBlock()
	}
	for i, f := range d.Findings {
		line := fmt.Sprintf("- %s: **%s** %s", strings.ToUpper(doc.Tag(i, f)), escape(f.Headline), escape(f.Detail))
		fmt.Fprintln(m.out, strings.TrimSpace(line))
	}
	if d.Headline.Len() > 0 {
		m.paragraph("## ", "Key figures")
		m.grid(doc.Grid{Table: d.Headline})
	}
}

func (m *writer) section(section doc.Section) {
	heading := section.Title // held back until the section shows something
	startPart := func(title string) {
		m.paragraph("## ", heading)
		heading = ""
		if title != section.Title {
			m.paragraph("### ", title)
		}
	}
	for _, block := range section.Blocks {
		switch block := block.(type) {
		case doc.Grid:
			if block.Depth <= doc.Page {
				startPart(block.Title)
				m.grid(block)
			}
		case doc.Omission:
			startPart(block.Title)
			m.paragraph("", "Not shown: "+block.Reason+".")
		}
	}
}

func (m *writer) grid(grid doc.Grid) {
	m.paragraph("", grid.Caption)
	if grid.Table.Len() == 0 {
		m.paragraph("", "No rows.")
		return
	}
	layout := grid.Layout(m.zone)
	if layout.Header == nil { // Markdown has no table without one
		layout.Header = make([]string, len(layout.Numeric))
		copy(layout.Header, []string{"Figure", "Value"})
	}
	m.startBlock()
	m.row(layout.Header)
	for _, numeric := range layout.Numeric {
		if numeric {
			m.out.WriteString("| --: ")
		} else {
			m.out.WriteString("| :-- ")
		}
	}
	m.out.WriteString("|\n")
	for line := range layout.Height {
		m.row(layout.Line(line))
	}
	m.list(doc.Gaps(grid.Table))
}

func (m *writer) row(cells []string) {
	for _, cell := range cells {
		fmt.Fprintf(m.out, "| %s ", escape(cell))
	}
	m.out.WriteString("|\n")
}
