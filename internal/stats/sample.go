// Package stats holds the statistics that SQL cannot do exactly and cheaply.
package stats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/hindcast/hindcast/internal/unit"
)

// A Sample is observed values, each of which may stand for several.
type Sample struct {
	values  []float64
	weights []float64 // nil while every weight is 1
}

// Add records a value that stands for weight observations.
func (s *Sample) Add(value, weight float64) {
	if weight != 1 && s.weights == nil {
		s.weights = slices.Repeat([]float64{1}, len(s.values))
	}
	s.values = append(s.values, value)
	if s.weights != nil {
		s.weights = append(s.weights, weight)
	}
}

// Grow makes room for n more values.
func (s *Sample) Grow(n int) { s.values = slices.Grow(s.values, n) }

// Len is the number of values, whatever their weights.
func (s *Sample) Len() int { return len(s.values) }

// effectiveLen is how many values of equal weight would tell as much (Kish, 1965).
func (s *Sample) effectiveLen() float64 {
	var sum, squares float64
	for i := range s.values {
		sum, squares = sum+s.weight(i), squares+s.weight(i)*s.weight(i)
	}
	return sum * sum / squares
}

func (s *Sample) weight(i int) float64 {
	if s.weights == nil {
		return 1
	}
	return s.weights[i]
}

// AddMapped adds f of each value in from, at that value's weight.
func (s *Sample) AddMapped(from *Sample, f func(float64) float64) {
	for i, value := range from.values {
		s.Add(f(value), from.weight(i))
	}
}

// Quantile returns one of Quantiles.
func (s *Sample) Quantile(p float64) float64 { return s.Quantiles(p)[0] }

// Quantiles returns exact quantiles, interpolated at rank p × (n-1) as if each
// value were repeated by its weight. They are unknown for an empty sample.
func (s *Sample) Quantiles(ps ...float64) []float64 {
	if len(s.values) == 0 {
		return slices.Repeat([]float64{unit.Unknown()}, len(ps))
	}
	count, at := s.ranked(ps)
	return interpolate(ps, count, at)
}

// ranked returns the weight of the sample, and the value at any rank that the quantiles need.
func (s *Sample) ranked(ps []float64) (count float64, at func(rank float64) float64) {
	if s.weights != nil {
		return s.weighed(ps)
	}
	return s.selected(ps)
}

func interpolate(ps []float64, count float64, at func(rank float64) float64) []float64 {
	quantiles := make([]float64, len(ps))
	for i, p := range ps {
		rank, fraction := math.Modf(p * (count - 1))
		low, high := at(rank), at(rank+1)
		quantiles[i] = low + fraction*(high-low)
	}
	return quantiles
}

// selected moves just the values that the quantiles need to their sorted places.
func (s *Sample) selected(ps []float64) (count float64, at func(rank float64) float64) {
	last := len(s.values) - 1
	var ranks []int
	for _, p := range ps {
		rank := int(p * float64(last))
		ranks = append(ranks, rank, min(rank+1, last))
	}
	slices.Sort(ranks)
	place(s.values, 0, ranks, 2*bits.Len(uint(last)))
	return float64(last + 1), func(rank float64) float64 { return s.values[min(int(rank), last)] }
}

// place is Hoare's selection for several ranks at once. values starts at rank
// offset. When pivots keep falling badly, it sorts instead.
func place(values []float64, offset int, ranks []int, patience int) {
	if len(ranks) == 0 {
		return
	}
	if len(values) <= 24 || patience == 0 {
		slices.Sort(values)
		return
	}
	pivot := median(values[0], values[len(values)/2], values[len(values)-1])
	i, j := 0, len(values)-1
	for i <= j {
		for values[i] < pivot {
			i++
		}
		for values[j] > pivot {
			j--
		}
		if i <= j {
			values[i], values[j] = values[j], values[i]
			i, j = i+1, j-1
		}
	}
	place(values[:j+1], offset, ranks[:sort.SearchInts(ranks, offset+j+1)], patience-1)
	place(values[i:], offset+i, ranks[sort.SearchInts(ranks, offset+i):], patience-1)
}

type weighted struct{ value, weight float64 }

// weighed finds the values at the ranks that the quantiles need.
func (s *Sample) weighed(ps []float64) (count float64, at func(rank float64) float64) {
	all := make([]weighted, len(s.values))
	for i, value := range s.values {
		all[i], count = weighted{value, s.weights[i]}, count+s.weights[i]
	}
	var ranks []float64
	for _, p := range ps {
		rank := math.Trunc(p * (count - 1))
		ranks = append(ranks, rank, rank+1)
	}
	slices.Sort(ranks)
	found := make([]float64, len(ranks))
	find(all, 0, ranks, found, 2*bits.Len(uint(len(all))))
	return count, func(rank float64) float64 { return found[sort.SearchFloat64s(ranks, rank)] }
}

// find is place for weighted values. It gives each rank the first value through
// which the weights, starting from offset, add up to more than that, or else the last.
func find(all []weighted, offset float64, ranks, found []float64, patience int) {
	if len(ranks) == 0 {
		return
	}
	if len(all) <= 24 || patience == 0 {
		slices.SortFunc(all, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
		for i, rank := range ranks {
			for len(all) > 1 && offset+all[0].weight <= rank {
				offset, all = offset+all[0].weight, all[1:]
			}
			found[i] = all[0].value
		}
		return
	}
	pivot := median(all[0].value, all[len(all)/2].value, all[len(all)-1].value)
	i, j, through := 0, len(all)-1, offset
	for i <= j {
		for ; all[i].value < pivot; i++ {
			through += all[i].weight
		}
		for all[j].value > pivot {
			j--
		}
		if i <= j {
			all[i], all[j] = all[j], all[i]
			i, j, through = i+1, j-1, through+all[i].weight
		}
	}
	below := sort.SearchFloat64s(ranks, through)
	if i == len(all) {
		below = len(ranks)
	}
	find(all[:i], offset, ranks[:below], found[:below], patience-1)
	find(all[i:], through, ranks[below:], found[below:], patience-1)
}

func median(a, b, c float64) float64 { return max(min(a, b), min(max(a, b), c)) }

// Of returns a sample that takes over some values.
func Of(values []float64) *Sample { return &Sample{values: values} }

// Median returns the median of some values, and leaves them in their order. It is unknown if there are none.
func Median(values []float64) float64 { return Of(slices.Clone(values)).Quantile(0.5) }
