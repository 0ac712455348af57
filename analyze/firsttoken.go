package analyze

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The columns of the ttft_fit table.
var (
	FitFixed = field("fixed_ms", "Fixed part", unit.Milliseconds,
		"The first-token time of an empty prompt: network, queue and start-up.")
	FitPerToken = field("per_1k_input_tokens_ms", "Per 1,000 input tokens", unit.Milliseconds,
		"What each thousand uncached prompt tokens add.")
	FitMargin = field("per_1k_margin_ms", "Give or take", unit.Milliseconds, "Two standard errors of that figure.")
	FitSaved  = metric.Field("cache_saved_ttft_ms", "TTFT saved by cache", unit.Milliseconds,
		"For the mean answer: its cached tokens, had they taken as long as the others.", metric.CacheHitRate.Missing)
	FitBasis = field("basis", "Basis", unit.Text, "")
)

func (a *analyst) fitTTFT(ctx context.Context) error {
	by := metric.With(a.By, metric.Model)
	bins, err := a.ask(ctx, a.has(metric.TTFT.Samples), promptBins(by))
	a.then(func() { a.TTFTFit = fitLines(bins, by) })
	return err
}

// FitTTFT splits each model's TTFT into a fixed part and one that grows with the
// uncached prompt. The line goes through the medians of size bins, which the
// outliers in every latency log cannot drag.
func FitTTFT(ctx context.Context, view *store.View) (*table.Table, error) {
	by := []metric.Dimension{metric.Model}
	bins, err := promptBins(by).Run(ctx, view)
	if err != nil {
		return nil, err
	}
	return fitLines(bins, by), nil
}

const (
	uncached            = "input - coalesce(cache_read, 0)"
	leastBins, leastBin = 3, 10
)

var (
	binSize   = metric.NewQuantile(table.Field{Name: "size", Unit: unit.Count}, uncached, 0.5)
	binCached = metric.New(table.Field{Name: "cached", Unit: unit.Count}, metric.Sum("cache_read"))
)

func promptBins(by []metric.Dimension) metric.Query {
	return metric.Query{
		Name: "ttft_fit", By: metric.With(by, sizeBins("bin", uncached, 2)), Where: "ttft_us IS NOT NULL AND input IS NOT NULL",
		Metrics: []metric.Metric{metric.Requests, metric.TTFT.Samples, metric.TTFT.P50, binSize, binCached}, Least: leastBins * leastBin,
	}
}

func fitLines(bins *table.Table, by []metric.Dimension) *table.Table {
	keys := metric.DimensionFields(by)
	fit := table.New(bins.Name, slices.Concat(keys,
		[]table.Field{metric.TTFT.Samples.Labelled("Samples"), FitFixed, FitPerToken, FitMargin, FitSaved, FitBasis})...)
	for group := range bins.Groups(keys...) {
		var x, y, weights []float64
		for _, bin := range group {
			if n, median := metric.TTFT.Samples.Of(bin), metric.TTFT.P50.Of(bin); n >= leastBin && median > 0 {
				// Noise grows with the latency itself.
				x, y, weights = append(x, binSize.Of(bin)), append(y, median), append(weights, n/(median*median))
			}
		}
		if len(x) < leastBins {
			continue
		}
		// A line that falls, or that starts below zero, is no split of anything.
		if line := stats.FitLine(x, y, weights); line.Slope > 2*line.SlopeError && line.Intercept >= 0 {
			fit.Append(append(group[0].Values(keys...), sum(group, metric.TTFT.Samples), line.Intercept,
				1000*line.Slope, 2000*line.SlopeError, line.Slope*sum(group, binCached)/sum(group, metric.Requests), "estimated")...)
		}
	}
	return fit
}

// sizeBins sorts a token count into bins, with some number of them to each doubling.
func sizeBins(name, tokens string, perDoubling int) metric.Dimension {
	return metric.NewDimension(table.Field{Name: name, Unit: unit.Number},
		fmt.Sprintf("floor(%d * log2(greatest(%s, 1)))::INTEGER", perDoubling, tokens))
}
