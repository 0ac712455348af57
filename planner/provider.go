package planner

import (
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/prefix"
	"github.com/hindcast/hindcast/planner/quota"
	"github.com/hindcast/hindcast/planner/ratelimit"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
)

// byOutcome makes a table whose rows each belong to an outcome. fill is given a
// function that adds one, of labels and then figures.
func (d *draft) byOutcome(name string, fields []table.Field, fill func(o *outcome, add func(values ...any))) *table.Table {
	t := table.New(name, slices.Concat([]table.Field{ScenarioName, Demand}, fields)...)
	for _, o := range d.outcomes() {
		fill(o, func(values ...any) {
			for i, value := range values {
				if figure, ok := value.(float64); ok {
					values[i] = d.sheet.frozen(figure)
				}
			}
			t.Append(o.row(values...)...)
		})
	}
	return t
}

// The columns of the rate_limits table.
var (
	Scope        = metric.Field("scope", "Traffic", unit.Text, "", "")
	RuleName     = metric.Field("rules", "Counted as", unit.Text, "", "")
	ThrottleWait = metric.Field("throttle_wait_s_per_day", "Added wait a day", unit.Seconds,
		"At the limiter. The backoff of refused attempts comes on top.", ThrottledADay.Missing)
	heldMean    = metric.Field("held_tokens_mean", "Tokens held", unit.Count, "By the mean attempt, when it is admitted.", "")
	settledMean = metric.Field("settled_tokens_mean", "Tokens settled", unit.Count, "What that is corrected to when it ends.", "")

	// Needed is the smallest limit on each meter that throttles nothing.
	Needed    = meterFields("needed_", " needed", "The smallest limit that throttles nothing.")
	sustained = meterFields("sustained_", " sustained", "The mean of the busiest quarter of an hour, below which queues build up.")
)

func meterFields(prefix, suffix, help string) (fields []table.Field) {
	for meter := range ratelimit.Meter(ratelimit.Meters) {
		fields = append(fields, metric.Field(prefix+meter.String(), strings.ToUpper(meter.String())+suffix, unit.Count, help,
			"the logs have no such token count, or the provider's rules have no such limit"))
	}
	return fields
}

// needed returns the ends of what a limit would have to be.
func (o *outcome) needed(gate trial.Gate, meter int) (low, high float64) {
	if gate.Needed[meter] == 0 && gate.Sustained[meter] == 0 {
		return unit.Unknown(), unit.Unknown()
	}
	return o.ends(trial.Rate{Peak: gate.Needed[meter], Sustained: gate.Sustained[meter]}, gate.Copied[meter])
}

// ends returns the range of a weighted peak. The peak among copies, if any were replayed, is its low end.
func (o *outcome) ends(weighted trial.Rate, copied float64) (low, high float64) {
	if copied > 0 {
		return min(copied, weighted.Peak), weighted.Peak
	}
	return weighted.Range(o.run.Load)
}

func (d *draft) listRateLimits() *table.Table {
	fields := slices.Concat([]table.Field{Scope, RuleName}, Needed, []table.Field{ThrottledADay, ThrottleWait}, sustained,
		[]table.Field{heldMean, settledMean})
	return d.byOutcome("rate_limits", fields, func(o *outcome, add func(...any)) {
		gates := slices.SortedFunc(slices.Values(o.run.Gates), func(a, b trial.Gate) int { return strings.Compare(a.Scope, b.Scope) })
		for _, gate := range gates {
			if gate.Needed[ratelimit.Requests] == 0 {
				continue
			}
			var needed, sustained []any
			for meter := range ratelimit.Meters {
				_, high := o.needed(gate, meter)
				needed, sustained = append(needed, high), append(sustained, gate.Sustained[meter]+0*high)
			}
			perDay, attempts := o.perDay, gate.Held[ratelimit.Requests]
			if gate.Limits == (ratelimit.Amounts{}) {
				perDay = unit.Unknown()
			}
			add(slices.Concat([]any{gate.Scope, gate.Rule.Name}, needed, []any{gate.Throttled * perDay, gate.Waited * perDay}, sustained,
				[]any{gate.Held[ratelimit.Tokens] / attempts, gate.Settled[ratelimit.Tokens] / attempts})...)
		}
	})
}

// OnAzure marks the rows of the ptu table whose traffic goes to Azure.
var OnAzure = metric.Field("on_azure", "On Azure", unit.Flag, "", "")

func (d *draft) listPTU() *table.Table {
	fields := []table.Field{
		metric.Model.Field,
		metric.Field("ptu_filled", "Filled in the busiest minute", unit.Number, "", ""),
		metric.Field("ptu", "To deploy", unit.Count, "Rounded up to the minimum and step of a global deployment.", ""),
		metric.Field("ptu_sustained", "To deploy if bursts spill over", unit.Count, "For the busiest quarter of an hour.", ""),
		OnAzure,
	}
	return d.byOutcome("ptu", fields, func(o *outcome, add func(...any)) {
		for _, u := range o.run.Units {
			if _, peak := u.Range(o.run.Load); peak > 0 {
				add(u.Name, peak, u.Deployable(peak), u.Deployable(u.Sustained), unit.Truth(u.Azure))
			}
		}
	})
}

