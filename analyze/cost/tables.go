package cost

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

const (
	noPrice  = "none of it has a price"
	noDates  = "the logs have no dates"
	noBudget = "there is no --budget"
)

func text(name, label string) table.Field { return metric.Field(name, label, unit.Text, "", "") }

func usd(name, label string) table.Field { return metric.Field(name, label, unit.USD, "", noPrice) }

// The columns that reports lay out. Those of amounts are relabelled with their currency.
var (
	dollars, running = usd("cost_usd", "Cost, unrounded"), usd("running_usd", "Running total")

	Amount    = table.Field{Name: "amount", Unit: unit.Money}
	Step      = text("step", "Step")
	Date      = metric.Field("day", "Day", unit.Date, "", "")
	MonthPath = []table.Field{
		{Name: "spent", Label: "Spent", Unit: unit.Money, Missing: "it lies ahead"},
		{Name: "low", Label: "Low", Unit: unit.Money, Missing: "it is past"},
		{Name: "expected", Label: "Expected", Unit: unit.Money, Missing: "it is past"},
		{Name: "high", Label: "High", Unit: unit.Money, Missing: "it is past"},
		{Name: "budget", Label: "Budget", Unit: unit.Money, Missing: noBudget},
	}
)

// money describes an amount in the report's currency.
func (b *books) money(name, label, missing string) table.Field {
	return metric.Field(name, label+" ("+b.Question.Currency+")", unit.Money, "", missing)
}

func (b *books) accountFields() []table.Field {
	each := func(name, label, missing string) table.Field {
		field := b.money(name, label, missing)
		field.Unit = unit.Number
		return field
	}
	return []table.Field{
		b.money(Amount.Name, "Cost", noPrice), metric.Field("share", "Share", unit.Share, "", noPrice),
		metric.Requests.Field, metric.Unpriced.Labelled("Unpriced"),
		metric.Field("users", "Users", unit.Count, "", "the logs name none, or they are of several rows"),
		each("per_request", "Per request", noPrice), each("per_million_tokens", "Per 1M tokens", "no priced request has a token count"),
		b.money("per_user", "Per user", "the logs name none, or they are of several rows"),
	}
}

var tokenLabels = [tokenKinds]string{"Uncached input", "Cache read", "Cache write, 5 min", "Cache write, 1 h", "Output"}

func perKind(prefix, suffix string, measure unit.Unit, missing string) (fields []table.Field) {
	for kind, name := range [tokenKinds]string{"input", "cache_read", "cache_write", "cache_write_1h", "output"} {
		fields = append(fields, metric.Field(prefix+name, tokenLabels[kind]+suffix, measure, "", missing))
	}
	return fields
}

