package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var probabilities = []float64{0.5, 0, 1, 0.1, 0.9, 0.95, 0.99}

// checkQuantiles compares quantiles with those of the sorted values.
func checkQuantiles(t *testing.T, quantiles, values []float64) {
	t.Helper()
	slices.Sort(values)
	for i, got := range quantiles {
		rank := probabilities[i] * float64(len(values)-1)
		low, high := values[int(rank)], values[int(math.Ceil(rank))]
		if want := low + (rank-math.Floor(rank))*(high-low); !(math.Abs(got-want) <= 1e-9) {
			t.Fatalf("quantile %v of %d values = %v, want %v", probabilities[i], len(values), got, want)
		}
	}
}

func shapes(random *rand.Rand) map[string]func(i, n int) float64 {
	return map[string]func(i, n int) float64{
		"heavy tail": func(int, int) float64 { return math.Exp(2 * random.NormFloat64()) },
		"ties":       func(int, int) float64 { return float64(random.IntN(3)) },
		"constant":   func(int, int) float64 { return 7 },
		"rising":     func(i, _ int) float64 { return float64(i) },
		"falling":    func(i, _ int) float64 { return float64(-i) },
		"organ pipe": func(i, n int) float64 { return float64(min(i, n-i)) },
	}
}

func TestQuantilesMatchSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, shape := range shapes(random) {
		t.Run(name, func(t *testing.T) {
			for n := 1; n < 3000; n += 1 + n/10 {
				var sample Sample
				values := make([]float64, n)
				for i := range values {
					values[i] = shape(i, n)
					sample.Add(values[i], 1)
				}
				checkQuantiles(t, sample.Quantiles(probabilities...), values)
				checkQuantiles(t, sample.Quantiles(probabilities...), values) // the first call reordered the sample
			}
		})
	}
}

func TestWeightsActAsRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for n := 1; n < 200; n++ {
		var (
			sample, negated   Sample
			values, negatives []float64
		)
		for range n {
			value, weight := random.Float64(), 1+random.IntN(2)*random.IntN(9)
			sample.Add(value, float64(weight))
			for range weight {
				values, negatives = append(values, value), append(negatives, -value)
			}
		}
		checkQuantiles(t, sample.Quantiles(probabilities...), values)
		negated.AddMapped(&sample, func(v float64) float64 { return -v })
		checkQuantiles(t, negated.Quantiles(probabilities...), negatives)
		if sample.Len() != n {
			t.Fatalf("Len = %d, want %d", sample.Len(), n)
		}
	}
}

func TestEmptySampleIsUnknown(t *testing.T) {
	if got := new(Sample).Quantile(0.5); !math.IsNaN(got) {
		t.Errorf("median = %v, want unknown", got)
	}
}

func TestFitLine(t *testing.T) {
	for _, test := range []struct {
		x, y, weights []float64
		want          Line
	}{
		{[]float64{1, 2, 4}, []float64{5, 7, 11}, []float64{1, 9, 2}, Line{3, 2, 0}},
		// The residuals are -0.5, 1 and -0.5, and x has a sum of squares of 2.
		{[]float64{0, 1, 2}, []float64{0, 2, 1}, []float64{1, 1, 1}, Line{0.5, 0.5, math.Sqrt(1.5 / 2)}},
		{[]float64{0, 1, 2}, []float64{0, 2, 1}, []float64{1e-6, 1e-6, 1e-6}, Line{0.5, 0.5, math.Sqrt(1.5 / 2)}},
	} {
		got, want := FitLine(test.x, test.y, test.weights), test.want
		miss := math.Abs(got.Intercept-want.Intercept) + math.Abs(got.Slope-want.Slope) + math.Abs(got.SlopeError-want.SlopeError)
		if !(miss < 1e-9) {
			t.Errorf("FitLine(%v, %v, %v) = %+v, want %+v", test.x, test.y, test.weights, got, want)
		}
	}
}
