// Package terminal prints a document as plain text of limited width. It writes
// no escape codes, so the output can be pasted into a ticket as it is.
package terminal

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/reports/doc"
)

// Write prints d's summary, its Screen grids, its omissions and its notes. No
// line is wider than width, which counts as 20 if it is less.
func Write(w io.Writer, d *doc.Document, width int) error {
	p := newPrinter(w, width)
	p.summary(d, d.Findings, 0)
	for _, section := range d.Sections {
		p.section(section, d)
	}
	if len(d.Notes) > 0 {
		p.heading("Notes")
		for _, note := range d.Notes {
			p.paragraph("- ", note)
		}
	}
	return p.out.Flush()
}

func (p *printer) section(section doc.Section, d *doc.Document) {
	var grids []doc.Grid
	var omissions []doc.Omission
	for _, block := range section.Blocks {
		switch block := block.(type) {
		case doc.Grid:
			if block.Depth == doc.Screen {
				grids = append(grids, block)
			}
		case doc.Omission:
			omissions = append(omissions, block)
		}
	}
	if len(grids)+len(omissions) == 0 {
		return
	}
	if d.Title != "" && d.Title != section.Title {
		p.heading(section.Title)
	}
	for _, grid := range grids {
		if grid.Title == section.Title {
			grid.Title = ""
		}
		p.grid(grid, d.Zone)
	}
	p.omissions(omissions)
}

func (p *printer) grid(grid doc.Grid, zone *time.Location) {
	p.part()
	p.paragraph("", grid.Title)
	p.paragraph("", grid.Caption)
	p.table(grid.Layout(zone))
	if grid.Table.Len() == 0 {
		p.line("(no rows)")
	}
	for _, gap := range doc.Gaps(grid.Table) {
		p.paragraph("* ", gap)
	}
}

// omissions gives each reason once, with everything that it explains.
func (p *printer) omissions(omissions []doc.Omission) {
	p.part()
	for len(omissions) > 0 {
		reason := omissions[0].Reason
		var titles []string
		for _, omission := range omissions {
			if omission.Reason == reason {
				titles = append(titles, omission.Title)
			}
		}
		p.paragraph("Not shown: ", strings.Join(titles, "; ")+" ("+reason+").")
		omissions = slices.DeleteFunc(omissions, func(o doc.Omission) bool { return o.Reason == reason })
	}
}
