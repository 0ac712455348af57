package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// NewerThanTheBook is the note for traffic that the book priced after the date to which it was checked.
const NewerThanTheBook = "Some traffic is newer than the price book (" + price.BookDate + "). If prices have changed since, give them with --prices."

// PriceNotes says what a reader of a view's costs should know of the prices:
// what a catalogue left out, the discounts, and whether the book may be out of date.
func PriceNotes(ctx context.Context, view *store.View) ([]string, error) {
	checked, err := time.Parse(time.DateOnly, price.BookDate)
	if err != nil {
		return nil, err
	}
	fromBook := fmt.Sprintf("SELECT count(*) FROM (FROM %s WHERE logged_pusd IS NULL AND cost_basis = %d AND %%s LIMIT 1)", store.Priced, store.Book)
	notes := view.Prices.Notes()
	doubts := [][2]string{{fmt.Sprint("time_us >= ", checked.AddDate(0, 0, 1).UnixMicro()), NewerThanTheBook}}
	if view.Undated {
		doubts = slices.Insert(doubts, 0, [2]string{"NOT dated", "Traffic without dates is at the list prices of " + price.BookDate + "."})
	}
	for _, doubt := range doubts {
		found, err := view.Integers(ctx, fmt.Sprintf(fromBook, doubt[0]))
		if err != nil {
			return nil, err
		}
		if found[0] > 0 {
			notes = append(notes, doubt[1])
		}
	}
	if len(view.Discounts) > 0 {
		notes = append(notes, `Costs are after your discounts, which come off logged costs too. "hindcast prices" shows them.`)
	}
	return notes, nil
}

// The columns of a PriceList, besides the model, requests and cost.
var (
	PriceTerms = []table.Field{
		field("listed_as", "Listed as", unit.Text, "The name that matched."), field("tier", "Tier", unit.Text, ""),
		field("from", "From", unit.Text, "UTC."), field("until", "Until", unit.Text, "UTC, excluded."), field("hours", "Hours", unit.Text, "UTC."),
		field("prompt_tokens", "Prompt", unit.Text, "The lengths of prompt that the row is for."), field("source", "Source", unit.Text, ""),
	}
	Prices = []table.Field{
		priceField("input", "Input"), priceField("cache_read", "Cache read"), priceField("cache_write", "Cache write"),
		priceField("cache_write_1h", "1-hour write"), priceField("output", "Output"),
	}
	Discount = field("discount", "Discount", unit.Share, "")
	reason   = field("reason", "Reason", unit.Text, "")
)

func priceField(name, label string) table.Field {
	return metric.Field(name+"_usd_per_million", label, unit.Exact, "USD per million tokens, before the discount.", "the cost is the log's own")
}

// A PriceList says which rows price some models, and what none does.
type PriceList struct {
	Rates, Unpriced *table.Table
	Notes           []string
}

// A priceRow is an offer, or a logged cost if it has no Model, with what it priced.
type priceRow struct {
	model string
	price.Offer
	requests, cost float64
}

// ListPrices gives the rates of some models, or else of all in own and the book.
func ListPrices(own *price.List, models []string) *PriceList {
	list := &PriceList{Unpriced: table.New("unpriced", metric.Model.Field, reason), Notes: own.Notes()}
	if len(models) == 0 {
		models = slices.Concat(own.Models(), price.Book().Models())
	}
	var rows []priceRow
	seen := map[string]bool{}
	for _, model := range models {
		if seen[strings.ToLower(model)] {
			continue
		}
		seen[strings.ToLower(model)] = true
		offers := own.Offers(model)
		if len(offers) == 0 {
			list.Unpriced.Append(model, whyUnlisted(own, model))
		}
		for _, offer := range offers {
			rows = append(rows, priceRow{model: model, Offer: offer})
		}
	}
	rates := tabulatePrices(rows)
	list.Rates = rates.Select(slices.Concat([]table.Field{metric.Model.Field}, PriceTerms, Prices, []table.Field{Discount})...)
	return list
}