// A burn is how an outcome uses up one quota or allowance.
type burn struct {
	quota.Burn
	name   string
	amount float64 // 1 for an allowance, whose size is unknown
}

func (d *draft) burns(o *outcome) (burns []burn) {
	// Logs without dates have no daily figures, but the ratio of two runs is all that is needed.
	factor := func(m quota.Measure) float64 {
		if d.logs == nil || o.run.Load == 0 {
			return unit.Unknown()
		}
		logged := map[quota.Measure]float64{
			quota.OutputTokens: metric.OutputTokens.Of(d.logs.logged), quota.Requests: metric.Requests.Of(d.logs.logged),
			quota.AllTokens: metric.InputTokens.Of(d.logs.logged) + metric.OutputTokens.Of(d.logs.logged),
			quota.Dollars:   metric.Cost.Of(d.logs.logged),
		}
		return o.daily(m).Value() * d.Period.Days / logged[m]
	}
	for _, q := range d.study.Quotas {
		none := unit.Unknown()
		b := quota.Burn{Windows: none, Exhausted: none, Busiest: o.daily(q.Measure).Value() * q.Days / q.Amount, Lasts: none, RunsOut: none}
		if f := factor(q.Measure); unit.Known(f) {
			b = d.logs.history.Burn(q, f)
		} else if b.Projected = true; b.Busiest >= 1 {
			b.Lasts = q.Days / b.Busiest
		}
		burns = append(burns, burn{b, q.String(), q.Amount})
	}
	if d.logs != nil && o.run.Load > 0 {
		for _, allowance := range d.logs.allowances {
			burns = append(burns, burn{allowance.Burn(d.allowanceFactor(o)), allowance.String(), 1})
		}
	}
	return burns
}

// allowanceFactor takes a subscription to be used up in proportion to list cost, or else to requests.
func (d *draft) allowanceFactor(o *outcome) float64 {
	if factor := metric.Cost.Of(o.run.Metrics) / metric.Cost.Of(d.logs.logged); unit.Known(factor) && metric.Unpriced.Of(o.run.Metrics) == 0 {
		return factor
	}
	return metric.Requests.Of(o.run.Metrics) / metric.Requests.Of(d.logs.logged)
}

func (d *draft) listQuotas() *table.Table {
	const lasts = "it does not run out"
	fields := []table.Field{
		metric.Field("quota", "Quota", unit.Text, "", ""),
		metric.Field("busiest_share", "Use in the busiest window", unit.Share, "", "the use of what it counts is unknown"),
		metric.Field("projected", "Projected", unit.Flag, "The logs show only part of that window.", ""),
		metric.Field("windows", "Windows", unit.Count, "That the logs touch.", noReplay),
		metric.Field("windows_exhausted", "Used up", unit.Count, "Within the logs.", noReplay),
		metric.Field("lasts_s", "Gone after", unit.Seconds, "From the opening of a window, in the worst one.", lasts),
		metric.Field("runs_out", "First runs out", unit.Time, "", lasts+", or there are no dates"),
	}
	return d.byOutcome("quotas", fields, func(o *outcome, add func(...any)) {
		for _, b := range d.burns(o) {
			add(b.name, b.Busiest, unit.Truth(b.Projected), b.Windows, b.Exhausted, b.Lasts*secondsADay, b.RunsOut)
		}
	})
}

// The columns of the prefix_cache table.
var (
	CacheBlocks = metric.Field("capacity_blocks", "Capacity in blocks", unit.Count, "The last holds every block of the trace.", "")
	BlockHits   = metric.Field("block_hit_rate", "Blocks served", unit.Share, "", "")
	TokenHits   = metric.Field("token_hit_rate", "Tokens served", unit.Share, "", "")
)

// listPrefixCache gives the hit rate at each capacity that was asked for, and at some round ones.
func (d *draft) listPrefixCache() *table.Table {
	t := table.New("prefix_cache", CacheBlocks, metric.Field("capacity_tokens", "In tokens", unit.Count, "", ""), BlockHits, TokenHits)
	if d.logs == nil || d.logs.setting.Prefixes == nil {
		return t
	}
	trace := d.logs.setting.Prefixes
	sizes := []int{trace.Distinct()}
	for decade := 10; decade < trace.Distinct(); decade *= 10 {
		if 300*decade > trace.Distinct() {
			sizes = append(sizes, decade, 3*decade, 5*decade)
		}
	}
	for _, r := range d.results {
		for _, part := range r.Parts {
			if part.Sets(scenario.CacheBlocks, scenario.CacheTokens) {
				sizes = append(sizes, trial.PrefixCache(&part, trace).Blocks)
			}
		}
	}
	slices.Sort(sizes)
	for _, size := range slices.Compact(sizes) {
		if size > 0 && size <= trace.Distinct() {
			hits := trace.Serve(prefix.Cache{Blocks: size})
			t.Append(size, size*trace.BlockTokens(), hits.BlockRate, hits.TokenRate)
		}
	}
	return t
}
