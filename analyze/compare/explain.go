package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

func sayChange(change float64) string {
	switch {
	case math.IsInf(change, 1):
		return "a rise from zero"
	case !unit.Known(change):
		return "unknown"
	}
	return unit.Change.Format(change)
}

func (i interval) String() string {
	return sayChange(i.change) + prose.When(unit.Known(i.low+i.high), " (%s to %s)", sayChange(i.low), sayChange(i.high)) +
		prose.When(unit.Known(i.change) && !unit.Known(i.low+i.high), " with no interval")
}

func (s *study) add(topic string, severity finding.Severity, headline string, details ...string) {
	if headline != "" {
		s.Findings = append(s.Findings, finding.Finding{Topic: topic, Severity: severity, Headline: headline, Detail: prose.Paragraph(details...)})
	}
}

// explain draws the findings and notes.
func (s *study) explain() {
	for row := range s.Requirements.Rows() {
		severity := finding.Problem
		if row.Text(outcome) == met {
			severity = finding.Info
		}
		s.add("requirement", severity, fmt.Sprintf("The requirement %s is %s.", row.Text(condition), row.Text(outcome)), prose.Sentence(row.Text(evidence)))
	}
	first := len(s.Findings)
	changed := s.explainSpeeds()
	if tail := s.slowTail(); tail.Headline != "" {
		if changed { // and otherwise the tail is the news
			first = len(s.Findings)
		}
		s.Findings = slices.Insert(s.Findings, first, tail)
	}
	s.explainOthers()
	s.explainHours()
	s.explainConditions()
	s.note()
}

// explainSpeeds judges each phase by its first figure that has an interval, and reports whether any is better or worse.
func (s *study) explainSpeeds() (changed bool) {
	told := false
	for _, phase := range []struct {
		topic   string
		choices []string
	}{
		{"decode", []string{metric.DecodeSpeed.Name, metric.TPOT.P50.Name, metric.TPOT.Mean.Name, "engine_decode_tps"}},
		{"first_token", []string{metric.TTFT.P50.Name, metric.TTFT.Mean.Name, "engine_prefill_tps"}},
		{"end_to_end", []string{metric.E2E.P50.Name, metric.E2E.Mean.Name, "engine_mixed_tps"}},
	} {
		choices := slices.DeleteFunc(phase.choices, func(name string) bool { return !unit.Known(s.changes[name].raw.change) })
		if len(choices) == 0 {
			continue
		}
		best := slices.IndexFunc(choices, func(name string) bool { return unit.Known(s.changes[name].judged().low) })
		c := s.changes[choices[max(best, 0)]]
		told, changed = true, changed || s.verdict(c) == Better || s.verdict(c) == Worse
		s.explainChange(phase.topic, c)
	}
	s.add("no_speeds", finding.Warning, prose.When(!told, "The two sides have no latency in common to compare."))
	return changed
}

func (s *study) explainChange(topic string, c change) {
	verdict, severity := s.verdict(c), finding.Info
	if verdict == Worse || verdict == Unclear {
		severity = finding.Warning
	}
	headline := fmt.Sprintf("%s is %s%s: %s%s.", c.Label, prose.When(verdict == Same, "the "), verdict, prose.When(c.like != nil, "like for like, "), c.judged())
	if c.unfit != "" {
		headline = fmt.Sprintf("%s is unclear: %s.", c.Label, c.unfit)
	}
	raw, needed := c.raw.verdict(c.better, s.MinEffect), s.dataNeeded(c)
	mixed := c.like != nil && unit.Known(c.like.low) && raw != verdict && (raw == Better || raw == Worse) && math.Abs(c.raw.change-c.like.change) >= s.MinEffect
	s.add(topic, severity, headline,
		fmt.Sprintf("It went from %s to %s%s.", c.Unit.Format(c.before), c.Unit.Format(c.after), prose.When(c.like != nil || c.unfit != "", ", a raw change of %s", sayChange(c.raw.change))),
		prose.When(mixed, "Callers did fare %s, but the requests changed.", raw),
		prose.When(c.like != nil && c.matched < 0.8, "Only %s of the smaller side's requests have a like on the other.", unit.Share.Format(c.matched)),
		prose.When(unit.Known(needed), "About %s times as much data, from a longer time or more runs, should settle it.", unit.Count.Format(needed)),
		prose.When(verdict == Unclear && c.unfit == "" && !unit.Known(needed+c.raw.low), "An interval takes at least two runs a side, and better three."))
}

// slowTail names the percentiles that got worse, so that they cannot hide behind a median.
func (s *study) slowTail() finding.Finding {
	var clauses []string
	for _, f := range []table.Field{
		metric.DecodeSpeedSlow.Labelled("Decode speed P10"), metric.TTFT.P95.Field, metric.TTFT.P99.Field, metric.E2E.P95.Field, metric.E2E.P99.Field,
	} {
		if c := s.changes[f.Name]; s.verdict(c) == Worse {
			clauses = append(clauses, f.Label+" "+sayChange(c.judged().change))
		}
	}
	return finding.Finding{
		Topic: "slow_tail", Severity: finding.Warning, Headline: prose.When(len(clauses) > 0, "The slow tail is worse: %s.", prose.And(clauses...)),
	}
}

// explainOthers names what else got worse or better, such as errors.
func (s *study) explainOthers() {
	for _, f := range append(slices.Clone(ratios), figure{Field: metric.Throughput.Field}) {
		if c := s.changes[f.Name]; s.verdict(c) == Better || s.verdict(c) == Worse {
			s.explainChange(c.Name, c)
		}
	}
}

