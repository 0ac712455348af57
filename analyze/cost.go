package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Where costs come from.
var (
	CostFromFile = costFrom(store.Own, "cost_from_price_file_usd", "From your prices")
	CostFromLog  = costFrom(store.Logged, "cost_from_log_usd", "From the log")
	CostFromBook = costFrom(store.Book, "cost_from_price_book_usd", "From the price book")

	// CostShare is a column of the Models and Teams tables.
	CostShare = metric.Field("cost_share", "Share of cost", unit.Share, "Of the cost that is known.", metric.Cost.Missing)
)

func costFrom(basis store.Basis, name, label string) metric.Metric {
	from := fmt.Sprintf("cost_basis = %d", basis)
	return metric.NewPriced(field(name, label, unit.USD, ""),
		metric.Dollars(metric.Sum("CASE WHEN "+from+" THEN cost_pusd END")))
}

// The metrics of the tables by model and by team.
var (
	perTeam = []metric.Metric{
		metric.Requests, metric.InputTokens, metric.OutputTokens, metric.CacheHitRate, metric.CacheHitShare,
		metric.CacheSaved, metric.Cost, metric.CostPerRequest, metric.Unpriced, metric.RetryWaste,
	}
	perModel = slices.Concat(perTeam, []metric.Metric{
		metric.TTFT.P50, metric.E2E.Samples, metric.E2E.P50, metric.E2E.P99, metric.DecodeSpeed, metric.DecodeSpeedSlow,
	})
	costSources = []metric.Metric{CostFromLog, CostFromFile, CostFromBook}
)

func modelsQuery() metric.Query {
	return metric.Query{
		Name: "models", By: []metric.Dimension{metric.Model},
		Metrics: slices.Concat(perModel, costSources, phaseMetrics(), []metric.Metric{RateLimited}),
	}
}

func teamsQuery() metric.Query {
	return metric.Query{
		Name: "teams", By: []metric.Dimension{metric.Team}, Metrics: slices.Concat(perTeam, []metric.Metric{metric.InputMean}),
	}
}

// breakDown gives the figures for each model and each team, the costliest first.
func (a *analyst) breakDown() {
	models := a.models.Descending(metric.Requests.Field)
	a.PhaseBars = phaseBars(a.Total, models)
	models = a.byCost(models)
	a.Models = models.Select(append(withKey(metric.Model, perModel...), CostShare)...)
	a.Pricing = models.Select(append(withKey(metric.Model, costSources...), metric.Unpriced.Field)...).Named("pricing")

	if !a.has(withTeam) {
		a.teams = a.teams.Head(0)
	}
	a.Teams = a.byCost(a.teams.Descending(metric.Requests.Field).Select(withKey(metric.Team, perTeam...)...))
}

func withKey(key metric.Dimension, metrics ...metric.Metric) []table.Field {
	return append([]table.Field{key.Field}, metric.Fields(metrics...)...)
}

func (a *analyst) byCost(t *table.Table) *table.Table {
	t.Derive(CostShare, func(row table.Row) float64 { return unit.Ratio(metric.Cost.Of(row), metric.Cost.Of(a.Total)) })
	return t.Descending(metric.Cost.Field)
}

// modelOf names a row's model in a sentence or a chart.
func modelOf(row table.Row) string { return cmp.Or(row.Text(metric.Model.Field), "(unnamed model)") }

// unusedPrices warns of a price file that priced nothing, as a misspelt name would cause.
func (a *analyst) unusedPrices() []finding.Finding {
	if a.view.Prices == nil || len(a.view.Discounts) > 0 || a.Period.Empty || unit.Known(CostFromFile.Of(a.Total)) {
		return nil
	}
	return []finding.Finding{{
		Topic: "unused_prices", Severity: finding.Warning, Headline: "Your price file priced no request.",
		Detail: "Check its model names and dates against the logs. The costliest model there is " + modelOf(a.Models.Row(0)) + ".",
	}}
}
