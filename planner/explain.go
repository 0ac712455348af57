package planner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
)

// explain states the answer: the choice if there is one, and then what the lead does.
func (d *draft) explain() (findings []finding.Finding) {
	explainers := []func() finding.Finding{d.explainChoice, d.explainFixed, d.explainElastic, d.explainWhoGains, d.explainLimits}
	if d.Proposed {
		explainers = []func() finding.Finding{d.explainProposals, d.explainLimits}
	}
	for _, explain := range explainers {
		if f := explain(); f.Headline != "" {
			f.Severity, f.Detail = cmp.Or(f.Severity, finding.Info), strings.TrimSpace(f.Detail)
			findings = append(findings, f)
		}
	}
	return findings
}

// shift says how a figure goes from the baseline to an outcome, or "" if that is unknown or no change.
func (d *draft) shift(subject string, field table.Field, o *outcome) string {
	if before, after := d.baseline.show(field), o.show(field); before != after && before != unit.Dash && after != unit.Dash {
		return fmt.Sprintf("%s from %s to %s", subject, before, after)
	}
	return ""
}

// effect says what happens to something of which a share is saved, or "" if that is unknown or nothing.
func effect(subject string, saved float64) string {
	const slight = 0.0005
	switch {
	case saved > slight:
		return fmt.Sprintf("cuts %s by %s", subject, unit.Share.Format(saved))
	case saved < -9:
		return fmt.Sprintf("multiplies %s by %s", subject, unit.Number.Format(1-saved))
	case saved < -slight:
		return fmt.Sprintf("raises %s by %s", subject, unit.Share.Format(-saved))
	}
	return ""
}

func (d *draft) cause() string {
	speed := d.lead.Overall().Levers[scenario.Speed]
	switch {
	case d.lead.Name != "" || !d.lead.onlySpeed():
		return "The scenario " + prose.Quoted(d.lead.name)
	case d.logs != nil && farApart(metric.DecodeSpeed.Of(d.logs.logged), speed.From):
		return fmt.Sprintf("Decoding %s as fast, as in %s,", unit.Factor.Format(speed.To/speed.From), d.lead.name)
	}
	return "Going from " + strings.Replace(d.lead.name, "→", " to ", 1)
}

func (d *draft) explainFixed() finding.Finding {
	r, o := d.lead, d.lead.fixed
	subject, share := "mean latency", 1-o.number(MeanLatency)/d.baseline.number(MeanLatency)
	if speed := r.Overall().Levers[scenario.Speed]; !unit.Known(share) && !r.unmeasured() && r.uniform() {
		subject, share = "decode time", 1-speed.From/speed.To
	}
	cost := 1 - o.number(CostADay)/d.baseline.number(CostADay)
	effects := prose.And(effect(subject, share),
		prose.When(!unit.Known(share) && o.onFleet() && unit.Known(o.number(MeanLatency)), "answers in a mean of %s (P99 %s)", o.show(MeanLatency), o.show(P99Latency)),
		prose.When(math.Abs(cost) >= 0.005, "%s", effect("cost", cost)))
	headline := d.cause() + " " + effects
	switch saved := o.number(SavedADay); {
	case r.Changes() == "" && d.limitsAlterToday():
		headline = "No change was given, so every row has the same timeout and limits"
	case r.Changes() == "" && o.onFleet():
		headline = "No change was given, so every row has the same replicas"
	case r.Changes() == "":
		headline = "Without a change, the replay gives today's figures"
	case effects == "" && r.fixed.settings.Sets(scenario.CacheBlocks, scenario.CacheTokens):
		headline += "serves " + o.show(CacheHitRate) + " of input tokens from the cache"
	case effects == "" && unit.Known(share):
		headline += "leaves " + subject + " as it is"
	case effects == "":
		headline += "may change latency by an amount that these logs cannot tell"
	case saved >= 1:
		headline += ", saving " + unit.Seconds.Format(saved) + " of waiting a day"
	case saved <= -1:
		headline += ", adding " + unit.Seconds.Format(-saved) + " of waiting a day"
	}
	headline += prose.When(d.failsMore(o), ", and %s of requests fail", o.show(FailureRate))
	longest := d.shift("the longest reply that fits the timeout goes", LongestReply, o)
	detail := prose.Sentence(d.shift("the mean answer goes", MeanLatency, o)+r.rangeOf(MeanLatency, d.baseline),
		d.shift("a day's cost goes", CostADay, o), d.shift("a day's timeouts go", TimeoutsADay, o)+r.rangeOf(TimeoutsADay, d.baseline),
		d.shift("a day's wall time goes", WallTimeADay, o), prose.When(longest != "", "%s tokens", longest),
		prose.When(o.onFleet(), "the busiest replica holds %s at once", unit.Plural(o.busiest(), "request")))
	detail += prose.When(r.remixes(), "Means also move because the mix of traffic does. ")
	detail += prose.When(r.Changes() != "", "That is under fixed demand, where callers ask for no more than they would have. ")
	return finding.Finding{Topic: "fixed_demand", Headline: headline + ".", Detail: detail + d.sayVolume()}
}

