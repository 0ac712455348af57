package serving

import (
	"cmp"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/stats"
	"gonum.org/v1/gonum/mat"
)

// corrected moves the simulated figures of a load by what the model misses at
// measured loads like it. The misses are taken for a Gaussian process, as in
// Kennedy and O'Hagan, "Bayesian calibration of computer models" (2001): a
// prediction passes close to what was measured, and far from any measurement
// returns to the model.
func (s solution) corrected(l *Load, simulated Figures) Figures {
	var known []point
	for i := range s.cases {
		if c := &s.cases[i]; c.weight > 0 {
			known = append(known, point{&c.Load, s.figures[i], s.figures[i], c.Observation})
		}
	}
	wanted := point{Load: l, simulated: simulated, figures: simulated}
	if !(simulated.InFlight > 0) {
		return simulated
	}
	// Each correction starts from those before it, so a tail that was not measured follows the mean.
	correct := func(of func(*Figures) float64, noise float64, reach func(*point) float64, apply func(f *Figures, factor float64)) {
		shift := interpolate(known, of, noise, reach)
		for i := range known {
			apply(&known[i].figures, math.Exp(shift(&known[i])))
		}
		apply(&wanted.figures, math.Exp(shift(&wanted)))
	}
	fully := func(*point) float64 { return 1 }
	for l, noise := range [latencies]float64{TTFT: 0.8, TPOT: 0.5, E2E: 0.5} {
		correct(statistic(Latency(l), Mean), noise, fully, func(f *Figures, factor float64) { f.scale(Latency(l), factor) })
	}
	for l := range latencies {
		for _, s := range []int{P50, P99, P90, P95} {
			correct(statistic(l, s), 0.8, fully, func(f *Figures, factor float64) {
				for other, pull := range pulls[s] {
					f.Latencies[l][other] *= math.Pow(factor, pull)
				}
			})
		}
		times := &wanted.figures.Latencies[l]
		slices.Sort(times[P50 : P99+1])
		times[P99] = max(times[P99], times[Mean])
	}
	f := &wanted.figures
	slower := f.Latencies[E2E][Mean] / simulated.Latencies[E2E][Mean]
	switch {
	case l.Requests > 0:
		correct(throughput, 0.7, (*point).serverShare, func(f *Figures, factor float64) { f.Throughput *= factor })
	case l.Concurrency > 0: // by Little's law
		f.Throughput = min(float64(l.Concurrency)*l.Output/f.Latencies[E2E][Mean]*1000, cmp.Or(l.Rate, math.Inf(1))*l.Output)
	default:
		f.Throughput = l.Rate * l.Output
	}
	f.InFlight *= slower * f.Throughput / simulated.Throughput
	return *f
}

// pulls is how far a correction of one percentile moves the others, by their normal scores.
var pulls = [statistics]Statistics{
	P50: {P50: 1, P90: 0.45, P95: 0.29}, P90: {P90: 1}, P95: {P95: 1}, P99: {P90: 0.55, P95: 0.71, P99: 1},
}

// scale changes a latency, and the end-to-end time by its part in that.
func (f *Figures) scale(l Latency, factor float64) {
	first := f.Latencies[TTFT][Mean] / f.Latencies[E2E][Mean]
	share := [latencies]float64{TTFT: first, TPOT: 1 - first}[l]
	for s := range statistics {
		f.Latencies[l][s] *= factor
		f.Latencies[E2E][s] *= 1 + share*(factor-1)
	}
}

// A point is a load on the way from its simulated figures to its corrected ones.
type point struct {
	*Load
	simulated, figures Figures
	measured           *Observation // nil for one that is predicted
}

// serverShare is the part of a run's duration that its arrivals do not dictate.
func (p *point) serverShare() float64 {
	return max(1-p.span()*p.simulated.Throughput/(float64(max(p.Requests, 1))*p.Output), 0)
}

// likeness is the correlation of the model's misses at two loads.
func likeness(a, b *point) float64 {
	const loadReach, sizeReach = 2, 1 // in logarithms
	distance := math.Abs(miss(a.each(a.simulated.InFlight), b.each(b.simulated.InFlight)))/loadReach +
		(math.Abs(miss(a.Input, b.Input))+math.Abs(miss(a.Output, b.Output)))/sizeReach
	if (a.span() == 0) != (b.span() == 0) { // one starts with a burst
		distance++
	}
	return math.Exp(-distance)
}

// interpolate returns the likely miss of a figure at any point. noise is the chance
// in a measurement as a share of the model's own error, and reach says how much of
// a point's figure that error affects.
func interpolate(points []point, of func(*Figures) float64, noise float64, reach func(*point) float64) func(*point) float64 {
	var (
		measured []*point
		misses   []float64
	)
	for i := range points {
		if p := &points[i]; of(&p.measured.Figures) > 0 && of(&p.figures) > 0 {
			measured, misses = append(measured, p), append(misses, miss(of(&p.measured.Figures), of(&p.figures)))
		}
	}
	// Repeats count by their median, so that one bad run is not carried to other loads.
	repeats := map[int][]float64{}
	for i, p := range measured {
		repeats[p.measured.Level] = append(repeats[p.measured.Level], misses[i])
	}
	for i, p := range measured {
		misses[i] = stats.Median(repeats[p.measured.Level])
	}
	covariance := func(a, b *point) float64 { return reach(a) * reach(b) * likeness(a, b) }
	var weights mat.VecDense
	if n := len(measured); n > 0 {
		matrix := mat.NewSymDense(n, nil)
		for i, a := range measured {
			for j, b := range measured[:i] {
				matrix.SetSym(i, j, covariance(a, b))
			}
			matrix.SetSym(i, i, covariance(a, a)+noise*noise*max(reach(a)*reach(a), 0.01))
		}
		if err := weights.SolveVec(matrix, mat.NewVecDense(n, misses)); err != nil {
			measured = nil
		}
	}
	return func(at *point) (shift float64) {
		for i, p := range measured {
			shift += weights.AtVec(i) * covariance(at, p)
		}
		return shift
	}
}
