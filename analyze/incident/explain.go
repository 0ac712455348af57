package incident

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/prose"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/unit"
)

// Says returns a cause as a few words.
func (c Cause) Says() string {
	return cmp.Or(map[Cause]string{
		Decode: "slower decoding", FirstToken: "a later first token", Queue: "queueing", Retries: "retries and 429s", Errors: "errors",
		Latency: "slower calls", Cache: "a colder cache", Mix: "larger requests", Gap: "a gap in the logs",
	}[c], string(c))
}

func (g *grid) say(length request.Micros) string {
	hours, minutes := length/request.Hour, length%request.Hour/request.Minute
	return prose.Paragraph(prose.When(hours > 0, "%d h", hours), prose.When(minutes > 0, "%d min", minutes))
}

func duration(microseconds float64) string {
	return unit.Seconds.Format(microseconds / float64(request.Second))
}

func (g *grid) sayWhen(at span) string {
	from, until := unit.Instant(float64(g.startOf(at.from)), g.view.Zone), unit.Instant(float64(g.startOf(at.until)), g.view.Zone)
	const full = "2006-01-02 15:04"
	end := until.Format(full)
	if until.Format("2006-01-02") == from.Format("2006-01-02") {
		end = until.Format("15:04")
	}
	return "From " + from.Format(full) + " to " + end
}

func (g *grid) explain(v *Investigation, worstFirst []*incident, asked bool) {
	for i, in := range worstFirst[:min(len(worstFirst), mostExplained)] {
		f := finding.Finding{Topic: "incident", Severity: finding.Warning, Headline: g.sayWhen(in.span) + ", " + g.sayWhat(in) + "."}
		switch {
		case in.cause == "":
			f.Topic, f.Severity = "no_incident", finding.Info
		case i == 0:
			f.Severity = finding.Problem
		}
		f.Detail = prose.Paragraph(g.sayWait(in), g.sayImpact(in), sayOverlap(in, worstFirst), g.sayOrder(in), g.sayChecks(in),
			prose.When(in.cause != "" && !asked, "%s", g.sayBounds(in)), sayExamples(in))
		v.Findings = append(v.Findings, f)
	}
	if more := len(worstFirst) - mostExplained; more > 0 {
		v.Findings = append(v.Findings, finding.Finding{
			Topic: "more_incidents", Severity: finding.Info, Headline: "The table lists " + unit.Plural(float64(more), "smaller incident") + " too.",
			Detail: prose.Paragraph(prose.When(g.leftOut > 0, "It leaves out %d still smaller.", g.leftOut),
				"To explain one, give its time to --since and --until."),
		})
	}
	if len(worstFirst) == 0 {
		all := g.total(g.scopes[0], span{0, g.bins}, everything)
		v.Findings = append(v.Findings, finding.Finding{
			Topic: "no_incident", Severity: finding.Info,
			Headline: "No incident stands out" + prose.When(all.answers() == 0, ", but these logs have no durations, so they cannot show a slowdown") + ".",
			Detail: fmt.Sprintf("Nothing was a quarter worse than usual for at least %s and %d requests, beyond what chance does in this traffic. "+
				"What is slow for most of the logs, or at the same time every day, counts as usual.", g.say(max(shortest, g.width)), handful),
		})
	}
	v.Notes.Add(len(worstFirst) > 0,
		"Times are to the nearest %s. A cause is what changed at the same time, which the logs cannot prove to be the reason.", g.say(g.width))
	v.Notes.Add(asked && slices.ContainsFunc(worstFirst, func(in *incident) bool { return in.cause != "" }),
		"A named window is held to lower bars than a search, so a small change in it may be chance.")
	g.noteLimits(v)
}

