package cost

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The kinds of token, each with its own price.
const (
	uncached = iota
	cacheRead
	cacheWrite
	cacheWrite1h
	output
	tokenKinds
)

type tokens [tokenKinds]float64

func (t tokens) input() float64 { return t[uncached] + t[cacheRead] + t[cacheWrite] + t[cacheWrite1h] }

func (t tokens) size() float64 { return t.input() + t[output] }

func (t *tokens) add(other tokens, weight float64) {
	for kind := range t {
		t[kind] += weight * other[kind]
	}
}

// An entry is the sums over some attempts that are billed alike. Its amounts are dollars, before any discount.
type entry struct {
	account float64 // the metric.Tell of a live account, and otherwise unknown
	day     Day
	tariff  tariffKey
	basis   basis
	failed  bool
	listed  bool // its tariff's prices apply to it

	requests, answers, attempts float64
	cacheBlind                  float64 // answers without a count of cache reads
	tokens
	gross, logged float64 // logged is unknown if the log has no cost
}

// A basis says what kind of figure a cost is.
type basis int

const (
	free    = basis(store.Free)
	own     = basis(store.Own)
	logged  = basis(store.Logged)
	book    = basis(store.Book)
	resold  = book + 1 // logged by a reseller
	flat    = book + 2 // of a coding agent, which is mostly paid for by the month
	unknown = book + 3
)

func key(name, sql string) metric.Dimension {
	return metric.NewDimension(table.Field{Name: name, Unit: unit.Exact}, sql)
}

func sum(name, aggregate string) metric.Metric {
	return metric.NewPriced(table.Field{Name: name, Unit: unit.Number}, aggregate)
}

var (
	rateKey     = key("rate", "coalesce(rate, -1)")
	discountKey = key("discount", "coalesce(discount_ppm, 0)")
	failedKey   = key("was_failed", "(failed IS TRUE)::INTEGER")
	listedKey   = key("listed", "(list_pusd IS NOT NULL AND NOT refused)::INTEGER")

	answerSum  = sum("answers", metric.Count("counted"))
	attemptSum = sum("tries", metric.Count("is_attempt"))
	blindSum   = sum("cache_blind", metric.Count("counted AND cache_read IS NULL"))
	grossSum   = sum("gross", metric.Dollars(metric.Sum("gross_pusd")))
	loggedSum  = sum("logged", "CASE WHEN count(logged_pusd) = count(*) THEN "+metric.Dollars(metric.Sum("logged_pusd"))+" END")
	tokenSums  = [tokenKinds]metric.Metric{ // each includes those that are part of it
		sum("in", metric.Sum("input")), sum("read", metric.Sum("cache_read")), sum("write", metric.Sum("cache_write")),
		sum("write1h", metric.Sum("cache_write_1h")), sum("out", metric.Sum("output")),
	}
)

// basisKey refines the store's basis by the format that an attempt was read from.
func (b *books) basisKey() metric.Dimension {
	from := func(formats ...string) string {
		ids := []string{"NULL"}
		for _, source := range b.view.Sources {
			if slices.Contains(formats, source.Format) {
				ids = append(ids, fmt.Sprint(source.ID))
			}
		}
		return "source IN (" + strings.Join(ids, ", ") + ")"
	}
	return key("basis", fmt.Sprintf(`CASE WHEN cost_basis IS NULL THEN %d WHEN cost_basis = %d AND %s THEN %d
		WHEN cost_basis IN (%[2]d, %[5]d) AND %s THEN %d ELSE cost_basis END`,
		unknown, logged, from("openrouter", "new-api", "one-api"), resold, book, from("codex-rollout", "claude-code", "otlp-logs"), flat))
}

// readLedger returns entries by day if daily, then by model, and by an SQL key for their account.
func (b *books) readLedger(ctx context.Context, daily bool, accountKey metric.Dimension, where string) ([]entry, error) {
	basisKey := b.basisKey()
	by := []metric.Dimension{metric.Day, metric.Model, rateKey, discountKey, basisKey, failedKey, listedKey, accountKey}
	if !daily {
		by = by[1:]
	}
	t, err := metric.Query{
		Name: "ledger", Where: where, By: by,
		Metrics: append(tokenSums[:], metric.Requests, answerSum, attemptSum, blindSum, grossSum, loggedSum),
	}.Run(ctx, b.view)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, 0, t.Len())
	for row := range t.Rows() {
		e := entry{
			account: row.Number(accountKey.Field), day: undated, basis: basis(row.Number(basisKey.Field)),
			failed: row.Number(failedKey.Field) == 1, listed: row.Number(listedKey.Field) == 1,
			tariff:   b.tariffKey(row.Text(metric.Model.Field), int(row.Number(rateKey.Field)), row.Number(discountKey.Field)/1e6),
			requests: metric.Requests.Of(row), answers: answerSum.Of(row), attempts: attemptSum.Of(row), cacheBlind: blindSum.Of(row),
			gross: unit.OrZero(grossSum.Of(row)), logged: loggedSum.Of(row),
		}
		for kind, m := range tokenSums {
			e.tokens[kind] = unit.OrZero(m.Of(row))
		}
		e.tokens[uncached] -= e.tokens[cacheRead] + e.tokens[cacheWrite]
		e.tokens[cacheWrite] -= e.tokens[cacheWrite1h]
		if daily && unit.Known(row.Number(metric.Day.Field)) {
			e.day = dayOf(unit.Instant(row.Number(metric.Day.Field), b.view.Zone))
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// priced reports whether the entry has a cost.
func (e *entry) priced() bool { return e.basis != free && e.basis != unknown }

func keep(entries []entry, wanted func(*entry) bool) (kept []entry) {
	for i := range entries {
		if wanted(&entries[i]) {
			kept = append(kept, entries[i])
		}
	}
	return kept
}

func within(entries []entry, days Days) []entry {
	return keep(entries, func(e *entry) bool { return days.has(e.day) })
}

// grouped returns entries by some key, in the order in which the keys first come.
func grouped[K comparable](entries []entry, keyOf func(*entry) K) (groups [][]entry) {
	index := map[K]int{}
	for i := range entries {
		k := keyOf(&entries[i])
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], entries[i])
	}
	return groups
}

func byModel(e *entry) string { return e.tariff.model }

func byTariff(e *entry) tariffKey { return e.tariff }

func tokensOf(entries []entry) (sum tokens) {
	for i := range entries {
		sum.add(entries[i].tokens, 1)
	}
	return sum
}

func total(entries []entry, of func(*entry) float64) (sum float64) {
	for i := range entries {
		sum += of(&entries[i])
	}
	return sum
}

// net is what an entry costs, in dollars.
func net(e *entry) float64 { return e.gross * (1 - e.tariff.discount) }

func requests(e *entry) float64 { return e.requests }

func answers(e *entry) float64 { return e.answers }

func unpriced(e *entry) float64 { return e.answers * unit.Truth(e.basis == unknown) }

// costed reports whether anything is known of what some entries cost.
func costed(entries []entry) bool {
	return total(entries, func(e *entry) float64 { return e.gross }) > 0 || !slices.ContainsFunc(entries, func(e entry) bool { return e.basis == unknown })
}

// ifCosted keeps a sum of no known costs from passing for zero.
func ifCosted(entries []entry, amount expr) expr {
	if costed(entries) {
		return amount
	}
	return none()
}