// sayVolume also gives the logs' own volume where --daily-tokens replaces it, since the figures beside a what-if are theirs.
func (d *draft) sayVolume() string {
	today := d.baseline.show(OutputADay)
	if d.logs != nil && d.baseline.settings.Sets(scenario.DailyTokens) {
		if logged := d.logs.output / d.Period.Days; logged > 0 && unit.Known(logged) && unit.Count.Format(logged) != today {
			return fmt.Sprintf("Today is scaled to %s output tokens a day; the logs have %s.", today, unit.Count.Format(logged))
		}
	}
	return prose.When(today != unit.Dash, "Today's traffic is %s output tokens a day.", today)
}

// remixes reports whether some of the traffic grows more than the rest.
func (r *result) remixes() bool {
	return slices.ContainsFunc(r.treatments, func(t *trial.Treatment) bool { return t.Factor() != r.treatments[0].Factor() })
}

// rangeOf gives the range of a figure that changes, in brackets, if it has one.
func (r *result) rangeOf(field table.Field, baseline *outcome) string {
	low, high := field.Unit.Format(r.low[field.Name]), field.Unit.Format(r.high[field.Name])
	return prose.When(low != high && baseline.show(field) != r.fixed.show(field) && unit.Known(baseline.number(field)), " (%s to %s)", low, high)
}

func (d *draft) explainElastic() finding.Finding {
	o := d.lead.elastic
	growth := o.number(Growth)
	if !(math.Abs(growth) >= 0.0005) {
		return finding.Finding{}
	}
	change := "grow " + unit.Share.Format(growth)
	if growth < 0 {
		change = "shrink " + unit.Share.Format(-growth)
	}
	quota := d.shift("the time that the quota lasts goes", QuotaDays, o)
	if use := cmp.Or(knownOrZero(o.number(OutputADay)/d.baseline.number(OutputADay)), 1+growth); !d.QuotaGiven {
		quota = "a quota that lasts a week today would last " + unit.Days.Format(7/use)
	}
	detail := prose.Sentence(d.shift("a day's cost goes", CostADay, o), d.shift("a day's logs go", LogBytesADay, o), quota)
	var requests, followed, backToBack float64
	for _, g := range d.lead.byGroup {
		requests, followed, backToBack = requests+g.requests, followed+g.followed, backToBack+g.backToBack
	}
	detail += prose.When(followed > 0 && backToBack == 0, "The logs show no caller who does. ")
	detail += prose.When(backToBack > 0, "In the logs, callers who do work back to back make %s of the requests, and they alone would change the total by %s. ",
		unit.Share.Format(backToBack/requests), o.show(LikelyGrowth))
	detail += prose.When(followed > 0 && followed < 0.9*requests, "For %s of the requests, the caller cannot be followed.", unit.Share.Format(1-followed/requests))
	return finding.Finding{
		Topic: "elastic_demand", Headline: "If all callers work back to back instead, requests " + change + ".", Detail: detail,
	}
}

