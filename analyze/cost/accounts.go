package cost

import (
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// charged is the traffic of the period. It may have a million accounts, so only the live ones have entries.
type charged struct {
	entries []entry      // with their days
	tallies *table.Table // a row for each account, in the order of their names
	ranking []int        // those rows, the costliest first
	users   float64      // of all of them

	live map[int][]entry // by row, for the first mostLive of the ranking
	rest []entry         // of the other accounts together
}

// A tally is what the chargeback needs to know of some traffic.
type tally struct {
	dollars                      float64 // unknown if nothing is known of the cost
	requests, unpriced, users    float64
	pricedRequests, pricedTokens float64
}

var (
	netSum = sum("net", "CASE WHEN bool_or(gross_pusd > 0) OR count(cost_basis) = count(*) THEN "+metric.Dollars(metric.Sum("cost_pusd"))+" END")

	unpricedSum      = sum("unpriced", metric.Count("counted AND cost_basis IS NULL"))
	pricedRequestSum = sum("priced_requests", metric.Count("is_request AND cost_basis IS NOT NULL"))
	pricedTokenSum   = sum("priced_tokens", metric.Sum(fmt.Sprintf(
		"CASE WHEN cost_basis != %d AND failed IS NOT TRUE THEN coalesce(input, 0)::BIGINT + coalesce(output, 0) ELSE 0 END", free)))
	userCount = metric.New(table.Field{Name: "users", Unit: unit.Count}, `nullif(count(DISTINCT "user") FILTER ("user" != 0), 0)`)

	tallySums = []metric.Metric{netSum, metric.Requests, unpricedSum, userCount, pricedRequestSum, pricedTokenSum}
)

// tally returns that of the account in a row.
func (c *charged) tally(row int) tally {
	sums := c.tallies.Columns[len(c.tallies.Columns)-len(tallySums):]
	at := func(i int) float64 { return sums[i].Numbers[row] }
	return tally{at(0), at(1), at(2), at(3), at(4), at(5)}
}

// together adds up the accounts in some rows. Their users may be the same, and are unknown.
func (c *charged) together(rows []int) tally {
	all, dollars := tally{users: unit.Unknown()}, make([]float64, len(rows))
	for i, row := range rows {
		t := c.tally(row)
		dollars[i] = t.dollars
		all.requests, all.unpriced = all.requests+t.requests, all.unpriced+t.unpriced
		all.pricedRequests, all.pricedTokens = all.pricedRequests+t.pricedRequests, all.pricedTokens+t.pricedTokens
	}
	all.dollars = table.SumOfKnown(dollars)
	return all
}

// Unattributed stands for the name of traffic that has none.
const Unattributed = "(unattributed)"

func (b *books) chooseDimensions(ctx context.Context) error {
	if b.Statement.By = b.Question.By; len(b.Question.By) > 0 {
		return nil
	}
	teams, err := b.view.Integers(ctx, "SELECT count(*) FROM (FROM "+store.Facts+" WHERE team != 0 LIMIT 1)")
	if err != nil {
		return err
	}
	if b.Statement.By = []metric.Dimension{metric.Team}; teams[0] == 0 {
		b.Statement.By = []metric.Dimension{metric.Model}
	}
	return nil
}

// periodSQL selects the period that the user gave, if any.
func (b *books) periodSQL() string { return b.Question.Period.In(b.view.Zone).SQL() }

func (b *books) openAccounts(ctx context.Context) error {
	c := &b.charged
	if err := metric.NewBatch(b.view).CheckGroups(ctx, b.Statement.By); err != nil {
		return err
	}
	all, err := metric.Query{Name: "users", Where: b.periodSQL(), Metrics: []metric.Metric{userCount}}.Row(ctx, b.view)
	if err != nil {
		return err
	}
	tallies, groups, err := metric.Query{Name: "accounts", Where: b.periodSQL(), By: b.Statement.By, Metrics: tallySums}.Groups(ctx, b.view)
	switch {
	case err != nil:
		return err
	case tallies.Len() == 0:
		return fmt.Errorf("no request is in %s; the logs cover %s", b.Question.Period, b.calendar.logged)
	}
	c.tallies, c.ranking, c.users, c.live = tallies, tallies.Ranking(netSum.Field), userCount.Of(all), map[int][]entry{}

	var live []uint64
	rows := map[float64]int{}
	for _, row := range c.ranking[:min(len(c.ranking), mostLive)] {
		live, rows[metric.Tell(groups[row])] = append(live, groups[row]), row
	}
	ledger, err := b.readHistory(ctx, live)
	for _, e := range ledger {
		if row, isLive := rows[e.account]; isLive {
			c.live[row] = append(c.live[row], e)
		} else {
			c.rest = append(c.rest, e)
		}
	}
	return err
}

// readHistory also returns the period's entries by live account. One pass serves both, unless that would make too many entries.
func (b *books) readHistory(ctx context.Context, live []uint64) (ledger []entry, err error) {
	const mostDaily = 100
	noAccount := key("account", "NULL")
	byAccount := metric.Among(noAccount.Field, b.Statement.By, live)
	daily := byAccount
	if len(live) > mostDaily {
		daily = noAccount
	}
	if b.history, err = b.readLedger(ctx, true, daily, ""); err != nil {
		return nil, err
	}
	if b.charged.entries = b.history; b.Question.Period != (Days{}) {
		b.charged.entries = within(b.history, b.Question.Period)
	}
	if daily == byAccount {
		return b.charged.entries, nil
	}
	return b.readLedger(ctx, false, byAccount, b.periodSQL())
}

// names returns the keys of the account in a row, as they are shown.
func (b *books) names(row int) (names []string) {
	for _, column := range b.charged.tallies.Columns[:len(b.Statement.By)] {
		names = append(names, b.name(column, row))
	}
	return names
}

func (b *books) name(column *table.Column, row int) string {
	switch {
	case !column.Known(row):
		return Unattributed
	case column.Unit == unit.Text:
		return column.Texts[row]
	}
	return column.Unit.FormatIn(column.Numbers[row], b.view.Zone)
}
