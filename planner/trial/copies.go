package trial

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/planner/workload"
)

// MostCopies bounds the requests of a replay in which they queue.
const MostCopies = 20_000_000

// ErrTooMuch is returned for a scenario with more traffic than that.
var ErrTooMuch = errors.New("that is too much traffic to replay against a limit; select a shorter time with --since and --until")

// A series is a caller's run of requests, or a single one.
type series struct {
	head, turns int32
	load        float64 // the copies that it calls for
	size        float64 // the output that it stands for
}

type arrival struct {
	at            request.Micros
	request, copy int32
	share         float64
}

// copiedArrivals makes as many copies of each series as its load calls for.
func (p *pass) copiedArrivals() (iter.Seq2[request.Micros, caller], error) {
	all, err := p.listSeries()
	if err != nil {
		return nil, err
	}
	var (
		arrivals       []arrival
		wanted, copied float64
	)
	owed, spells := p.Dice.For(copyDice).Uniform(), p.spells()
	for _, s := range all {
		copies := int(owed + s.load)
		owed += s.load - float64(copies)
		share := 1 / max(float64(copies), 1) / min(s.load, 1)
		wanted, copied = wanted+s.size, copied+s.size*share*float64(copies)
		for n := range copies {
			arrivals = append(arrivals, arrival{p.startOfCopy(int(s.head), n, spells[s.head/block]), s.head, int32(n), share})
		}
	}
	if copied > 0 {
		p.correction = wanted / copied
	}
	slices.SortFunc(arrivals, func(a, b arrival) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(cmp.Compare(a.request, b.request), cmp.Compare(a.copy, b.copy))
	})
	p.shuffleCopies(arrivals)
	return func(yield func(request.Micros, caller) bool) {
		for _, a := range arrivals {
			if !yield(a.at, caller{request: a.request, copy: a.copy, share: a.share}) {
				return
			}
		}
	}, nil
}

// listSeries puts like next to like where fractions of copies are to be dealt out.
// That keeps the mix of sizes. Dealt in order of time, they would come more evenly
// than real requests do, and meet shorter queues.
func (p *pass) listSeries() (all []series, err error) {
	var total float64
	for i := range p.Requests {
		if p.Requests[i].Follows {
			continue
		}
		s := series{head: int32(i)}
		for at := s.head; at != workload.None; at = p.Requests[at].Next {
			r := &p.Requests[at]
			weight := float64(r.Weight) * p.load(r)
			s.load, s.turns, total = s.load+weight/p.laps(r), s.turns+1, total+weight
			s.size += weight * float64(r.Stands) * float64(max(p.Attempts[p.Last(r)].Output.OrZero(), 1))
		}
		if total > MostCopies {
			return nil, ErrTooMuch
		}
		s.load /= float64(s.turns)
		all = append(all, s)
	}
	if slices.ContainsFunc(all, func(s series) bool { return s.load != float64(int(s.load)) }) {
		luck := func(s series) workload.Dice { return p.Dice.For(copyDice).For(int(s.head)) }
		slices.SortFunc(all, func(a, b series) int {
			if order := cmp.Or(cmp.Compare(a.turns, b.turns), cmp.Compare(a.size, b.size)); order != 0 {
				return order
			}
			return cmp.Compare(luck(a), luck(b))
		})
	}
	return all, nil
}

// shuffleCopies lets further copies of single requests trade times with their like
// in the same half hour. A long reply would otherwise always meet its own copies.
func (p *pass) shuffleCopies(arrivals []arrival) {
	like := make([][]int, len(p.Treatments))
	for i := range arrivals {
		a := &arrivals[i]
		r := &p.Requests[a.request]
		if a.copy == 0 || r.InRun() {
			continue
		}
		group := &like[p.treatmentOf[r.First]]
		if len(*group) > 0 {
			if first := arrivals[(*group)[0]]; a.at-first.at > furthest || p.Requests[first.request].Stands != r.Stands {
				*group = (*group)[:0]
			}
		}
		*group = append(*group, i)
		other := &arrivals[(*group)[p.Dice.For(shuffleDice).For(i).Pick(len(*group))]]
		a.at, other.at = other.at, a.at
		*a, *other = *other, *a
	}
}

// furthest bounds how far a copy is moved at a time.
const furthest = 30 * request.Minute

// block is the fewest requests that are taken to come at one rate.
const block = 40

// A spell is the time in which some requests came at one rate.
type spell struct{ from, until request.Micros }

// spells returns the spell of each block of requests. Neighbours are joined for as long as chance explains
// how their rates differ, since more traffic would not have its chance clumps in the same places.
func (p *pass) spells() []spell {
	const deviations = 3.5
	spells := make([]spell, (len(p.Requests)+block-1)/block)
	for i := range spells {
		spells[i] = spell{p.Requests[i*block].Start, p.Requests[min((i+1)*block, len(p.Requests)-1)].Start}
	}
	for half := 1; 2*half <= len(spells); half *= 2 {
		// The sum of k random gaps errs by one part in √k.
		slack := math.Exp(deviations * math.Sqrt(2/float64(half*block)))
		for pair := range slices.Chunk(spells, 2*half) {
			if len(pair) < 2*half || pair[0] != pair[half-1] || pair[half] != pair[2*half-1] {
				continue
			}
			a, b := float64(pair[0].until-pair[0].from), float64(pair[half].until-pair[half].from)
			if joined := (spell{pair[0].from, pair[half].until}); a < slack*b && b < slack*a && joined.until-joined.from <= 2*furthest {
				copy(pair, slices.Repeat([]spell{joined}, len(pair)))
			}
		}
	}
	return spells
}

// startOfCopy puts a copy anywhere in its original's spell. That keeps the rhythm and the bursts, at whatever scale they are.
func (p *pass) startOfCopy(i, n int, in spell) request.Micros {
	start := p.Requests[i].Start
	if n == 0 {
		return start
	}
	if in.until-in.from > 2*furthest {
		in = spell{max(in.from, start-furthest), min(in.until, start+furthest)}
	}
	return in.from + request.Micros(float64(in.until-in.from)*p.Dice.For(jitterDice).For(i).For(n).Uniform())
}
