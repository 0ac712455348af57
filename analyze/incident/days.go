package incident

import (
	"iter"
	"math"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/unit"
)

// alikeDays is the likeness from which two days are of one kind.
const alikeDays = 0.3

// nearDays is how many days before and after it a day is compared with.
const nearDays = 7

// compareDays says how alike each day and those near it are, by their traffic. That tells weekends and
// holidays from working days in any country, and needs no calendar.
func (g *grid) compareDays() {
	const tolerance, least = 0.25, 0.02
	perDay, volume := g.binsIn(request.Day), g.volume(g.scopes[0], everything)
	hour, minute, _ := unit.Instant(float64(g.origin), g.view.Zone).Clock()
	g.dayOffset = int((request.Micros(hour)*request.Hour + request.Micros(minute)*request.Minute) / g.width)
	g.likeness = make([][2*nearDays + 1]float64, g.dayOf(g.bins-1)+1)
	start := func(day int) int { return day*perDay - g.dayOffset }
	for a := range g.likeness {
		for i := range g.likeness[a] {
			b := a + i - nearDays
			// Only the hours that the logs have of both count.
			hours := span{max(-start(a), -start(b), 0), min(g.bins-start(a), g.bins-start(b), perDay)}
			if hours.length() > 0 {
				ratio := math.Log((volume.in(hours.moved(start(a))).attempts + 1) / (volume.in(hours.moved(start(b))).attempts + 1))
				g.likeness[a][i] = math.Exp(-ratio * ratio / (2 * tolerance * tolerance))
			}
			g.likeness[a][i] += least
		}
	}
}

func (g *grid) dayOf(bin int) int {
	return (min(max(bin, 0), g.bins-1) + g.dayOffset) / g.binsIn(request.Day)
}

// otherDays yields the same time on the days within a week, where the logs have some of it, and how alike those are.
func (g *grid) otherDays(s span) iter.Seq2[span, float64] {
	return func(yield func(span, float64) bool) {
		perDay, middle := g.binsIn(request.Day), (s.from+s.until)/2
		for days := -nearDays; days <= nearDays; days++ {
			other, day := s.moved(days*perDay), g.dayOf(middle)
			if days != 0 && other.overlap(span{0, g.bins}) > 0 && !yield(other, g.likeness[day][g.dayOf(middle+days*perDay)-day+nearDays]) {
				return
			}
		}
	}
}

// volume returns the records of some of a scope's cells, as attempts.
func (g *grid) volume(sc *scope, keep func(*cell) bool) run {
	return g.follow(sc, keep, func(c *cell) float64 { return c.sums[rows] })
}

// follow returns an amount in some of a scope's cells, as attempts.
func (g *grid) follow(sc *scope, keep func(*cell) bool, amount func(*cell) float64) run {
	bins := make([]tally, g.bins)
	for _, group := range sc.groups {
		for i := range g.cells[group] {
			if c := &g.cells[group][i]; keep(c) {
				bins[c.bin].attempts += amount(c)
			}
		}
	}
	return accumulate(bins)
}

// usualAt returns a group's usual sums around the same time on other days, each weighted by how alike its day is.
func (g *grid) usualAt(group int, s span) (total sums) {
	if s.length() < g.binsIn(request.Day) {
		for other, weight := range g.otherDays(s.widened(g.binsIn(30 * request.Minute))) {
			total.add(g.totalOf(group, other, usual), weight)
		}
	}
	return total
}
