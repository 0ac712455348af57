package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/request"
)

// Basis says where an attempt's cost comes from. It is Priced's cost_basis.
type Basis uint8

// The bases of cost.
const (
	Free   Basis = iota // refused, or answered from a response cache
	Own                 // the user's price file
	Logged              // the log
	Book                // the built-in price book
)

// A Rate is a price.Rate as it applies to one model and tier in the logs.
type Rate struct {
	price.Rate
	Logged string // the model's name in the logs
	Tier   request.Tier
	Own    bool // from the user's price file
	model  uint32
}

// definePrices lists the rates of some models, and defines Priced.
func (v *View) definePrices(ctx context.Context, models map[uint32]string, simulated bool) error {
	// Traffic without dates is priced as of the latest date that prices are known for.
	undated, err := time.Parse(time.DateOnly, price.BookDate)
	if err != nil {
		return err
	}
	v.Rates, v.Discounts = nil, nil
	// The order of the rates decides the order of the join, and so the last digit of a simulated sum.
	// Names, unlike codes, do not depend on the order of import.
	byName := func(a, b uint32) int { return cmp.Or(cmp.Compare(models[a], models[b]), cmp.Compare(a, b)) }
	for _, code := range slices.SortedFunc(maps.Keys(models), byName) {
		for _, rate := range v.Prices.RatesOrBook(models[code]) {
			for tier := range request.TierNames {
				if coversTier(rate.Scope, request.Tier(tier)) {
					v.Rates = append(v.Rates, Rate{rate, models[code], request.Tier(tier), rate.Origin != price.BuiltIn, code})
				}
			}
			if rate.Origin == price.Table && rate.From.After(undated) {
				undated = rate.From
			}
		}
	}
	if err := v.saveRates(ctx); err != nil {
		return fmt.Errorf("list prices: %w", err)
	}
	return define(ctx, v.DB, "priced.sql", map[string]any{
		"Undated": undated.UnixMicro(), "Free": Free, "Own": Own, "Logged": Logged, "Book": Book, "Simulated": simulated,
		"Discount": v.discountSQL(models), "Hours": slices.ContainsFunc(v.Rates, func(r Rate) bool { return !r.AllDay() }),
	})
}

func coversTier(scope price.Scope, tier request.Tier) bool {
	return scope.Tier == price.AnyTier || max(slices.Index(request.TierNames[:], scope.Tier), 0) == int(tier)
}

// discountSQL notes the models' discounts, and returns SQL for an attempt's, or
// "" if there are none. It needs no rate, since a logged cost is discounted too.
func (v *View) discountSQL(models map[uint32]string) string {
	of := func(model string) string {
		var cases []string
		for _, d := range v.Prices.Discounts(model) {
			if !slices.Contains(v.Discounts, d) {
				v.Discounts = append(v.Discounts, d)
			}
			cases = append(cases, fmt.Sprintf("WHEN %s THEN %d", scopeSQL(d.Scope), d.PPM))
		}
		return caseSQL(cases, "0")
	}
	unnamed, alike := of(""), map[string][]uint32{}
	for _, code := range slices.Sorted(maps.Keys(models)) {
		if sql := of(models[code]); sql != unnamed {
			alike[sql] = append(alike[sql], code)
		}
	}
	if len(v.Discounts) == 0 {
		return ""
	}
	var cases []string
	for _, discount := range slices.Sorted(maps.Keys(alike)) {
		cases = append(cases, fmt.Sprintf("WHEN facts.model IN (%s) THEN %s", list(alike[discount]...), discount))
	}
	return caseSQL(cases, unnamed)
}

func caseSQL(cases []string, otherwise string) string {
	if len(cases) == 0 {
		return otherwise
	}
	return "CASE " + strings.Join(cases, " ") + " ELSE " + otherwise + " END"
}

// scopeSQL is the condition of a table's row, which holds all day. Traffic
// without dates gets the latest row.
func scopeSQL(s price.Scope) string {
	conditions := []string{"true"}
	add := func(bounded bool, format string, bound int64) {
		if bounded {
			conditions = append(conditions, fmt.Sprintf(format, bound))
		}
	}
	add(!s.From.IsZero(), "coalesce(time_us >= %d, true)", s.From.UnixMicro())
	add(!s.Until.IsZero(), "time_us < %d", s.Until.UnixMicro())
	add(s.Above != price.Standard.Above, "input > %d", s.Above)
	add(s.UpTo != price.Standard.UpTo, "input <= %d", s.UpTo)
	for tier := range request.TierNames {
		add(!coversTier(s, request.Tier(tier)), "facts.tier != %d", int64(tier))
	}
	return strings.Join(conditions, " AND ")
}

// saveRates uses SQL, because a read-only store refuses an appender even for a temporary table.
func (v *View) saveRates(ctx context.Context) error {
	err := v.Exec(ctx, `CREATE OR REPLACE TEMP TABLE rates (
		rate INTEGER, model UINTEGER, tier UTINYINT, own BOOLEAN,
		from_us BIGINT, until_us BIGINT, from_minute BIGINT, until_minute BIGINT, above BIGINT, up_to BIGINT,
		input_rate BIGINT, cache_read_rate BIGINT, cache_write_rate BIGINT, cache_write_1h_rate BIGINT, output_rate BIGINT)`)
	if err != nil || len(v.Rates) == 0 {
		return err
	}
	values := make([]string, len(v.Rates))
	for i, row := range v.Rates {
		values[i] = row.sql(i)
	}
	return v.Exec(ctx, "INSERT INTO rates VALUES "+strings.Join(values, ", "))
}

func (r *Rate) sql(index int) string {
	until, fromMinute := r.Until.UnixMicro(), r.FromMinute
	if r.Until.IsZero() {
		until = math.MaxInt64
	}
	if r.AllDay() {
		fromMinute = -1 // the minute of traffic without dates, which only an all-day rate can price
	}
	return fmt.Sprintf("(%d, %d, %d, %t, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d)", index, r.model, r.Tier, r.Own,
		r.From.UnixMicro(), until, fromMinute, r.UntilMinute, r.Above, r.UpTo,
		r.Input, r.CacheRead, r.CacheWrite, r.CacheWrite1h, r.Output)
}