// explainWhoGains names the traffic that gains almost nothing from a change that helps the rest.
func (d *draft) explainWhoGains() finding.Finding {
	const worthwhile, leastShare = 0.05, 0.005
	r := d.lead
	if d.logs == nil {
		return finding.Finding{}
	}
	_, overall := savedShares(d.baseline, r.fixed)
	if !(overall >= worthwhile) {
		return finding.Finding{}
	}
	// Almost nothing is under a twentieth of the wait, a quarter of what others gain, or too short to notice.
	little := func(before, after float64) bool {
		return before-after < max(worthwhile, overall/4)*before || before-after < 0.1
	}
	var (
		losers []string
		least  = r.byLength
	)
	for _, class := range r.byLength {
		if before, after := class.wait.before.Value(), class.wait.after.Value(); little(before, after) {
			losers = append(losers, fmt.Sprintf("replies of %s tokens (%s of answers)", class.name, unit.Share.Format(class.share)))
		}
	}
	if len(losers) == len(least) {
		losers = nil
	}
	groups := d.Groups.Where(func(row table.Row) bool {
		return row.Text(ScenarioName) == r.name && row.Number(requestShare) >= leastShare &&
			little(row.Number(waitBefore)/1000, row.Number(waitAfter)/1000)
	}).Descending(requestShare)
	if groups.Len() == 1 && groups.Row(0).Number(requestShare) == 1 { // it is not some of the traffic, but all
		return finding.Finding{}
	}
	const mostNamed = 3
	for row := range groups.Head(mostNamed).Rows() {
		losers = append(losers, fmt.Sprintf("%s (%s of requests)", d.groupName(row), row.Format(requestShare)))
	}
	losers = append(losers, prose.When(groups.Len() > mostNamed, "%d more groups", groups.Len()-mostNamed))
	if named := prose.And(losers...); named != "" {
		return finding.Finding{Topic: "little_gain", Headline: "Some traffic gains almost nothing: " + named + "."}
	}
	if len(least) < 2 {
		return finding.Finding{}
	}
	share := func(c lengthClass) float64 { return 1 - c.wait.after.Value()/c.wait.before.Value() }
	byShare := func(a, b lengthClass) int { return cmp.Compare(share(a), share(b)) }
	worst := slices.MinFunc(least, byShare)
	if alike(share(worst), share(slices.MaxFunc(least, byShare)), 0.001) {
		return finding.Finding{}
	}
	return finding.Finding{Topic: "little_gain", Headline: fmt.Sprintf("All traffic gains. Replies of %s tokens gain least, at %s of their wait.",
		worst.name, unit.Share.Format(share(worst)))}
}

func (d *draft) groupName(row table.Row) string {
	var names []string
	for _, field := range d.groupFields() {
		if field.Unit == unit.Text {
			names = append(names, cmp.Or(row.Text(field), "no "+field.Name))
		} else {
			names = append(names, field.Unit.FormatIn(row.Number(field), d.logs.view.Zone))
		}
	}
	return cmp.Or(strings.Join(names, " on "), "all traffic")
}

// explainLimits says what breaks first.
func (d *draft) explainLimits() finding.Finding {
	first := func(o *outcome) (limit, bool) {
		limits := d.limits(o)
		if len(limits) == 0 || !unit.Known(limits[0].factor()) {
			return limit{}, false
		}
		return limits[0], true
	}
	state := func(o *outcome, l limit) string {
		if l.inDoubt() {
			return fmt.Sprintf("perhaps passed, with %s to %s of it used", unit.Share.Format(l.leastUsed/l.capacity), unit.Share.Format(1/l.factor()))
		}
		if l.factor() < 1 {
			return fmt.Sprintf("already passed with %s of it used", unit.Share.Format(1/l.factor()))
		}
		months := d.monthsLeft(o, l)
		date := prose.When(unit.Known(months), ", in %s", unit.Plural(months, "month"))
		if unit.Known(d.dateAfter(months)) {
			date = ", around " + unit.Date.FormatIn(d.dateAfter(months), d.logs.view.Zone)
		}
		which := "that"
		if o == d.lead.fixed {
			which = "this"
		}
		return fmt.Sprintf("reached at %s %s traffic%s", unit.Factor.Format(l.factor()), which, date)
	}
	o := d.lead.fixed
	l, ok := first(o)
	if !ok {
		return finding.Finding{}
	}
	f := finding.Finding{Topic: "breaks_first", Headline: fmt.Sprintf("The first limit to break is %s, %s.", l.name, state(o, l))}
	if l.factor() < 1 {
		f.Severity = finding.Warning
	}
	var others []string
	named := l.name // the limit that "it" stands for
	for i, other := range []*outcome{d.baseline, d.lead.elastic} {
		if next, ok := first(other); ok && (next.name != l.name || !alike(next.factor(), l.factor(), 0.01)) {
			label := []string{"today", "under elastic demand"}[i]
			others, named = append(others, label+" it is "+prose.When(next.name != named, "%s, ", next.name)+state(other, next)), next.name
		}
	}
	// A peak is scaled whole, but the replay spreads the added requests around the recorded ones.
	f.Detail = prose.Sentence(
		prose.When(l.inDoubt(), "the low end is if the added requests even out its bursts%s; the high end is if the bursts grow with the traffic",
			prose.When(o.run.Queued && o.run.Queueing == 0, ", as in the replay, which holds up none")),
		prose.When(!l.inDoubt() && l.leastUsed < 0.9*l.used, "if the added requests even out its bursts, the traffic uses %s of it",
			unit.Share.Format(l.leastUsed/l.capacity)),
		prose.When(o.number(ThrottledADay) > 0, "rate limits hold up %s attempts a day", o.show(ThrottledADay))) + prose.Sentence(others...)
	return f
}

