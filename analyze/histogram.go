package analyze

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The columns of the latency_histogram table.
var (
	LatencyBin = field("latency", "Latency", unit.Text, "")
	TTFTShare  = metric.Field("ttft_share", "First token", unit.Share, "", metric.TTFT.P50.Missing)
	E2EShare   = field("e2e_share", "End to end", unit.Share, "")
)

// histogramEdges are in seconds, about evenly spaced on a log scale.
var histogramEdges = [...]float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500}

// bin sorts latencies into bins, from the first that has any to the last.
func (a *analyst) bin(ctx context.Context) error {
	a.Histogram = table.New("latency_histogram", LatencyBin, TTFTShare, E2EShare)
	if !a.has(metric.E2E.Samples) {
		return nil
	}
	var (
		adding    sync.Mutex
		ttft, e2e bins
	)
	err := a.view.Stream(ctx, "SELECT exact_weight, ttft_us, e2e_us FROM "+store.Facts, func(chunk duck.Chunk) {
		weights := duck.Read[float64](chunk, 0).Values
		moreTTFT, moreE2E := sortIntoBins(duck.Read[int64](chunk, 1), weights), sortIntoBins(duck.Read[int64](chunk, 2), weights)
		adding.Lock()
		defer adding.Unlock()
		floats.Add(ttft[:], moreTTFT[:])
		floats.Add(e2e[:], moreE2E[:])
	})
	if err != nil {
		return fmt.Errorf("compute %s: %w", a.Histogram.Name, err)
	}
	first, last := len(e2e), 0
	for i := range e2e {
		if ttft[i] > 0 || e2e[i] > 0 {
			first, last = min(first, i), i
		}
	}
	for i := first; i <= last; i++ {
		a.Histogram.Append(binName(i), unit.Ratio(ttft[i], floats.Sum(ttft[:])), unit.Ratio(e2e[i], floats.Sum(e2e[:])))
	}
	return nil
}

// bins holds the weight below the first edge, from each edge to the next, and from the last on.
type bins [len(histogramEdges) + 1]float64

func sortIntoBins(micros duck.Vector[int64], weights []float64) (b bins) {
	// Edges are at least a doubling apart, so a latency's bit length leaves one to compare it with.
	var binOfLength [65]int
	for length := range binOfLength {
		binOfLength[length], _ = slices.BinarySearch(histogramEdges[:], math.Ldexp(0.5e-6, length))
	}
	for row, weight := range weights {
		if latency, known := micros.At(row); known {
			bin := binOfLength[bits.Len64(uint64(latency))]
			if bin < len(histogramEdges) && float64(latency)/1e6 >= histogramEdges[bin] {
				bin++
			}
			b[bin] += weight
		}
	}
	return b
}

func binName(i int) string {
	edge := func(i int) string { return strconv.FormatFloat(histogramEdges[i], 'f', -1, 64) }
	switch i {
	case 0:
		return "<" + edge(0) + " s"
	case len(histogramEdges):
		return "≥" + edge(i-1) + " s"
	}
	return edge(i-1) + "–" + edge(i) + " s"
}
