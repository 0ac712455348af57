package analyze

import (
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/stats"
)

// A tail compares each answer with the median of those like it: from the same
// model, with a prompt and a reply of about the same length.
type tail struct {
	ratio                 float64 // P99 of latency over its like's median; 0 if too few are alike
	lateStart, slowDecode float64 // P99 of each phase less its like's median, in milliseconds
}

func (a *analyst) measureTail(ctx context.Context) error {
	const leastAlike, leastInAll, mostCompared = 10, 100, 1_000_000
	if metric.E2E.Samples.Of(a.Total) < leastInAll {
		return nil
	}
	// The answers of a large log are picked by their content, so that its order does not matter.
	every := int(metric.E2E.Samples.Of(a.Total)-1)/mostCompared + 1
	groups, err := metric.Query{
		By:    []metric.Dimension{metric.Model, sizeBins("output", "output", 2), sizeBins("input", "sqrt(input)", 1)},
		Where: "e2e_us > 0 AND output IS NOT NULL AND " + metric.ShareOf("hash(start_us, duration_us, output)", 0, every),
	}.Samples(ctx, a.view, "e2e_us", "ttft_us / 1e3", "streaming_us / 1e3")
	if err != nil {
		return fmt.Errorf("compare like-sized requests: %w", err)
	}
	var ratios, lateStarts, slowDecodes stats.Sample
	for _, samples := range groups {
		if samples[0].Len() < leastAlike {
			continue
		}
		total, first, decode := samples[0].Quantile(0.5), samples[1].Quantile(0.5), samples[2].Quantile(0.5)
		ratios.AddMapped(&samples[0], func(v float64) float64 { return v / total })
		lateStarts.AddMapped(&samples[1], func(v float64) float64 { return v - first })
		slowDecodes.AddMapped(&samples[2], func(v float64) float64 { return v - decode })
	}
	if ratios.Len() >= leastInAll {
		a.tail = tail{ratios.Quantile(0.99), lateStarts.Quantile(0.99), slowDecodes.Quantile(0.99)}
	}
	return nil
}