func (d *draft) explainChoice() finding.Finding {
	c := &d.Choice
	if d.Options.Len() == 0 {
		return finding.Finding{}
	}
	best := c.options[0]
	lead := c.options[slices.IndexFunc(c.options, func(o option) bool { return o.result == d.lead })]
	if c.Unmet {
		return finding.Finding{
			Topic: "requirement", Severity: finding.Problem, Headline: "No scenario qualifies with " + d.requirements() + ".",
			Detail: fmt.Sprintf("For %s%s, %s.", prose.When(d.Several, "the nearest, "), prose.Quoted(lead.name), prose.And(lead.misses...)) +
				prose.When(len(best.misses) == 0, " Today's traffic does."),
		}
	}
	if !d.Several {
		return finding.Finding{Topic: "requirement", Headline: "The scenario has " + d.requirements() + ", as required."}
	}
	superlative := map[scenario.Goal]string{scenario.Cost: "cheapest", scenario.Latency: "fastest", scenario.Throughput: "most productive"}
	name := prose.Quoted(best.name)
	if best.result == nil {
		name = "to change nothing"
	}
	qualified := slices.IndexFunc(append(slices.Clip(c.options), option{misses: []string{""}}), func(o option) bool { return len(o.misses) > 0 })
	return finding.Finding{
		Topic:    "choice",
		Headline: fmt.Sprintf("The %s option%s is %s.", superlative[c.Goal], prose.When(len(d.study.Require) > 0, " with %s", d.requirements()), name),
		Detail: prose.Sentence(prose.When(unit.Known(best.cost), "it costs %s a day", unit.USD.Format(best.cost)),
			prose.When(unit.Known(best.latency), "its %s is %s", c.Latency.Name, unit.Milliseconds.Format(best.latency)),
			prose.When(c.Goal == scenario.Throughput, "back-to-back callers would get %s", unit.TPS.Format(best.throughput))) +
			prose.When(qualified < len(c.options), "%d of %d options, counting today's, qualify.", qualified, len(c.options)),
	}
}

func (d *draft) explainProposals() finding.Finding {
	saves := func(cost, wait float64) string {
		return prose.And(prose.When(cost >= 0.0005, "%s of cost", unit.Share.Format(cost)), prose.When(wait >= 0.0005, "%s of waiting", unit.Share.Format(wait)))
	}
	together := saves(savedShares(d.baseline, d.lead.fixed))
	quality := prose.When(d.lead.risksQuality(), "Answer quality is not modelled.")
	if !d.Several {
		return finding.Finding{
			Topic: "proposals", Headline: fmt.Sprintf("One change is worth trying: %s saves %s.", prose.Quoted(d.lead.name), together), Detail: quality,
		}
	}
	var (
		detail     string
		cost, wait float64
	)
	singles := d.results[:len(d.results)-1]
	for i, r := range singles {
		c, w := savedShares(d.baseline, r.fixed)
		detail += fmt.Sprintf("(%d) %s: %s. ", i+1, r.name, saves(c, w))
		cost, wait = cost+c, wait+w
	}
	return finding.Finding{
		Topic: "proposals", Headline: fmt.Sprintf("%s changes would together save %s.", []string{2: "Two", 3: "Three"}[len(singles)], together),
		Detail: detail + prose.When(saves(cost, wait) != together, "Adding those up would give %s, but they overlap. ", saves(cost, wait)) + quality,
	}
}
