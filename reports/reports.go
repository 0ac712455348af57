// Package reports lays results out as documents, and writes documents in every
// form. It does no arithmetic and no SQL; its subpackages, the renderers, know
// no command.
package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/reports/doc"
)

// A Setting is how the user asked for the logs to be read.
type Setting struct {
	Logs      []string // as typed, or the database
	Selection []string // the filters, as typed
	Prices    string   // the user's price file, if any
	Zone      *time.Location
}

// Analysis is the document of the analyze command.
func Analysis(s Setting, a *analyze.Analysis) *doc.Document {
	d := &doc.Document{
		Command: "analyze", Title: "LLM traffic analysis", Zone: s.Zone,
		Context: s.context(a.Period), Findings: a.Findings, Notes: a.Notes,
		Tables: []*table.Table{
			a.Summary, a.Phases, a.Models, a.Teams, a.Matrix, a.TTFTFit, a.Stalls, a.ColdStarts, a.Sustained, a.Load,
			a.Timeline, a.Histogram, a.Errors, a.Chains, a.Pricing, a.Coverage, a.Sources, a.Runs,
		},
	}
	if len(a.By) > 0 {
		d.Sections = append(d.Sections, groupSection(a))
	}
	if a.Runs.Len() > 0 {
		d.Sections = append(d.Sections, runSection(a))
	}
	if !a.Period.Empty {
		d.Headline = headline(a.Total)
		d.Sections = append(d.Sections, latencySection(a), cacheSection(a), retrySection(a), costSection(a))
	}
	d.Sections = append(d.Sections, qualitySection(a))
	return d
}

// WhatIf is the document of the whatif command.
func WhatIf(s Setting, p *planner.Plan) *doc.Document {
	d := &doc.Document{
		Command: "whatif", Title: "What if: " + p.Lead, Zone: s.Zone,
		Findings: p.Findings, Notes: p.Notes, Sections: planSections(p), Tables: planTables(p),
	}
	if p.Proposed {
		d.Title = "What to change"
	} else if p.Several {
		d.Title = "What if: " + unit.Plural(float64(p.Options.Len()-1), "scenario")
	}
	if len(s.Logs) > 0 {
		d.Context = s.context(p.Period)
	}
	return d
}

// Report is the document of the report command: an analysis, with a plan. One that
// the user asked for leads. If p is nil, unplanned says why.
func Report(s Setting, a *analyze.Analysis, p *planner.Plan, asked bool, unplanned string) *doc.Document {
	d := Analysis(s, a)
	d.Command, d.Title = "report", "LLM traffic report"
	sections := []doc.Section{{Title: "What-if", Blocks: []doc.Block{doc.Omission{Title: "Changes", Reason: unplanned}}}}
	switch {
	case p != nil:
		// Proposals follow the problem that the analysis puts first.
		at := min(len(d.Findings), 1)
		if asked {
			at = 0
		}
		d.Findings, d.Notes = slices.Insert(slices.Clip(d.Findings), at, p.Findings...), slices.Concat(d.Notes, p.Notes)
		sections, d.Tables = planSections(p), append(d.Tables, planTables(p)...)
	case asked:
		d.Findings = append(slices.Clip(d.Findings), finding.Finding{
			Topic: "no_what_if", Severity: finding.Warning, Headline: "There is no what-if: " + unplanned + ".",
		})
	}
	d.Sections = slices.Insert(d.Sections, len(d.Sections)-1, sections...)
	return d
}

// List is the document of a command whose result is one table.
func List(command string, t *table.Table, zone *time.Location, notes ...string) *doc.Document {
	return &doc.Document{
		Command: command, Zone: zone, Notes: notes, Tables: []*table.Table{t},
		Sections: []doc.Section{{Title: t.Name, Blocks: []doc.Block{doc.Grid{Table: t}}}},
	}
}

// inputs says what was read.
func (s Setting) inputs() []doc.Fact {
	facts := []doc.Fact{{Label: "Logs", Value: prose.Few(s.Logs...)}}
	if len(s.Selection) > 0 {
		facts = append(facts, doc.Fact{Label: "Only", Value: strings.Join(s.Selection, ", ")})
	}
	return facts
}

func (s Setting) context(p analyze.Period) []doc.Fact {
	period := "unknown: the logs have no dates"
	if p.Dated {
		at := func(t request.Micros) string { return unit.Instant(float64(t), s.Zone).Format("2006-01-02 15:04") }
		period = fmt.Sprintf("%s to %s", at(p.From), at(p.LastStart))
	}
	prices := "the log's own cost, else list prices as of " + price.BookDate
	if s.Prices != "" {
		prices = s.Prices + ", else " + prices
	}
	return append(s.inputs(),
		doc.Fact{Label: "Period", Value: period}, doc.Fact{Label: "Time zone", Value: s.Zone.String()}, doc.Fact{Label: "Prices", Value: prices})
}

// headline picks the first eight key figures that are known.
func headline(total table.Row) *table.Table {
	figures := slices.DeleteFunc([]metric.Metric{
		metric.Requests, metric.FailureRate, metric.Cost, metric.CacheHitRate, metric.TTFT.P50, metric.E2E.P50, metric.E2E.P99,
		metric.DecodeSpeed, metric.Throughput, metric.InputTokens, metric.OutputTokens,
	}, func(m metric.Metric) bool { return !unit.Known(m.Of(total)) })
	return total.Table.Select(metric.Fields(figures[:min(len(figures), 8)]...)...)
}
