package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/unit"
)

// modelShares returns each model's part of the requests, or of the runs.
func (s *side) modelShares() map[string]float64 {
	shares := map[string]float64{}
	if !s.detailed() {
		for _, run := range s.runs {
			shares[run.Model] += 1 / float64(len(s.runs))
		}
		return shares
	}
	for row := range s.models.Rows() {
		if requests := metric.Requests.Of(row); requests > 0 {
			shares[row.Text(metric.Model.Field)] = requests / metric.Requests.Of(s.total)
		}
	}
	return shares
}

// sayModels names the side's models, as its requests or else its summaries do.
func (s *side) sayModels() string {
	names := slices.Collect(maps.Keys(s.modelShares()))
	for _, run := range s.runs {
		names = append(names, run.Model)
	}
	slices.Sort(names)
	return prose.Few(slices.Compact(names)...)
}

// saySetting lists the values that the side's runs have for a setting.
func (s *side) saySetting(name string) string {
	var texts []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(valuesOf(s.runs, name)))) {
		texts = append(texts, unit.Number.Format(value))
	}
	return strings.Join(texts, "/")
}

// compareConditions lists what the sides were asked to do, and notes where that differs.
func (s *study) compareConditions() {
	const shareGap = 0.05
	before, after := s.sides[0], s.sides[1]
	add := func(name, from, to string, differs bool) {
		if s.Conditions.Append(name, from, to, flagOf(differs)); differs {
			s.doubts = append(s.doubts, fmt.Sprintf("%s went from %s to %s.", name, from, to))
		}
	}
	share := func(name string, from, to float64) {
		if unit.Known(from + to) {
			add(name, unit.Share.Format(from), unit.Share.Format(to), math.Abs(to-from) > shareGap)
		}
	}
	for _, m := range []metric.Metric{metric.InputMean, metric.OutputMean} {
		if from, to := before.value(m.Field), after.value(m.Field); unit.Known(from + to) {
			add(m.Label, unit.Plural(from, "token"), unit.Plural(to, "token"), math.Abs(to-from) > min(s.MinEffect, DefaultMinEffect)*from)
		}
	}
	share(metric.CacheHitRate.Label, before.value(metric.CacheHitRate.Field), after.value(metric.CacheHitRate.Field))
	share("Share in peak hours", before.peakShare(), after.peakShare())
	if from, to := before.modelShares(), after.modelShares(); s.alike.model {
		either := maps.Clone(from)
		maps.Copy(either, to)
		for _, name := range slices.Sorted(maps.Keys(either)) {
			if name != "" && math.Abs(to[name]-from[name]) > shareGap {
				share("Share of "+name, from[name], to[name])
			}
		}
	}
	for _, setting := range analyze.RunSettings {
		// A run that has no cap or rate saves none, which is a setting too.
		if from, to := before.saySetting(setting.Name), after.saySetting(setting.Name); from+to != "" && len(before.runs) > 0 && len(after.runs) > 0 {
			add(setting.Label, orNone(from), orNone(to), from != to)
		}
	}
}

func orNone(setting string) string {
	if setting == "" {
		return "none"
	}
	return setting
}
