package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Sources accounts for every entry of each file.
func Sources(sources []store.Source) *table.Table {
	t := table.New("sources",
		field("path", "File", unit.Text, ""),
		metric.Field("format", "Format", unit.Text, "", "the file is not a log of LLM traffic"),
		field("read", "Read", unit.Count, "Lines, rows or spans: the sum of the next four."),
		field("stored", "Stored", unit.Count, "Several may make up one request."),
		field("duplicate", "Duplicate", unit.Count, "Copies of what was already stored."),
		field("skipped", "Skipped", unit.Count, "Not LLM traffic."),
		field("rejected", "Rejected", unit.Count, "Could not be read."))
	for _, s := range sources {
		t.Append(s.Path, s.Format, s.Read(), s.Stored, s.Duplicate, s.Skipped, s.Rejected)
	}
	return t
}

// SourceNotes says what the figures leave out of the files, and how those were read.
func SourceNotes(view *store.View) []string {
	var (
		notes               []string
		rejected, duplicate int64
	)
	for _, s := range view.Sources {
		rejected, duplicate = rejected+s.Rejected, duplicate+s.Duplicate
	}
	if rejected > 0 {
		notes = append(notes,
			fmt.Sprintf("The figures leave out %s that could not be read.", unit.Plural(float64(rejected), "record")))
	}
	if duplicate > 0 {
		notes = append(notes, fmt.Sprintf("The figures leave out %s.", unit.Plural(float64(duplicate), "repeated record")))
	}
	return slices.Concat(OverlapNotes(view.Overlaps), notes, strayNotes(view), FileNotes(view.Sources))
}

// strayNotes says where the records are that lie outside the period, and how to look at them.
func strayNotes(view *store.View) []string {
	s := view.Strays
	if s.Early+s.Late == 0 {
		return nil
	}
	day := func(t request.Micros) string { return unit.Date.FormatIn(float64(t), view.Zone) }
	var flags []string
	if s.Early > 0 {
		flags = append(flags, "--until "+day(view.Extent.From))
	}
	if s.Late > 0 {
		flags = append(flags, "--since "+day(view.Extent.LastStart+2*request.Day))
	}
	return []string{fmt.Sprintf("The period leaves out %s dated far from the rest (%s%s:%d, dated %s). "+
		"Totals include such records; timelines and forecasts do not. To see them, run analyze with %s.",
		unit.Plural(float64(s.Early+s.Late), "record"), prose.When(s.Early+s.Late > 1, "the first is "), s.Path, s.Line, day(s.Start),
		strings.Join(flags, " or "))}
}

// OverlapNotes warns of files whose calls may be counted twice.
func OverlapNotes(overlaps []store.Overlap) []string {
	if len(overlaps) == 0 {
		return nil
	}
	worst := overlaps[0]
	note := fmt.Sprintf("%s and %s overlap: they seem to share about %s, with no id to merge them by, so those are counted twice. "+
		"Leave one of them out.", worst.Path, worst.OtherPath, unit.Plural(float64(worst.Calls), "call"))
	if others := len(overlaps) - 1; others > 0 {
		note += fmt.Sprintf(" The same goes for %s of files.", unit.Plural(float64(others), "other pair"))
	}
	return []string{note}
}

// Doubts returns what puts every total in doubt: calls that are counted twice, or not at all.
func Doubts(view *store.View) []finding.Finding {
	var findings []finding.Finding
	doubt := func(topic, headline, detail string) {
		findings = append(findings, finding.Finding{Topic: topic, Severity: finding.Warning, Headline: headline, Detail: detail})
	}
	for _, note := range OverlapNotes(view.Overlaps) {
		doubt("overlap", "Totals may be too high: some files seem to hold the same calls.", note)
	}
	var rejected, stored int64
	for _, s := range view.Sources {
		rejected, stored = rejected+s.Rejected, stored+s.Stored
	}
	if rejected > 0 {
		doubt("rejected", fmt.Sprintf("Totals may be too low: %s of %s could not be read.", unit.Count.Format(float64(rejected)),
			unit.Plural(float64(rejected+stored), "record")), `To see them, run: hindcast sql "FROM rejected" LOGS`)
	}
	return findings
}

// FileNotes says how files were read, each remark once.
func FileNotes(sources []store.Source) []string {
	var notes, remarks []string
	paths := map[string][]string{}
	for _, s := range sources {
		if s.Note != "" {
			if paths[s.Note] == nil {
				remarks = append(remarks, s.Note)
			}
			paths[s.Note] = append(paths[s.Note], s.Path)
		}
	}
	const mostRemarks = 10
	for _, remark := range remarks[:min(len(remarks), mostRemarks)] {
		files := paths[remark][0]
		if others := len(paths[remark]) - 1; others > 0 {
			files += " and " + unit.Plural(float64(others), "other file")
		}
		notes = append(notes, files+": "+remark+".")
	}
	if more := len(remarks) - mostRemarks; more > 0 {
		notes = append(notes, fmt.Sprintf("The sources view of the sql command has %d more notes on files.", more))
	}
	return notes
}
