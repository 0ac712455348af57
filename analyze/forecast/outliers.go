package forecast

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/unit"
)

// logarithms takes a day without usage for one with a tenth of what is usual around it.
func logarithms(adjusted []float64) []float64 {
	logs, least := make([]float64, len(adjusted)), usual(adjusted)/100
	for t, v := range adjusted {
		if v == 0 {
			v = max(mean(around(adjusted, t, 2*week))/10, least)
		}
		logs[t] = math.Log(v)
	}
	return logs
}

// outliers are what spikes and outages add to a day, relative to the level.
type outliers struct{ excess, variance float64 }

// removeOutliers makes days unknown that lie far from their neighbours. Three such
// days in a row are a new level, and stay. A lone outlier is taken for a one-off.
// Several are expected to recur, though none as larger than the second largest.
func removeOutliers(logs []float64) outliers {
	const neighbours, farOut = 5, 6
	gaps, sizes := make([]float64, len(logs)), make([]float64, len(logs))
	for t, v := range logs {
		gaps[t] = v - stats.Median(known(around(logs, t, neighbours)))
		sizes[t] = math.Abs(gaps[t])
	}
	ranked := slices.Sorted(slices.Values(known(sizes)))
	days, limit, second := float64(len(ranked)), max(farOut*mean(sizes), math.Ln2), ranked[len(ranked)-2]
	var o outliers
	for t, gap := range gaps {
		if sizes[t] > limit {
			logs[t] = unit.Unknown()
			if excess := math.Expm1(min(gap, second)); second > limit {
				o.excess, o.variance = o.excess+excess/days, o.variance+excess*excess/days
			}
		}
	}
	o.variance /= (1 + o.excess) * (1 + o.excess)
	return o
}
