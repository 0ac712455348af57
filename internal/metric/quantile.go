package metric

import (
	"context"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
)

// Quantiles are selected in Go, because DuckDB's own cannot be weighted, and hold
// every value in memory whatever its limit. Here a large group goes through a
// stats.Sieve, and a multitude of small ones are taken a part at a time.

// A target is the quantiles that a query wants of one SQL value.
type target struct {
	value     string
	quantiles []float64
	columns   []*table.Column
}

func (a *answer) targets() []target {
	var targets []target
	for _, m := range a.Metrics {
		if m.sample == "" {
			continue
		}
		i := slices.IndexFunc(targets, func(t target) bool { return t.value == m.sample })
		if i < 0 {
			i, targets = len(targets), append(targets, target{value: m.sample})
		}
		targets[i].quantiles = append(targets[i].quantiles, m.quantile)
		targets[i].columns = append(targets[i].columns, a.table.Column(m.Field))
	}
	return targets
}

// A part is some rows of an answer.
type part struct {
	*answer
	rows []int
}

// A pilot is a look at one attempt in so many, or at none if it is 0.
type pilot int

// pilotFor weighs the values that a pilot holds against those that its sieves will.
func pilotFor(answers []*answer, room int) pilot {
	var attempts, values float64
	for _, a := range answers {
		var total float64
		for _, size := range a.sizes {
			total += size
		}
		attempts, values = max(attempts, total), values+total*float64(len(a.targets()))
	}
	if values < float64(room)/8 { // keeping them all is quicker
		return 0
	}
	return pilot(max(2, math.Cbrt(attempts)/6))
}

// guides reports whether the pilot sees enough of a group to be of use.
func (p pilot) guides(size float64) bool { return p > 0 && size >= 100*float64(p) }

// keeps returns about how many values of a group are held at once to find a target.
func (p pilot) keeps(size float64, t target) int {
	n := int(size)
	if !p.guides(size) {
		return n
	}
	return min(n, max(n/int(p), len(t.quantiles)*stats.SieveKeeps(n, n/int(p))))
}

func fillQuantiles(ctx context.Context, view *store.View, answers []*answer, room int) error {
	var parts []part
	for _, a := range answers {
		if len(a.targets()) > 0 {
			rows := make([]int, len(a.groups))
			for row := range rows {
				rows[row] = row
			}
			parts = append(parts, part{a, rows})
		}
	}
	// Without a pilot nothing is missed, so there are two rounds at most.
	for guide := pilotFor(answers, room); len(parts) > 0; guide = 0 {
		var missed []part
		for _, together := range pack(parts, guide, room) {
			p := newPass(together, guide)
			if err := p.run(ctx, view); err != nil {
				return err
			}
			missed = append(missed, p.fill()...)
		}
		parts = missed
	}
	return nil
}

// pack shares rows out among passes that each keep about room values.
func pack(parts []part, guide pilot, room int) (passes [][]part) {
	const overhead = 9 // the size of a sieve, in values
	left := 0
	for _, whole := range parts {
		targets, begun := whole.targets(), false
		for _, row := range whole.rows {
			if left <= 0 {
				passes, left, begun = append(passes, nil), room, false
			}
			pass := &passes[len(passes)-1]
			if !begun {
				*pass, begun = append(*pass, part{answer: whole.answer}), true
			}
			last := &(*pass)[len(*pass)-1]
			last.rows = append(last.rows, row)
			for _, t := range targets {
				left -= overhead + guide.keeps(whole.sizes[row], t)
			}
		}
	}
	return passes
}
