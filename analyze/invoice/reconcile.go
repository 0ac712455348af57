package invoice

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Reconciliation sets an invoice beside the logs. A gap is invoiced less logged.
type Reconciliation struct {
	Totals   *table.Table // one row
	Lines    *table.Table
	Parts    *table.Table // whole cents, which add up to the gap in Totals
	Findings []finding.Finding
	Notes    prose.Notes
}

// The columns that are the same in every currency.
var (
	Part    = metric.Field("part", "Likely cause", unit.Text, "", "")
	Matches = metric.Field("matches", "Matches", unit.Flag, "The gap is within half a cent for each row of the invoice.", "")
)

// Cause returns a part's name as people would say it.
func Cause(name string) string {
	for _, words := range partWords {
		if words.name == name {
			return strings.ToUpper(words.cause[:1]) + words.cause[1:]
		}
	}
	return name
}

// Reconcile compares the invoice with a period of the logs. A US dollar is worth rate in the invoice's currency.
func (inv *Invoice) Reconcile(ctx context.Context, view *store.View, period store.Period, rate float64) (*Reconciliation, error) {
	inv = new(*inv) // since match may find that it is not by model
	lines, outside, err := inv.match(ctx, view, period, rate)
	if err != nil {
		return nil, err
	}
	// A price is a model's if the invoice shows it on several days, and otherwise everything's.
	daily := inv.byDate && !inv.monthly
	seriesOf := func(l *line) string { return prose.When(daily, "%s", l.model) }
	series, ratios := map[string][]*line{}, map[string]float64{}
	for _, l := range lines {
		series[seriesOf(l)] = append(series[seriesOf(l)], l)
	}
	for name, lines := range series {
		ratios[name] = steadyRatio(lines)
	}
	var (
		total    line
		sums     parts
		matching int
		prices   prose.Notes
		byDay    = map[time.Time]float64{}
	)
	for _, l := range lines {
		ratio := ratios[seriesOf(l)]
		split := l.split(ratio)
		for p, amount := range split {
			sums[p] += amount
		}
		total.invoiced, total.logged = total.invoiced+l.invoiced, total.logged+l.logged
		total.inLogs, total.unpriced = total.inLogs || l.inLogs, total.unpriced+l.unpriced
		byDay[l.date] += split[unexplained]
		if l.matches() {
			matching++
		}
		prices.Add(split[priceDiffers] != 0, "The invoice is steadily %.3f times the logs%s.", ratio, prose.When(daily && inv.byModel, " for %s", l.model))
	}
	total.rows, total.invoiced, total.logged = 1, cents(total.invoiced), cents(total.logged)

	r := &Reconciliation{
		Totals: table.New("invoice", inv.amountFields()...),
		Lines:  inv.lineTable(lines, view.Zone),
		Parts:  table.New("invoice_gap", Part, inv.money("gap", "Gap", "")),
	}
	r.Totals.Append(total.amounts()...)
	r.Totals.Column(inv.money("gap", "", "")).Numbers[0] = cents(total.gap())
	sums[rounding] = total.gap()
	for p := range rounding {
		sums[p] = cents(sums[p])
		sums[rounding] -= sums[p]
	}
	for p, amount := range sums {
		r.Parts.Append(partWords[p].name, cents(amount))
	}
	r.Findings = inv.explain(&total, sums, matching, len(lines), prices)
	if daily && seesaws(byDay) {
		r.Findings = append(r.Findings, finding.Finding{Topic: "invoice_time_zone", Severity: finding.Warning,
			Headline: "The days' gaps go both ways and mostly cancel, so the invoice likely counts days in another time zone.",
			Detail:   fmt.Sprintf("This report's days are in %s. Give the invoice's zone with --tz.", view.Zone)})
	}
	r.Notes.Add(!period.Until.IsZero(), "The invoice is compared with the logs from %s to %s.",
		period.From.In(view.Zone).Format(time.DateOnly), period.Until.Add(-1).In(view.Zone).Format(time.DateOnly))
	r.Notes.Add(inv.described && !inv.byModel, "The invoice's descriptions name no model of the logs, so all models are compared together.")
	r.Notes.Add(!inv.currencyStated, "The invoice names no currency, and is taken to be in %s.", inv.currency)
	r.Notes.Add(len(outside) > 0, "Left out for being outside the period: %s of the invoice, worth %s.",
		unit.Plural(float64(len(outside)), "row"), inv.show(sum(outside)))
	return r, nil
}

