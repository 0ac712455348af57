// Package cost answers finance's questions: who spent what, why it changed, and what comes next.
//
// Every amount is a formula over the prices, the discounts, the exchange rate, the growth
// and the budget, so that a workbook can follow an edit to the cent. The logs enter only as
// sums of tokens.
package cost

import (
	"context"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Question is what the user asks. Its amounts are in its currency, and its numbers are unknown if not given.
type Question struct {
	By               []metric.Dimension // none for teams, or models if the logs name no team
	Period, Baseline Days               // the zero value for all the logs, and for the period before
	Currency         string
	ExchangeRate     float64 // of the currency, to a dollar
	Budget           float64 // for a month
	Growth           float64 // in 30 days, instead of the logs' own
	HourlyRate       float64 // what an hour of waiting costs
	Scenarios        []Scenario
}

// NewQuestion returns one that gives nothing.
func NewQuestion() Question {
	return Question{Currency: "USD", ExchangeRate: 1, Budget: unit.Unknown(), Growth: unit.Unknown(), HourlyRate: unit.Unknown()}
}

// A Scenario is what a what-if does under one kind of demand.
type Scenario struct {
	Name, Demand string
	CostFactor   float64
	HoursSaved   float64 // for each dollar that is spent today
}

// A Statement is the answer. A table that does not apply has no rows.
type Statement struct {
	Logs     analyze.Period
	Period   Days // the zero value if the logs have no dates
	Charged  Days // Period, widened to any strays that the chargeback has
	Currency string
	By       []metric.Dimension

	Summary     *table.Table // one row
	Assumptions *table.Table // one row
	Prices      *table.Table
	Chargeback  *table.Table // every account, as plain numbers
	Shown       *table.Table // its largest rows, the others together, and the total
	Unpriced    *table.Table
	Bases       *table.Table // what kind of figure the amounts are
	Disputed    *table.Table // the models whose logged cost is not their list cost
	Bridge      *table.Table
	Waterfall   *table.Table // the bridge between its two totals
	Forecast    *table.Table
	Month       *table.Table // day by day, added up
	Scenarios   *table.Table

	// The workings.
	Accounts, Usage, BridgeByModel, Edits *table.Table

	NoBridge, NoForecast string // why, if there is none

	Findings []finding.Finding
	Notes    prose.Notes
}

type expr = *formula.Expr

func number(v float64) expr { return formula.Const(v) }

func none() expr { return number(unit.Unknown()) }

// books is a statement in the making.
type books struct {
	*Statement
	Question
	view     *store.View
	calendar calendar
	history  []entry // by day, over all the logs
	tariffs  map[tariffKey]*tariff

	exchange, budget, growth, hourlyRate expr
	total                                expr // of the period, in dollars

	charged  charged
	variance *variance // nil without a baseline
	outlook  *outlook  // nil without dates
}

// Run draws up the statement of a view.
func Run(ctx context.Context, view *store.View, q Question) (_ *Statement, err error) {
	b := &books{Statement: &Statement{Currency: q.Currency}, Question: q, view: view, tariffs: map[tariffKey]*tariff{}}
	b.exchange, b.budget, b.hourlyRate = formula.Input(q.ExchangeRate), formula.Input(q.Budget), formula.Input(q.HourlyRate)
	if b.Logs, err = analyze.FindPeriod(ctx, view); err != nil {
		return nil, err
	}
	if b.Logs.Empty {
		return nil, analyze.ErrNoRequests
	}
	b.newTables()
	for _, step := range []func(context.Context) error{b.readCalendar, b.chooseDimensions, b.openAccounts} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	b.Charged = b.Statement.Period.widenedTo(b.charged.entries)
	b.chargeBack()
	if err := b.bridge(); err != nil {
		return nil, err
	}
	b.forecast()
	b.summarise()
	b.listBases()
	b.listUnpriced()
	b.listDisputes()
	b.listAssumptions()
	b.explain()
	b.addNotes()
	return b.Statement, nil
}

// cents rounds dollars to whole hundredths of the currency.
func (b *books) cents(dollars expr) expr {
	return dollars.Times(b.exchange).Times(number(100)).Plus(number(0.5)).Floor()
}

// amount is dollars as they are shown.
func (b *books) amount(dollars expr) expr { return b.cents(dollars).Over(number(100)) }

// step is the amount from one running total to the next. Rounding the totals
// and not the steps is what makes the steps add up, in a spreadsheet too.
func (b *books) step(from, to expr) expr { return b.cents(to).Minus(b.cents(from)).Over(number(100)) }