func (b *books) newTables() {
	const total = "it is a total"
	model, applies := metric.Model.Field, text("applies", "Applies to")
	b.Assumptions = table.New("assumptions",
		metric.Field("exchange_rate", b.Question.Currency+" to a US dollar", unit.Exact, "", ""), b.money("budget", "Budget for a month", ""),
		metric.Field("growth", "Growth in 30 days", unit.Change, "Of the forecast.", ""), b.money("hourly_rate", "Worth of an hour's waiting", ""))
	b.Prices = table.New("prices", slices.Concat([]table.Field{model, applies}, perKind("", "", unit.Exact, "only the log has its cost"), []table.Field{
		metric.Field("discount", "Discount", unit.Share, "", ""), metric.Field("edited", "Edited", unit.Exact, "1 once a price is changed in the workbook.", ""), text("source", "Source"),
	})...)
	b.Usage = table.New("usage", slices.Concat([]table.Field{text("purpose", "For"), model, applies}, perKind("tokens_", "", unit.Count, total), []table.Field{
		metric.Field("difference_usd", "Logged less list", unit.USD, "", total),
		metric.Field("unlisted_usd", "Logged, with no list price", unit.USD, "", total),
		usd("cost_usd", "Cost"),
	})...)
	b.Edits = table.New("edits", model, applies, metric.Field("edited", "Price or discount edited", unit.Exact, "", ""))
	b.Unpriced = table.New("unpriced", model, metric.Unpriced.Labelled("Requests"), metric.InputTokens.Field, metric.OutputTokens.Field)
	b.Bases = table.New("bases", text("basis", "The amounts are"), b.money(Amount.Name, "Cost", ""), metric.Requests.Labelled("Answers"))
	b.Disputed = table.New("logged_and_list", model, b.money("logged", "Logged", ""), b.money("list", "At the price list", ""),
		metric.Field("difference", "Difference", unit.Change, "", "the list has it free"), text("basis", "Charged here"))
	b.Bridge = table.New("bridge", text("driver", "Driver"), usd("change_usd", "Change, unrounded"), b.money("change", "Change", ""))
	b.Waterfall = table.New("waterfall", Step, b.money(Amount.Name, "Amount", ""))
	stages := []table.Field{model, usd("baseline_usd", "Baseline")}
	for driver, name := range driverNames {
		stages = append(stages, usd("after_"+name+"_usd", "After: "+driverLabels[driver]))
	}
	for _, when := range []string{"before", "after"} {
		stages = append(stages, perKind(when+"_", ", paid "+when, unit.Number, total)...)
		stages = append(stages, metric.Field(when+"_waste", "Input wasted "+when, unit.Share, "", total))
	}
	b.BridgeByModel = table.New("bridge_by_model", stages...)
	b.Forecast = table.New("forecast", text("period", "Period"), b.money("low", "Low", ""), b.money("expected", "Expected", ""), b.money("high", "High", ""),
		b.money("over_budget", "Over budget", noBudget),
		usd("low_usd", "Low, unrounded"), usd("expected_usd", "Expected, unrounded"), usd("high_usd", "High, unrounded"))
	b.Month = table.New("month", slices.Concat([]table.Field{Date}, MonthPath,
		[]table.Field{usd("spent_usd", "Spent"), usd("path_usd", "Spent and expected")})...)
}

func (b *books) newScenarios(when string) *table.Table {
	const unknownCost = "the scenario's cost is unknown"
	return table.New("budget_lines", text("scenario", "Scenario"), text("demand", "Demand"),
		b.money(Amount.Name, "Cost "+when, unknownCost), b.money("change", "Change", unknownCost),
		metric.Field("saved_hours", "Hours of waiting saved", unit.Count, "", "the logs have no durations"),
		b.money("saved_value", "Their worth", "there is no --hourly-rate"), usd("cost_usd", "Cost, unrounded"))
}

func (b *books) summarise() {
	change, monthEnd, runsOut := none(), none(), none()
	changeLabel, monthLabel := "Change from the baseline", "Month end"
	if v := b.variance; v != nil {
		if change = b.step(v.stages[0], v.stages[drivers]); b.Question.Period == (Days{}) {
			changeLabel = "Change in " + v.after.From.month(0).String() // and not in the cost beside it
		}
	}
	if o := b.outlook; o != nil {
		monthEnd, runsOut = b.amount(o.atEnd.expected), o.dayBudgetRunsOut()
		monthLabel = fmt.Sprintf("End of %s%s", o.month, prose.When(o.lacking > 0, ", without the days not logged"))
	}
	b.Summary = table.New("summary", b.money(Amount.Name, "Cost", noPrice), metric.Requests.Field, metric.Unpriced.Field,
		b.money("change", changeLabel, "there is no baseline"), b.money("month_end", monthLabel, "there is no forecast"),
		metric.Field("over_budget", "Against the budget", unit.Change, "", noBudget),
		metric.Field("budget_runs_out_day", "Budget runs out on day", unit.Exact, "Of the month.", "there is no --budget, or it lasts"), dollars)
	all := b.charged.entries
	b.Summary.Append(ifCosted(all, b.amount(b.total)), total(all, requests), total(all, unpriced),
		change, monthEnd, monthEnd.Over(b.budget).Minus(number(1)), runsOut, ifCosted(all, number(total(all, net))).Value())
}
