package trial

import (
	"errors"
	"math/bits"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/workload"
)

// A Trial is a scenario laid over a bench's workload.
type Trial struct {
	*Bench
	Treatments []*Treatment

	parts       []scenario.Part
	lean        workload.Lean
	treatmentOf []int32 // by attempt
	cohorts     map[uint64]int32
	pools       []poolSpec // pools[0] has no limit
	gates       []gateSpec // gates[0] is for what reaches no provider
	fleets      []Fleet
	hitRates    map[uint32]float64
	undelayed   []float64 // Run.Took when nothing waits; nil until that is needed
}

// The subjects of a trial's dice.
const (
	shareDice = iota + 2
	copyDice
	jitterDice
	backoffDice
	encoreDice
	shuffleDice
	rethrowDice
)

// Try prepares a scenario. It is laid over today's, which is the baseline.
func (b *Bench) Try(s scenario.Scenario, lean workload.Lean, today ...scenario.Part) (*Trial, error) {
	t := &Trial{
		Bench: b, parts: slices.Concat(today, s.Parts), lean: lean, treatmentOf: make([]int32, len(b.Attempts)),
		cohorts: map[uint64]int32{}, pools: make([]poolSpec, 1), gates: make([]gateSpec, 1), hitRates: map[uint32]float64{},
	}
	if len(t.parts) > 64 {
		return nil, errors.New("the scenarios treat more than 64 parts of the traffic differently")
	}
	selectors := slices.Concat(b.selectors(today), b.selectors(s.Parts))
	type key struct {
		parts uint64
		class int32
	}
	known := map[key]int32{}
	recent := make([]struct { // by class, which spares most lookups
		parts uint64
		index int32 // plus one
	}, len(b.Classes))
	assign := func(request int, at int32) {
		a, parts := &b.Attempts[at], uint64(0)
		for i, s := range selectors {
			if a.Parts&s.condition == s.condition && (s.chosen == nil || s.chosen[request]) {
				parts |= 1 << i
			}
		}
		last := &recent[a.Class]
		if last.index == 0 || last.parts != parts {
			k := key{parts, a.Class}
			if known[k] == 0 {
				t.Treatments = append(t.Treatments, t.newTreatment(parts, a.Class))
				known[k] = int32(len(t.Treatments))
			}
			last.parts, last.index = parts, known[k]
		}
		t.treatmentOf[at] = last.index - 1
	}
	for i := range b.Requests {
		for at := b.Requests[i].First; at != workload.None; at = b.Attempts[at].Then {
			assign(i, at)
		}
	}
	if slices.ContainsFunc(t.Treatments, (*Treatment).overruled) {
		return nil, errOverruled
	}
	return t, nil
}

// TreatmentOf returns what the scenario does to a request.
func (t *Trial) TreatmentOf(r *workload.Request) *Treatment {
	return t.Treatments[t.treatmentOf[r.First]]
}

// A selector says which attempts a part applies to, if their model is right.
type selector struct {
	condition uint32
	chosen    []bool // by request; nil for all
}

// selectors deals shares of the same traffic side by side, so that two of 30% make 60%.
func (b *Bench) selectors(parts []scenario.Part) []selector {
	selectors, dealt := make([]selector, len(parts)), map[string]float64{}
	for i, part := range parts {
		selectors[i].condition = b.ConditionOf(part.ApartFromModel())
		if traffic := strings.Join(part.For, "\x00"); part.Share < 1 {
			selectors[i].chosen = b.choose(b.ConditionOf(part.For), dealt[traffic], part.Share)
			dealt[traffic] += part.Share
		}
	}
	return selectors
}

// choose picks a share of the requests that meet a condition. A caller's turns
// stay together, as they must to share a cache, unless they are a good part of all.
func (b *Bench) choose(condition uint32, from, share float64) []bool {
	chosen, turns := make([]bool, len(b.Requests)), make([]int32, len(b.Requests))
	mostTurns, dice, drawn := int32(len(b.Requests)/1000), b.Dice.For(shareDice), 0
	for i := range b.Requests {
		switch r := &b.Requests[i]; {
		case b.Attempts[b.Last(r)].Parts&condition != condition:
		case r.Follows && turns[r.Previous] > 0 && turns[r.Previous] < mostTurns:
			chosen[i], turns[i] = chosen[r.Previous], turns[r.Previous]+1
		default:
			position := dice.Spread(drawn)
			chosen[i], turns[i], drawn = position >= from && position < from+share, 1, drawn+1
		}
	}
	return chosen
}

// lastPart returns the index of the last of some parts that sets something, or -1.
func (t *Trial) lastPart(parts uint64, sets func(*scenario.Part) bool) int {
	for ; parts != 0; parts &^= 1 << (bits.Len64(parts) - 1) {
		if i := bits.Len64(parts) - 1; sets(&t.parts[i]) {
			return i
		}
	}
	return -1
}
