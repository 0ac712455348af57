package cost

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/unit"
)

func (b *books) say(amount float64) string { return unit.Amount(amount, b.Question.Currency) }

func (b *books) sayDollars(dollars expr) string { return b.say(b.amount(dollars).Value()) }

// sayPart keeps a little from reading as nothing.
func (b *books) sayPart(amount, dollars float64) string {
	if amount == 0 && dollars > 0 {
		return "less than " + b.say(0.01)
	}
	return b.say(amount)
}

func (b *books) sayRange(s span) string {
	return fmt.Sprintf("%s (%s to %s)", b.sayDollars(s.expected), b.sayDollars(s.low), b.sayDollars(s.high))
}

// sayCoverage is a clause for a period that the logs have only part of.
func (b *books) sayCoverage(days Days) string {
	return prose.When(!b.calendar.whole(days), "the logs have only %s of the %s of %s", unit.Number.Format(math.Round(10*b.calendar.covered(days))/10),
		unit.Plural(float64(days.count()), "day"), days)
}

func (b *books) find(topic string, severity finding.Severity, headline string, details ...string) {
	b.Findings = append(b.Findings, finding.Finding{Topic: topic, Severity: severity, Headline: headline, Detail: prose.Paragraph(details...)})
}

func (b *books) explain() {
	b.explainTotal()
	if unit.Known(b.Budget) {
		b.explainBudget()
	}
	if b.variance != nil {
		b.explainVariance()
	}
	if b.NoForecast == "" {
		b.explainForecast()
	} else if b.Logs.Dated {
		b.find("no_forecast", finding.Info, "There is no forecast.", prose.Sentence(b.NoForecast))
	}
	b.explainBases()
}

func (b *books) explainTotal() {
	c, traffic := &b.charged, "The traffic"+prose.When(b.Logs.Dated, " of %s", b.Statement.Period)
	if strays := b.view.Strays; strays.Early+strays.Late > 0 && b.Question.Period == (Days{}) {
		traffic += fmt.Sprintf(", with %s dated far outside it,", unit.Plural(float64(strays.Early+strays.Late), "record"))
	}
	if !costed(c.entries) {
		b.find("cost", finding.Warning, traffic+" has no known cost.")
		return
	}
	amount, dollars, largest := b.amount(b.total).Value(), total(c.entries, net), c.ranking[0]
	cost := b.sayPart(amount, dollars)
	if b.Unpriced.Len() > 0 {
		cost = "at least " + b.say(amount)
	}
	b.find("cost", finding.Info, fmt.Sprintf("%s cost %s.", traffic, cost),
		prose.When(len(c.ranking) > 1 && dollars > 0, "The largest part, %s, is %s.",
			unit.Share.Format(c.tally(largest).dollars/dollars), strings.Join(b.names(largest), " / ")),
		prose.When(b.Question.Period != Days{}, "%s", prose.Sentence(b.sayCoverage(b.Question.Period))))
}

func (b *books) explainBudget() {
	o := b.outlook
	if o == nil {
		b.find("budget", finding.Warning, "The logs have no dates, so they cannot be held to a month's budget.")
		return
	}
	if !unit.Known(o.spent.Value()) {
		b.find("budget", finding.Warning, fmt.Sprintf("None of the traffic of %s has a price, so it cannot be held to the budget.", o.month))
		return
	}
	omitted := prose.And(prose.When(o.lacking > 0, "the days that are not logged"),
		prose.When(total(within(b.history, o.month), unpriced) > 0, "unpriced requests"))
	caveat, severity := "", finding.Info
	if omitted != "" {
		caveat, severity = "The cost of "+omitted+" comes on top.", finding.Warning
	}
	switch out := o.runsOut; {
	case out.expected != 0 && b.amount(o.spent).Value() > b.Budget:
		end := prose.When(b.sayEnd() != "", ", and %s", b.sayEnd())
		b.find("budget", finding.Problem, fmt.Sprintf("The budget ran out on %s%s.", out.expected, end), caveat)
	case out.expected != 0:
		low := cmp.Or(prose.When(out.low != 0, "on %s", out.low), "not this month")
		b.find("budget", finding.Problem, fmt.Sprintf("The budget is expected to run out on %s; %s.", out.expected, b.sayEnd()),
			prose.When(out.low != out.high, "With high spending it runs out on %s, and with low %s.", out.high, low), caveat)
	case b.sayEnd() == "":
		b.find("budget", severity, fmt.Sprintf("So far in %s, %s of the budget of %s is spent.", o.month, b.sayDollars(o.spent), b.say(b.Budget)), caveat)
	default:
		b.find("budget", severity, b.sayEnd()+".", prose.When(out.high != 0, "With high spending it would run out on %s.", out.high), caveat)
	}
}

// sayEnd is a clause that holds the month's end to the budget, or "" if that is unknown.
func (b *books) sayEnd() string {
	o, verb, side := b.outlook, "is expected to end", "under"
	end := b.amount(o.atEnd.expected).Value()
	if o.monthIsOver() {
		verb = "ended"
	}
	if end > b.Budget {
		side = "over"
	}
	return prose.When(unit.Known(end), "%s %s at %s, %s %s its budget of %s",
		o.name(), verb, b.say(end), unit.Share.Format(math.Abs(end/b.Budget-1)), side, b.say(b.Budget))
}

