package stats

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/unit"
)

// A Sieve finds exact quantiles in one pass, while keeping few of the values. A
// random part of them, the pilot, tells roughly where each quantile lies. Values
// near there are kept, and the rest are only counted. The idea is from Floyd and
// Rivest, "Expected time bounds for selection" (1975).
//
// The zero Sieve has had no pilot, and keeps everything.
type Sieve struct {
	Sample
	brackets []bracket // rising; the last lies at infinity
}

// A bracket is a range of values that holds a quantile. Its ends are counted
// rather than kept, because a log may repeat one value millions of times.
type bracket struct {
	low, high            float64
	below, atLow, atHigh float64 // weights; below is down to the bracket before
}

// margin is the half-width of a bracket in standard errors. One in a million then misses.
const margin = 5

// NewSieve returns a sieve for some quantiles of the values that pilot was drawn from.
func NewSieve(pilot *Sample, ps ...float64) Sieve {
	if pilot.Len() == 0 {
		return Sieve{}
	}
	var s Sieve
	n := pilot.effectiveLen()
	for _, p := range slices.Sorted(slices.Values(ps)) {
		reach := margin * (math.Sqrt(p*(1-p)/n) + 1/n) // the second term covers the skew near 0 and 1
		ends := pilot.Quantiles(max(p-reach, 0), min(p+reach, 1))
		if p-reach <= 0 {
			s.bracket(math.Inf(-1), ends[0])
		}
		s.bracket(ends[0], ends[1])
		if p+reach >= 1 {
			s.bracket(ends[1], math.Inf(1))
		}
	}
	s.bracket(math.Inf(1), math.Inf(1))
	return s
}

// bracket keeps the values of a range that no earlier one reaches.
func (s *Sieve) bracket(low, high float64) {
	if len(s.brackets) > 0 {
		low = max(low, s.brackets[len(s.brackets)-1].high)
	}
	s.brackets = append(s.brackets, bracket{low: low, high: max(low, high)})
}

// SieveKeeps is about the most that a sieve keeps of n values for each quantile, after a pilot of the given length.
func SieveKeeps(n, pilot int) int { return int(float64(n) * min(margin/math.Sqrt(float64(pilot)), 1)) }

// Add records a finite value that stands for weight observations.
func (s *Sieve) Add(value, weight float64) {
	if s.brackets == nil {
		s.Sample.Add(value, weight)
		return
	}
	passed := 0
	for i := range len(s.brackets) - 1 {
		passed += count(value > s.brackets[i].high)
	}
	switch b := &s.brackets[passed]; {
	case value < b.low:
		b.below += weight
	case value == b.low:
		b.atLow += weight
	case value == b.high:
		b.atHigh += weight
	default:
		s.Sample.Add(value, weight)
	}
}

// count compiles to no branch, which matters where half the values pass.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Quantiles is Sample.Quantiles, and uses the sieve up. It reports false if the pilot
// misled it, and a value that was needed was not kept.
func (s *Sieve) Quantiles(ps ...float64) (quantiles []float64, ok bool) {
	var lost []float64
	for _, b := range s.brackets {
		// One value stands in for all those that fell between two brackets.
		standIn := math.Nextafter(b.low, math.Inf(-1))
		for _, counted := range []weighted{{standIn, b.below}, {b.low, b.atLow}, {b.high, b.atHigh}} {
			if counted.weight > 0 {
				s.Sample.Add(counted.value, counted.weight)
			}
		}
		if b.below > 0 {
			lost = append(lost, standIn)
		}
	}
	if s.Len() == 0 {
		return slices.Repeat([]float64{unit.Unknown()}, len(ps)), true
	}
	total, at := s.ranked(ps)
	ok = true
	quantiles = interpolate(ps, total, func(rank float64) float64 {
		ok = ok && !slices.Contains(lost, at(rank))
		return at(rank)
	})
	return quantiles, ok
}