// TracePrices gives the rates that priced a view's traffic, the costliest first.
func TracePrices(ctx context.Context, view *store.View) (*PriceList, error) {
	names, err := view.NamesIn(ctx, "SELECT model FROM "+store.Facts)
	if err != nil {
		return nil, err
	}
	var fields []table.Field
	for name := range strings.FieldsSeq("model tier rate basis discount uncounted requests unpriced cost") {
		fields = append(fields, field(name, "", unit.Exact, ""))
	}
	groups, err := view.Table(ctx, "groups", fmt.Sprintf(`
		SELECT model, tier, CASE WHEN cost_basis != %[1]d THEN rate END, cost_basis, discount_ppm,
			cost_basis IS NULL AND (input IS NULL OR rate IS NOT NULL AND output IS NULL), %s, %s, %s
		FROM %s WHERE cost_basis != %d OR cost_basis IS NULL AND counted GROUP BY ALL ORDER BY 3, 2, 5, 6`,
		store.Logged, metric.Count("is_request"), metric.Count("true"), metric.Dollars(metric.Sum("cost_pusd")), store.Priced, store.Free), fields...)
	if err != nil {
		return nil, err
	}
	var rows, unpriced []priceRow
	for group := range groups.Rows() {
		number := func(column int) float64 { return group.Number(fields[column]) }
		row := priceRow{model: names[uint32(number(0))], requests: number(6), cost: number(8)}
		tier := request.TierNames[int(number(1))]
		switch row.Scope, row.Source, row.DiscountPPM = price.Standard, "the log", int64(number(4)); {
		case !unit.Known(number(3)):
			row.Source, row.requests = whyUnpriced(view.Prices, row.model, tier, number(5) == 1), number(7)
			unpriced = append(unpriced, priceRow{model: row.model, Offer: price.Offer{Rate: row.Rate}, requests: row.requests})
			continue
		case unit.Known(number(2)):
			row.Rate = view.Rates[int(number(2))].Rate
		}
		row.Tier = tier
		rows = append(rows, row)
	}
	for _, rows := range [][]priceRow{rows, unpriced} {
		slices.SortStableFunc(rows, func(a, b priceRow) int { return cmp.Compare(a.model, b.model) })
	}
	list := &PriceList{Rates: tabulatePrices(rows).Descending(metric.Cost.Field), Unpriced: table.New("unpriced", metric.Model.Field, reason, metric.Unpriced.Field)}
	for _, row := range mergePrices(unpriced) {
		list.Unpriced.Append(row.model, row.Source, row.requests)
	}
	list.Unpriced = list.Unpriced.Descending(metric.Unpriced.Field)
	notes, err := PriceNotes(ctx, view)
	list.Notes = append(SourceNotes(view), notes...)
	return list, err
}

func whyUnlisted(own *price.List, model string) string {
	if model == "" {
		return "the log names no model"
	}
	return cmp.Or(own.LeftOut(model), "no price list has this name")
}

func whyUnpriced(own *price.List, model, tier string, uncounted bool) string {
	switch rates := own.RatesOrBook(model); {
	case len(rates) == 0:
		return whyUnlisted(own, model)
	case uncounted:
		return "the log lacks token counts"
	case !slices.ContainsFunc(rates, func(r price.Rate) bool { return r.Tier == price.AnyTier || tierName(r.Tier) == tier }):
		return "no price for the " + tier + " tier"
	}
	return "no price for the date, time of day or prompt length"
}

func tierName(tier string) string {
	if tier == price.AnyTier {
		return "any"
	}
	return cmp.Or(tier, request.TierNames[request.Standard])
}

// mergePrices adds up equal rows, and joins the many spans of time that spell out peak hours.
func mergePrices(rows []priceRow) (merged []priceRow) {
	places := map[priceRow]int{}
	for _, row := range rows {
		key := priceRow{model: row.model, Offer: row.Offer}
		if row.Hours != "" {
			key.From, key.Until, key.FromMinute, key.UntilMinute = time.Time{}, time.Time{}, 0, 0
		}
		at, seen := places[key]
		if !seen {
			places[key], merged = len(merged), append(merged, row)
			continue
		}
		sum := &merged[at]
		sum.requests, sum.cost = sum.requests+row.requests, sum.cost+row.cost
		if row.From.Before(sum.From) {
			sum.From = row.From
		}
		if !sum.Until.IsZero() && (row.Until.IsZero() || row.Until.After(sum.Until)) {
			sum.Until = row.Until
		}
	}
	return merged
}

func tabulatePrices(rows []priceRow) *table.Table {
	t := table.New("prices", slices.Concat([]table.Field{metric.Model.Field}, PriceTerms, Prices, []table.Field{Discount, metric.Requests.Field, metric.Cost.Field})...)
	date := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return strings.TrimSuffix(at.Format("2006-01-02 15:04"), " 00:00")
	}
	for _, r := range mergePrices(rows) {
		hours, prompt := r.Hours, ""
		if hours == "" && !r.AllDay() {
			hours = fmt.Sprintf("%02d:%02d-%02d:%02d", r.FromMinute/60, r.FromMinute%60, r.UntilMinute/60, r.UntilMinute%60)
		}
		if r.Above != price.Standard.Above {
			prompt = "above " + unit.Count.Format(float64(r.Above))
		}
		if r.UpTo != price.Standard.UpTo {
			prompt = strings.TrimSpace(prompt + " up to " + unit.Count.Format(float64(r.UpTo)))
		}
		if r.Origin == price.BuiltIn {
			r.Source = "book: " + r.Source
		}
		values := []any{r.model, r.Model, tierName(r.Tier), date(r.From), date(r.Until), hours, prompt, r.Source}
		for _, perToken := range []price.PerToken{r.Input, r.CacheRead, r.CacheWrite, r.CacheWrite1h, r.Output} {
			if r.Model == "" {
				values = append(values, unit.Unknown())
			} else {
				values = append(values, float64(perToken)/1e6)
			}
		}
		t.Append(append(values, float64(r.DiscountPPM)/price.Whole, r.requests, r.cost)...)
	}
	return t
}