func (b *books) explainVariance() {
	v, severity, headline := b.variance, finding.Info, b.sayVariance()
	partial := prose.Sentence(b.sayCoverage(v.before), b.sayCoverage(v.after))
	if partial != "" || v.unevenlyPriced() {
		severity, headline = finding.Warning, "Not like for like: "+headline
	}
	was, now := total(v.entries[0], unpriced), total(v.entries[1], unpriced)
	b.find("variance", severity, headline, b.sayDrivers(), partial, b.sayDaily(),
		prose.When(was+now > 0, "It leaves out %s in the baseline, and %s in the period.", unit.Plural(was, "unpriced request"), unit.Count.Format(now)))
}

func (b *books) sayVariance() string {
	v, direction := b.variance, "more"
	before, after := v.stages[0], v.stages[drivers]
	change := b.step(before, after).Value()
	if change == 0 {
		return fmt.Sprintf("%s cost the same as %s.", v.after, v.before)
	}
	if change < 0 {
		direction = "less"
	}
	return fmt.Sprintf("%s cost %s %s than %s%s.", v.after, b.say(math.Abs(change)), direction, v.before,
		prose.When(before.Value() > 0, " (%s)", unit.Change.Format(after.Value()/before.Value()-1)))
}

func (b *books) sayDrivers() string {
	v, order := b.variance, []int{byVolume, byMix, bySize, byCache, byPrice, byRetries}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(math.Abs(v.change(y)), math.Abs(v.change(x))) })
	var parts []string
	for _, driver := range order {
		step := b.step(v.stages[driver], v.stages[driver+1]).Value()
		parts = append(parts, prose.When(step != 0, "%s%s from %s", prose.When(step > 0, "+"), b.say(step), strings.ToLower(driverLabels[driver])))
	}
	return prose.When(prose.And(parts...) != "", "That is %s.", prose.And(parts...))
}

// sayDaily sets periods of different lengths side by side.
func (b *books) sayDaily() string {
	v := b.variance
	before, after := b.calendar.covered(v.before), b.calendar.covered(v.after)
	return prose.When(before != after && before*after > 0, "The periods have different numbers of days: a day cost %s, against %s in the baseline.",
		b.sayDollars(v.stages[drivers].Over(number(after))), b.sayDollars(v.stages[0].Over(number(before))))
}

func (b *books) explainForecast() {
	o, m := b.outlook, b.outlook.model
	headline := fmt.Sprintf("The next quarter, %s to %s, is expected to cost %s%s.", o.month.From.month(1), o.month.From.month(3), b.sayRange(o.quarter),
		prose.When(!o.monthIsOver() && unit.Known(o.spent.Value()), ", after %s for %s", b.sayRange(o.atEnd), o.name()))
	growth := prose.When(unit.Known(b.Growth) || m.Trend, "growth of %s in 30 days", unit.Change.Format(b.growth.Value()))
	later := b.calendar.covered(Days{o.end, b.calendar.logged.Until})
	trial := "That is too little history to test it on."
	if t := m.Backtest; unit.Known(t.Error) {
		trial = fmt.Sprintf("Tried on its own history, it missed the next %s by %s, where a plain run rate missed by %s.",
			unit.Plural(float64(t.Days), "day"), unit.Share.Format(t.Error), unit.Share.Format(t.RunRateError))
	}
	b.find("forecast", finding.Info, headline,
		prose.When(later >= 1, "That is as of %s: leave out --period to use the %s that the logs have since.", o.end-1, unit.Plural(math.Floor(later), "day")),
		fmt.Sprintf("It is made from %s, with %s.", unit.Plural(float64(o.wholeDays), "whole day"),
			prose.And(cmp.Or(prose.When(m.Rhythm, "a weekday rhythm"), "no weekday rhythm"), cmp.Or(growth, "no trend"))),
		trial, "The ranges are meant to hold four outcomes in five.")
}

func (b *books) explainBases() {
	var models []string
	for row := range b.Unpriced.Descending(metric.Unpriced.Field).Rows() {
		models = append(models, cmp.Or(row.Text(metric.Model.Field), "an unnamed model"))
	}
	if models != nil {
		count := unit.Plural(total(b.charged.entries, unpriced), "unpriced request")
		named := slices.ContainsFunc(b.Unpriced.Column(metric.Model.Field).Texts, func(model string) bool { return model != "" })
		b.find("unpriced", finding.Warning, fmt.Sprintf("The amounts leave out %s, on %s.", count, prose.Few(models...)),
			prose.When(named, "Give their prices with --prices. No new import is needed."),
			prose.When(!named, "A price is looked up by the model's name, so the logs must give that, or a cost."))
	}
	for row := range b.Bases.Rows() {
		name := row.Text(b.Bases.Fields()[0])
		part := b.sayPart(row.Number(Amount), total(keep(b.charged.entries, func(e *entry) bool { return basisNames[e.basis] == name }), net))
		switch name {
		case basisNames[flat]:
			b.find("subscription", finding.Warning, "The cost includes "+part+" for a coding agent at list prices, which is not what a subscription charges.")
		case basisNames[resold]:
			b.find("reseller", finding.Info, "The cost includes "+part+" that is a reseller's charge, and not the provider's.")
		}
	}
	if n := len(slices.Compact(slices.Sorted(slices.Values(b.Disputed.Column(metric.Model.Field).Texts)))); n > 0 {
		b.find("logged_and_list", finding.Info, fmt.Sprintf("For %s, the cost in the log differs from the price list.", unit.Plural(float64(n), "model")))
	}
}