func cents(amount float64) float64 { return math.Round(amount*100) / 100 }

func (inv *Invoice) show(amount float64) string {
	return unit.Amount(amount, inv.currency)
}

func (inv *Invoice) money(name, label, missing string) table.Field {
	return metric.Field(name+"_"+strings.ToLower(inv.currency), label+" ("+inv.currency+")", unit.Money, "", missing)
}

func (inv *Invoice) amountFields() []table.Field {
	return []table.Field{
		inv.money("invoiced", "Invoiced", "the invoice has no such line"),
		inv.money("logged", "From the logs", "the logs have no such calls, or no price for them"),
		inv.money("gap", "Gap", "neither side has an amount"),
	}
}

// amounts returns the line's values for amountFields.
func (l *line) amounts() []any {
	only := func(known bool, amount float64) float64 {
		if !known {
			return unit.Unknown()
		}
		return amount
	}
	return []any{only(l.rows > 0, l.invoiced), only(l.costKnown(), l.logged), only(l.rows > 0 || l.costKnown(), l.gap())}
}

func (inv *Invoice) lineTable(lines []*line, zone *time.Location) *table.Table {
	date, model := inv.dateDimension().Field, metric.Model.Field
	date.Missing, model.Missing = "the row has no date", "the row names no model"
	figures := append(inv.amountFields(), Matches)
	t := table.New("invoice_lines", slices.Concat([]table.Field{date, model}, figures)...)
	for _, l := range lines {
		start, name, matches := unit.Unknown(), "", 0
		if !l.date.IsZero() {
			start = float64(inv.periodOf(l.date, zone).From.UnixMicro())
		}
		if inv.byModel || l.adjustment > 0 {
			name = l.name
		}
		if l.matches() {
			matches = 1
		}
		t.Append(slices.Concat([]any{start, name}, l.amounts(), []any{matches})...)
	}
	keys := slices.DeleteFunc([]table.Field{date, model}, func(f table.Field) bool { return t.Column(f).Empty() })
	return t.Select(append(keys, figures...)...)
}

// explain states the gap, and then each part that is a tenth of them all.
func (inv *Invoice) explain(total *line, sums parts, matching, lines int, prices []string) []finding.Finding {
	summary := finding.Finding{Topic: "invoice", Severity: finding.Warning,
		Headline: fmt.Sprintf("The invoice is %s and the logs account for %s, a gap of %s.",
			inv.show(total.invoiced), inv.show(total.logged), inv.show(total.gap())),
		Detail: fmt.Sprintf("Lines that match within rounding: %d of %d.", matching, lines)}
	if !total.costKnown() {
		summary.Headline = fmt.Sprintf("The invoice is %s, and the logs have no cost to set against it.", inv.show(total.invoiced))
	}
	if matching == lines {
		summary.Severity, summary.Headline = finding.Info, fmt.Sprintf("The invoice of %s matches the logs.", inv.show(total.invoiced))
	}
	findings := []finding.Finding{summary}
	var gross float64
	for _, amount := range sums[:rounding] {
		gross += math.Abs(amount)
	}
	for p := range rounding {
		if words := partWords[p]; sums[p] != 0 && 10*math.Abs(sums[p]) >= gross {
			findings = append(findings, finding.Finding{Topic: "invoice_" + words.name, Severity: finding.Info,
				Headline: fmt.Sprintf("%s of the invoice's gap likely comes from %s.", inv.show(sums[p]), words.cause),
				Detail:   prose.Paragraph(prose.When(p == priceDiffers, "%s", strings.Join(prices, " ")), words.advice)})
		}
	}
	return findings
}
