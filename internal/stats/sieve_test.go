package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSieveIsExactAndKeepsFew(t *testing.T) {
	const n, onePiloted = 100_000, 20
	random := rand.New(rand.NewPCG(3, 4))
	for name, shape := range shapes(random) {
		for _, heaviest := range []int{1, 4} {
			var (
				all      []weighted
				repeated []float64
				pilot    Sample
			)
			for i := range n {
				value, weight := shape(i, n), 1+random.IntN(heaviest)
				all = append(all, weighted{value, float64(weight)})
				repeated = append(repeated, slices.Repeat([]float64{value}, weight)...)
				if random.IntN(onePiloted) == 0 {
					pilot.Add(value, float64(weight))
				}
			}
			sieve := NewSieve(&pilot, probabilities...)
			for _, v := range all {
				sieve.Add(v.value, v.weight)
			}
			if most := len(probabilities) * SieveKeeps(n, n/onePiloted); sieve.Len() > most {
				t.Errorf("%s: kept %d values, want at most %d", name, sieve.Len(), most)
			}
			quantiles, ok := sieve.Quantiles(probabilities...)
			if !ok {
				t.Fatalf("%s: a fair pilot missed", name)
			}
			checkQuantiles(t, quantiles, repeated)
		}
	}
}

// However wrong its pilot, a sieve gives the right answer or says that it has none.
func TestSieveKnowsWhenItWasMisled(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	outcomes := map[bool]int{}
	for range 300 {
		var pilot Sample
		shift, grain := random.NormFloat64()/4, float64(1+random.IntN(30))
		draw := func() float64 { return math.Round(random.NormFloat64()*grain) / grain }
		for range 1000 {
			pilot.Add(draw()+shift, 1)
		}
		sieve, values := NewSieve(&pilot, probabilities...), make([]float64, 1+random.IntN(2000))
		for i := range values {
			values[i] = draw()
			sieve.Add(values[i], 1)
		}
		quantiles, ok := sieve.Quantiles(probabilities...)
		if outcomes[ok]++; ok {
			checkQuantiles(t, quantiles, values)
		}
	}
	if outcomes[true] < 30 || outcomes[false] < 30 {
		t.Errorf("the cases do not cover both outcomes: %v", outcomes)
	}
}
