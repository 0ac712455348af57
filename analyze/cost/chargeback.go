package cost

import (
	"maps"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

const (
	mostShown  = 28      // leaves room on a screen for the others and the total
	mostLive   = 2000    // accounts with a bill of their own. Those after them are small, and follow a price only in sum
	mostListed = 100_000 // accounts with any formulas, which take a kilobyte for each
)

// An account is a row of the tallies, with its place in the running total.
type account struct {
	row             int
	before, running expr // the totals up to it and including it, in dollars
}

func (b *books) chargeBack() {
	c := &b.charged
	accounts, before, upTo := b.addUp()
	order, unlisted := c.ranking, c.ranking[len(accounts):]
	if b.Statement.By[0].Unit.IsInstant() {
		order = slices.Sorted(slices.Values(order))
		slices.SortFunc(accounts, func(x, y account) int { return x.row - y.row })
	}
	b.listChargeback(order, before, upTo)
	b.listAccounts(accounts, unlisted)
}

// addUp returns the listed accounts, the costliest first, and by row the totals before and up to every account.
func (b *books) addUp() (accounts []account, before, upTo []float64) {
	c := &b.charged
	before, upTo = make([]float64, len(c.ranking)), make([]float64, len(c.ranking))
	// The live ones go in the order of their names. In order of cost, an edit could move the odd cents.
	live := map[int]account{}
	b.total = number(0)
	for _, row := range slices.Sorted(maps.Keys(c.live)) {
		a := account{row, b.total, b.total.Plus(b.bill(strings.Join(b.names(row), ", "), c.live[row], once))}
		live[row], b.total, before[row], upTo[row] = a, a.running, a.before.Value(), a.running.Value()
	}
	for _, row := range c.ranking[:len(live)] {
		accounts = append(accounts, live[row])
	}
	small := c.ranking[len(live):]
	if len(small) == 0 {
		return accounts, before, upTo
	}
	// Once a price is edited, a division by zero empties these rows, so that they never go stale.
	valid, last := number(1).Minus(b.listEdits()), b.total
	b.total = b.total.Plus(b.bill("All other accounts", c.rest, once))
	// Counting back from the total ends on it exactly, however many amounts are added.
	later := 0.0
	for _, row := range slices.Backward(small) {
		upTo[row] = b.total.Value() - later
		later += unit.OrZero(c.tally(row).dollars)
		before[row] = b.total.Value() - later
	}
	before[small[0]] = last.Value()
	for _, row := range small[:min(len(small), mostListed-len(live))] {
		a := account{row, last, number(upTo[row]).Over(valid)}
		accounts, last = append(accounts, a), a.running
	}
	return accounts, before, upTo
}

// listEdits returns 1 if any price or discount is not what it was, and otherwise 0.
func (b *books) listEdits() expr {
	var edits []expr
	for _, t := range b.tariffsInUse() {
		edit := t.edited.AtLeast(moved(t.off))
		b.Edits.Append(t.model, t.applies, edit)
		edits = append(edits, edit)
	}
	anyEdit := formula.Sum(edits...).Above(number(0))
	b.Edits.Append("Any model", "", anyEdit)
	return anyEdit
}

// figures returns the accountFields of a tally, given its cost in dollars and as it is shown.
func (b *books) figures(t tally, cost, amount expr) []any {
	if !unit.Known(t.dollars) {
		cost, amount = none(), none()
	}
	exchanged := cost.Times(b.exchange)
	return []any{
		amount, cost.Over(b.total), t.requests, t.unpriced, t.users,
		exchanged.Over(number(t.pricedRequests)), exchanged.Over(number(t.pricedTokens / million)), amount.Over(number(t.users)),
	}
}

// listChargeback gives every account the values of its figures, without their formulas.
func (b *books) listChargeback(order []int, before, upTo []float64) {
	c := &b.charged
	b.Chargeback = c.tallies.Select(metric.DimensionFields(b.Statement.By)...).Pick(order).Named("chargeback")
	figures := table.New("", append([]table.Field{dollars, running}, b.accountFields()...)...)
	figures.Grow(len(order))
	cents := func(dollars float64) float64 { return formula.Floor(dollars*b.ExchangeRate*100 + 0.5) }
	for _, row := range order {
		t := c.tally(row)
		exchanged, amount := t.dollars*b.ExchangeRate, unit.Unknown()
		if unit.Known(t.dollars) {
			amount = (cents(upTo[row]) - cents(before[row])) / 100
		}
		for i, value := range [...]float64{
			t.dollars, upTo[row], amount, unit.Ratio(t.dollars, b.total.Value()), t.requests, t.unpriced, t.users,
			unit.Ratio(exchanged, t.pricedRequests), unit.Ratio(exchanged, t.pricedTokens/million), unit.Ratio(amount, t.users),
		} {
			figures.Columns[i].Numbers = append(figures.Columns[i].Numbers, value)
		}
	}
	b.Chargeback.Columns = append(b.Chargeback.Columns, figures.Columns...)
}

// listAccounts fills the two tables that have formulas. In each, one row stands for the accounts that it has no room for.
func (b *books) listAccounts(accounts []account, unlisted []int) {
	c, fields := &b.charged, metric.DimensionFields(b.Statement.By)
	names := make([]table.Field, len(fields))
	for i, field := range fields {
		names[i] = text(field.Name, field.Label)
	}
	b.Accounts = table.New("accounts", slices.Concat(fields, []table.Field{running}, b.accountFields())...)
	b.Shown = table.New("shown", slices.Concat(names, b.accountFields())...)
	show := func(figures []any, names ...string) {
		row := slices.Repeat([]any{""}, len(fields))
		for i, name := range names {
			row[i] = name
		}
		b.Shown.Append(append(row, figures...)...)
	}
	var (
		others       = slices.Clone(unlisted)
		cost, amount = b.total, b.amount(b.total) // of those not shown yet
		last         = number(0)                  // the running total after all that are listed
	)
	for i, a := range accounts {
		own, step := a.running.Minus(a.before), b.step(a.before, a.running)
		row := b.figures(c.tally(a.row), own, step)
		b.Accounts.Append(slices.Concat(c.tallies.Row(a.row).Values(fields...), []any{a.running}, row)...)
		if i < mostShown || len(c.ranking) == mostShown+1 {
			show(row, b.names(a.row)...)
			cost, amount = cost.Minus(own), amount.Minus(step)
		} else {
			others = append(others, a.row)
		}
		if a.row == c.ranking[len(accounts)-1] {
			last = a.running
		}
	}
	if len(unlisted) > 0 {
		b.Accounts.AppendOthers(len(unlisted), append([]any{b.total}, b.figures(c.together(unlisted), b.total.Minus(last), b.step(last, b.total))...)...)
	}
	if len(others) > 0 {
		show(b.figures(c.together(others), cost, amount), unit.Plural(float64(len(others)), "other"))
	}
	all := c.together(c.ranking)
	all.users = c.users
	show(b.figures(all, b.total, b.amount(b.total)), "Total")
}