// noteLimits says what the logs cannot show.
func (g *grid) noteLimits(v *Investigation) {
	v.Notes.Add(true, "The usual is each model's and team's own%s.", prose.When(len(g.likeness) > 2, ", at the same time on the days that are most alike"))
	v.Notes.Add(len(g.likeness) <= 2, "The logs are too short to show a daily rhythm, so a daily peak may pass for an incident.")
	all := g.total(g.scopes[0], span{0, g.bins}, everything)
	queued, _ := all.ofSignal(queueTime)
	v.Notes.Add(queued == 0 && all.answers() > 0, "The logs have no queue time, so any queueing is part of the time to the first token.")
	v.Notes.Add(all.ofKind(split)[answers] < all.answers()/2 && all.showsPhases(),
		"For calls without a first-token time, the phases are estimated from how their time follows their length.")
	v.Notes.Add(all.answers() == 0, "The logs have no durations, so only errors, sizes, caching and gaps are followed.")
	v.Notes.Add(slices.ContainsFunc(g.groups, func(of group) bool { return slices.Contains(of[:], others) }),
		"Only the 40 busiest models, teams and providers are followed by name. Choose others with --where.")
}

func (g *grid) sayWhat(in *incident) string {
	name := g.nameOf(in.scope)
	who := prose.When(name != "", " for %s", name)
	switch {
	case in.cause == Gap:
		return fmt.Sprintf("the logs have nothing%s, though at least %s are usual then", who, unit.Plural(math.Round(in.missing), "record"))
	case in.cause == "" && in.now[rows] < handful:
		return "there are too few requests to draw anything from"
	case in.cause == "":
		return "nothing stands out from the usual"
	}
	factor, share := unit.Factor.Format(in.factor(in.in(in.span).effect())), unit.Share.Format
	now, usual := in.now.mean(in.signal), in.usual.mean(in.signal)
	if in.diverted() {
		usual = in.typical.mean(in.signal)
	}
	switch {
	case in.signal == retryRate:
		return fmt.Sprintf("%s of attempts%s got a 429 or were retried, against a usual %s", share(now), who, share(usual))
	case in.signal == errorRate:
		return fmt.Sprintf("%s of requests%s failed, against a usual %s", share(now), who, share(usual))
	case in.cause == Cache:
		return fmt.Sprintf("the cache was colder%s: prompts were %s cached, against a usual %s", who, share(1-now), share(1-usual))
	case in.cause == Mix:
		what := map[signal]string{promptSize: "prompts", replySize: "replies", bothSizes: "prompts and replies"}[in.signal]
		return fmt.Sprintf("the requests changed%s: %s were %s their usual length", who, what, factor)
	case in.cause == Latency:
		return fmt.Sprintf("calls%s took %s their usual time", who, factor)
	}
	what := map[signal]string{
		tokenTime: "each token", firstTokenTime: "the first token", queueTime: "the queue", wholeTime: "a call of the same size",
	}[in.signal]
	return fmt.Sprintf("the same requests got slower%s: %s took %s its usual time", who, what, factor)
}

func (g *grid) sayWait(in *incident) string {
	if in.cause == Gap {
		return "Either the traffic stopped or its records were lost. Nothing is known of that time, and it is no recovery."
	}
	if in.diverted() {
		return fmt.Sprintf("About %s went on to another model or provider.", unit.Plural(in.hit()-in.now[requests], "request"))
	}
	if !in.timed() || in.now[rows] < handful {
		return ""
	}
	count := in.now[requests]
	signed := func(total float64) string { return prose.When(total >= 0, "+") + duration(total/count) }
	// Parts too small to matter are named together, so that those shown still add up.
	var (
		parts []string
		small float64
	)
	for _, cause := range slices.SortedStableFunc(slices.Values(timeCauses), func(a, b Cause) int { return cmp.Compare(in.parts[b], in.parts[a]) }) {
		if part := in.parts[cause]; cause == in.cause && part != 0 || math.Abs(part) >= 0.05*max(math.Abs(in.added), in.usualWait*count) {
			parts = append(parts, signed(part)+" from "+cause.Phase())
		} else {
			small += part
		}
	}
	if rest := small + in.rest; len(parts) > 0 && math.Abs(rest) > 0.005*math.Abs(in.added) {
		parts = append(parts, signed(rest)+" from the rest")
	}
	return prose.Paragraph(
		fmt.Sprintf("The mean wait was %s against a usual %s%s.",
			duration(in.now.waited()/count), duration(in.usualWait), prose.When(len(parts) > 0, ": %s", prose.And(parts...))),
		prose.When(in.cause == Latency, "Without first-token times or reply lengths, the logs cannot say which phase grew, or whether the replies did."),
		prose.When(in.estimated() && (in.cause == Decode || in.cause == FirstToken), "The split between the phases is estimated."))
}

