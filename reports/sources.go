package reports

import (
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/reports/doc"
)

// groupSection shows the groups that the user asked for.
func groupSection(a *analyze.Analysis) doc.Section {
	var names []string
	for _, dimension := range a.By {
		names = append(names, dimension.Name)
	}
	main := []metric.Metric{metric.Requests, metric.Failed, metric.OutputTokens, metric.CacheHitRate,
		metric.Cost, metric.TTFT.P50, metric.E2E.P50, metric.E2E.P99, metric.DecodeSpeed}
	waste := []metric.Metric{
		metric.CacheSaved, metric.Replays, metric.Retried, metric.FailedAttempts, metric.WastedTime, metric.RetryWaste, metric.Unpriced}
	title, summary := "By "+strings.Join(names, " and "), view(a.Summary, a.By, slices.Concat(main, waste)...)
	if !a.By[0].Unit.IsInstant() && len(a.By) == 1 {
		summary = summary.Descending(metric.Requests.Field)
	}
	var b blocks
	b.grid(doc.Grid{Title: title, Table: view(summary, a.By, main...)}, "")
	b.grid(doc.Grid{Title: "Savings and waste " + strings.ToLower(title), Table: view(summary, a.By, waste...)}, "")
	b.grid(doc.Grid{Title: "Every figure by group", Table: a.Summary, Depth: doc.Workbook}, "")
	return doc.Section{Title: "Groups", Blocks: b}
}

func qualitySection(a *analyze.Analysis) doc.Section {
	var b blocks
	b.grid(doc.Grid{Title: "Coverage", Table: a.Coverage, Depth: doc.Page,
		Caption: "A figure uses only the requests that have what it needs. An answer is a successful attempt that reached a provider."}, "")
	b.grid(doc.Grid{Title: "Files", Table: a.Sources, Depth: doc.Page}, "")
	return doc.Section{Title: "Data quality", Blocks: b}
}
