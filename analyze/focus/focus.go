// Package focus lays costs out as version 1.2 of the FinOps Open Cost and Usage Specification.
package focus

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Options says what to export.
type Options struct {
	Period   store.Period
	By       []metric.Dimension // besides day, provider, model, team and tag
	Currency string             // an ISO code
	Rate     float64            // what a US dollar is worth in it
}

func sum(name, aggregate string) metric.Metric {
	return metric.NewPriced(table.Field{Name: name, Unit: unit.Number}, aggregate)
}

var (
	gross    = sum("gross", metric.Dollars(metric.Sum("gross_pusd")))
	tokens   = sum("tokens", metric.Sum("CASE WHEN cost_pusd > 0 THEN input::BIGINT + coalesce(output, 0) END"))
	attempts = sum("attempts", metric.Count("cost_pusd > 0"))
)

// Export returns a row for each day and group, with times to be written in UTC.
// FOCUS allows no unknown cost, so groups that have no other are left out, and a note says so.
func Export(ctx context.Context, view *store.View, o Options) (rows *table.Table, notes prose.Notes, err error) {
	custom := metric.With([]metric.Dimension{metric.Team}, slices.DeleteFunc(slices.Clone(o.By), func(d metric.Dimension) bool {
		return d.Unit.IsInstant() || d == metric.Provider || d == metric.Model || d == metric.Tag
	})...)
	by := append([]metric.Dimension{metric.Day, metric.Provider, metric.Model, metric.Tag}, custom...)
	if err := metric.NewBatch(view).CheckGroups(ctx, by); err != nil {
		return nil, nil, fmt.Errorf("FOCUS also groups by day, provider, model, team and tag: %w", err)
	}
	usage, err := metric.Query{
		Name: "focus", By: by,
		Metrics: []metric.Metric{metric.Cost, gross, tokens, attempts, metric.Unpriced}, Where: o.Period.SQL(),
	}.Run(ctx, view)
	if err != nil {
		return nil, nil, err
	}
	var unpriced float64
	for row := range usage.Rows() {
		if !unit.Known(row.Number(metric.Day.Field)) {
			return nil, nil, errors.New("FOCUS needs the date of each charge, and these logs have none")
		}
		unpriced += metric.Unpriced.Of(row)
	}
	notes.Add(unpriced > 0, "The FOCUS file has no cost for %s: it leaves out a group that has no priced call, and counts the rest in x_UnpricedRequests.",
		unit.Plural(unpriced, "unpriced request"))
	usage = usage.Where(func(row table.Row) bool { return unit.Known(metric.Cost.Of(row)) })

	// There may be a million rows, so columns that are alike share their values.
	rows = table.New("focus")
	add := func(column table.Column, names ...string) {
		for _, name := range names {
			named := column
			named.Name = name
			rows.Columns = append(rows.Columns, &named)
		}
	}
	texts := func(of func(table.Row) string) table.Column {
		column := table.Column{Field: table.Field{Unit: unit.Text}, Texts: make([]string, usage.Len())}
		for row := range usage.Rows() {
			column.Texts[row.Index] = of(row)
		}
		return column
	}
	numbers := func(of func(table.Row) float64) table.Column {
		column := table.Column{Field: table.Field{Unit: unit.Number}, Numbers: make([]float64, usage.Len())}
		for row := range usage.Rows() {
			column.Numbers[row.Index] = of(row)
		}
		return column
	}
	fixed := func(name, value string) { add(texts(func(table.Row) string { return value }), name) }
	empty := texts(func(table.Row) string { return "" })
	label := func(d metric.Dimension) table.Column {
		return texts(func(row table.Row) string { return cmp.Or(row.Text(d.Field), "Unknown") })
	}
	period := func(name string, d metric.Dimension) {
		start, end := table.Column{Field: empty.Field}, table.Column{Field: empty.Field}
		var (
			at          store.Period
			from, until string
		)
		for _, day := range usage.Column(metric.Day.Field).Numbers { // which are in order
			if instant := unit.Instant(day, view.Zone); !instant.Before(at.Until) {
				at = d.PeriodAt(instant)
				from, until = at.From.UTC().Format(time.RFC3339), at.Until.UTC().Format(time.RFC3339)
			}
			start.Texts, end.Texts = append(start.Texts, from), append(end.Texts, until)
		}
		add(start, name+"Start")
		add(end, name+"End")
	}
	fixed("BillingAccountId", "hindcast-estimate")
	add(empty, "BillingAccountName")
	fixed("BillingCurrency", o.Currency)
	period("BillingPeriod", metric.Month)
	period("ChargePeriod", metric.Day)
	fixed("ChargeCategory", "Usage")
	add(empty, "ChargeClass")
	fixed("ChargeDescription", "Estimated from request logs; not an invoice")
	fixed("ChargeFrequency", "Usage-Based")
	add(numbers(func(row table.Row) float64 { return o.Rate * metric.Cost.Of(row) }), "BilledCost", "ContractedCost", "EffectiveCost")
	add(numbers(func(row table.Row) float64 { return o.Rate * gross.Of(row) }), "ListCost")
	add(numbers(func(row table.Row) float64 { amount, _ := quantity(row); return amount }), "PricingQuantity")
	add(texts(func(row table.Row) string { _, of := quantity(row); return of }), "PricingUnit")
	add(empty, "InvoiceId")
	add(label(metric.Provider), "InvoiceIssuerName", "ProviderName", "PublisherName")
	fixed("ServiceCategory", "AI and Machine Learning")
	fixed("ServiceSubcategory", "Generative AI")
	add(label(metric.Model), "ServiceName")
	add(texts(func(row table.Row) string { return tagObject(row.Text(metric.Tag.Field)) }), "Tags")
	fixed("x_Estimated", "true")
	for _, d := range custom {
		add(*usage.Column(d.Field), "x_"+strings.ReplaceAll(d.Label, " ", "_"))
	}
	add(*usage.Column(metric.Unpriced.Field), "x_UnpricedRequests")
	return rows, notes, nil
}

// quantity is what a row's cost paid for. A log may give costs and no tokens.
func quantity(row table.Row) (amount float64, of string) {
	if unit.Known(tokens.Of(row)) {
		return tokens.Of(row), "Tokens"
	}
	return attempts.Of(row), "Requests"
}

// tagObject writes tags as FOCUS does: a JSON object, with true for a tag that has no value.
func tagObject(label string) string {
	if label == "" {
		return ""
	}
	object := map[string]any{}
	for tag := range strings.SplitSeq(label, request.TagSeparator) {
		at := strings.IndexAny(tag, ":=")
		if at < 0 {
			object[tag] = true
			continue
		}
		key, value := strings.TrimSpace(tag[:at]), strings.TrimSpace(tag[at+1:])
		if earlier, ok := object[key].(string); ok {
			value = earlier + request.TagSeparator + value
		}
		object[key] = value
	}
	text, _ := json.Marshal(object) // strings and booleans cannot fail
	return string(text)
}