// Phase names the part of a wait that a cause adds to, or takes from.
func (c Cause) Phase() string {
	return cmp.Or(map[Cause]string{
		Decode: "decoding", FirstToken: "the first token", Queue: "queueing", Retries: "retries", Errors: "failures",
		Cache: "cache misses", Mix: "the mix of requests",
	}[c], string(c))
}

func (g *grid) sayImpact(in *incident) string {
	if in.cause == Gap || in.cause == "" {
		return ""
	}
	lost := prose.And(prose.When(in.timeLost > 0, "%s of waiting", duration(in.timeLost)),
		prose.When(in.moneyLost >= 0.005, "%s", unit.USD.Format(in.moneyLost)))
	return fmt.Sprintf("It hit %s%s%s%s.", unit.Plural(in.hit(), "request"), prose.When(in.users > 0, " from %s", unit.Plural(in.users, "user")),
		prose.When(in.failed > 0, ", of which %s failed", unit.Count.Format(in.failed)), prose.When(lost != "", ", and cost %s", lost))
}

func (g *grid) sayOrder(in *incident) string {
	if in.cause == Gap || in.now[rows] < handful {
		return ""
	}
	apart := func(first, second int) string {
		return prose.When(first == g.leadUp(in).from, "at least ") + g.say(request.Micros(second-first)*g.width)
	}
	load, throttling := in.loadRose, in.throttlingRose
	level := prose.When(unit.Known(in.load), "Load was %s the usual.", unit.Factor.Format(in.load))
	switch {
	case throttling == never:
		return prose.Paragraph(level, prose.When(g.shows(in, Retries), "429s did not rise."))
	case load == never:
		return prose.Paragraph(level, "429s rose without a clear rise in load.")
	case load < throttling:
		return prose.Paragraph(level, "Load rose "+apart(load, throttling)+" before 429s did.")
	case throttling < load:
		return prose.Paragraph(level, "429s rose "+apart(throttling, load)+" before load did.")
	}
	return prose.Paragraph(level, "Load and 429s rose together.")
}

func (g *grid) sayChecks(in *incident) string {
	by := map[verdict][]string{}
	for _, c := range g.checks(in) {
		// Of what the logs do not show, only what passes for a later first token is worth a word.
		if c.cause != in.cause && (c.verdict != unmeasured || c.cause == Queue || c.cause == Cache) {
			by[c.verdict] = append(by[c.verdict], c.cause.Says())
		}
	}
	return prose.Paragraph(
		prose.When(by[seen] != nil, "Also seen: %s.", prose.And(by[seen]...)),
		prose.When(by[ruledOut] != nil, "Ruled out: %s.", prose.And(by[ruledOut]...)),
		prose.When(by[unmeasured] != nil && in.cause == FirstToken,
			"The logs do not show %s, which would look the same.", strings.Join(by[unmeasured], " or ")),
		prose.When(g.confined(in), "Other traffic did not show it."))
}

// sayBounds says where an incident may reach beyond what is seen of it.
func (g *grid) sayBounds(in *incident) string {
	return prose.Paragraph(prose.When(in.from == 0, "The records begin with it, so it may have begun earlier."),
		prose.When(!g.seenToEnd(in), "The records stop before it is seen to end, so it may have gone on."))
}

// sayOverlap warns against adding up the losses of incidents that share requests.
func sayOverlap(in *incident, all []*incident) string {
	shares := func(other *incident) bool { return other != in && other.cause != Gap && other.meets(in.anomaly, 0) }
	return prose.When(in.cause != Gap && slices.ContainsFunc(all, shares), "Some of these requests and losses count in another incident too.")
}

func sayExamples(in *incident) string {
	var (
		places []string
		last   string
	)
	for row := range in.examples.Rows() {
		places = append(places, prose.When(row.Text(file) != last, "%s:", row.Text(file))+row.Format(line))
		last = row.Text(file)
	}
	return prose.When(places != nil && in.cause != "", "See %s.", prose.And(places...))
}