// explainHours points out a gain that is gone in peak hours, or a loss that shows only there.
func (s *study) explainHours() {
	for rows := range s.Hours.Groups(Metric) {
		quiet, busy := rows[0], rows[len(rows)-1]
		if busy.Text(Band) != bandNames[peak] {
			continue
		}
		apart := quiet.Number(LikeLow) > busy.Number(LikeHigh) || quiet.Number(LikeHigh) < busy.Number(LikeLow)
		vanishes := quiet.Text(Verdict) == Better && busy.Text(Verdict) != Better
		emerges := quiet.Text(Verdict) != Worse && busy.Text(Verdict) == Worse
		s.add("peak_hours", finding.Warning, prose.When(apart && (vanishes || emerges), "%s %s under load: like for like, %s in %s hours, but %s at the peak.",
			busy.Text(Label), cmp.Or(prose.When(vanishes, "loses its gain"), "is worse"), quiet.Format(Like), quiet.Text(Band), busy.Format(Like)))
	}
}

func (s *study) explainConditions() {
	const manyFailures = 0.05
	before, after := s.sides[0], s.sides[1]
	s.add("conditions", finding.Warning, prose.When(len(s.doubts) > 0, "The conditions differ."), strings.Join(s.doubts, " "),
		prose.When(before.detailed() && after.detailed(), "The like-for-like figures allow for the models, lengths and caching, but not for load."))
	from, to := before.sayModels(), after.sayModels()
	s.add("models", finding.Warning, prose.When(!s.alike.model && from != to, "The sides share no model, so the change includes that of the model."),
		fmt.Sprintf("Before: %s. After: %s.", cmp.Or(from, "not named"), cmp.Or(to, "not named")), "Token counts from different tokenizers are not quite alike.")
	for _, side := range s.sides {
		failed := side.value(metric.FailureRate.Field)
		s.add("failures", finding.Warning, prose.When(failed > manyFailures, "%s, %s of the requests failed; the speeds are only of the rest.",
			strings.ToUpper(side.name[:1])+side.name[1:], unit.Share.Format(failed)))
		s.add("mixed_runs", finding.Warning, prose.When(side.detailed() && len(side.tests()) > 1, "The runs %s have different settings, and are pooled.", side.name),
			"Their differences count as noise. To compare one load, name its run with --before and --after.")
		var clauses []string
		for row := range s.Repeats.Where(func(row table.Row) bool { return row.Text(Side) == side.name && row.Number(Unsteady) == 1 }).Rows() {
			clauses = append(clauses, row.Text(Label)+" by "+row.Format(Spread))
		}
		s.add("repeats", finding.Warning, prose.When(len(clauses) > 0, "The repeats %s differ by more than 20%%: %s.", side.name, prose.And(clauses...)),
			"Something other than the test is moving the result; find it, or run more repeats.")
	}
	for _, side := range s.ownViews() {
		for _, doubt := range analyze.Doubts(side.View) {
			s.add(doubt.Topic, doubt.Severity, doubt.Headline, doubt.Detail)
		}
	}
}

// ownViews returns a side for each view.
func (s *study) ownViews() []*side {
	if s.Before.View == s.After.View {
		return s.sides[:1]
	}
	return s.sides[:]
}

func (s *study) note() {
	var notes prose.Notes
	notes.Add(true, "Better and worse need a change of at least %s whose 95%% interval excludes zero. Same needs the whole interval within that much of zero.",
		unit.Share.Format(s.MinEffect))
	before, after := s.sides[0], s.sides[1]
	if before.detailed() && after.detailed() {
		matched := prose.And(prose.When(s.alike.model, "model"), prose.When(s.alike.known[0], "input length"),
			prose.When(s.alike.known[2], "output length"), prose.When(s.alike.known[1], "cache share"))
		notes.Add(matched != "", "Like for like is at equal %s.", matched)
		notes.Add(matched == "", "The sides have no models or token counts in common, so like for like cannot allow for a change in the requests.")
	}
	for _, c := range s.changes {
		notes.Add(c.judged().shortfall > 0, "An interval takes %d requests a side, and five beyond a percentile: 100 for P95, and 500 for P99.", fewestRequests)
	}
	for _, side := range s.sides {
		who := "The side " + side.name
		if before.cut == after.cut && (len(before.runs) > 1) == (len(after.runs) > 1) {
			who = "Each side"
		}
		notes.Add(side.detailed(), "%s is resampled by %s.%s", who, side.cut,
			prose.When(!side.daily && len(side.repeats) < 2, " The intervals cannot show how much one day or run differs from the next."))
		notes.Add(!side.detailed() && len(side.runs) > 1, "%s has only its tool's summaries: figures are means over the runs, and intervals come from their spread.", who)
		notes.Add(!side.detailed() && len(side.runs) == 1, "%s is one summary: only a mean with a reported deviation has an interval, which takes requests to be independent.", who)
		notes.Add(side.detailed() && len(side.runs) > max(1, len(side.repeats)), "The side %s leaves out runs that have a summary but no requests.", side.name)
		notes.Add(side.thinned, "The values %s are of every request; like for like, hours, plots and the intervals of percentiles are of about %s drawn at random.",
			side.name, unit.Count.Format(mostCalls))
	}
	for _, side := range s.ownViews() {
		for _, note := range analyze.SourceNotes(side.View) {
			notes.Add(true, "%s", note)
		}
	}
	s.Notes = notes
}
