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
	lateStart, slowDecode float64 // P99 of each phase less its like's median, in milliseconds, if the ratio is a problem
}

func (a *analyst) measureTail(ctx context.Context) error {
	const leastInAll = 100
	if metric.E2E.Samples.Of(a.Total) < leastInAll {
		return nil
	}
	ratios, err := a.againstLike(ctx, func(value, median float64) float64 { return value / median }, "e2e_us")
	if err != nil || ratios[0].Len() < leastInAll {
		return err
	}
	if a.tail.ratio = ratios[0].Quantile(0.99); a.tail.ratio < tailRatio {
		return nil
	}
	excess, err := a.againstLike(ctx, func(value, median float64) float64 { return value - median }, "e2e_us", "ttft_us / 1e3", "streaming_us / 1e3")
	if err == nil {
		a.tail.lateStart, a.tail.slowDecode = excess[1].Quantile(0.99), excess[2].Quantile(0.99)
	}
	return err
}

// againstLike compares some SQL values of each answer with their medians among its like.
// The first value must be known for every answer.
func (a *analyst) againstLike(ctx context.Context, compare func(value, median float64) float64, values ...string) ([]stats.Sample, error) {
	const leastAlike, mostCompared = 10, 1_000_000
	// The answers of a large log are picked by their content, so that its order does not matter.
	every := int(metric.E2E.Samples.Of(a.Total)-1)/mostCompared + 1
	groups, err := metric.Query{
		By:    []metric.Dimension{metric.Model, sizeBins("output", "output", 2), sizeBins("input", "sqrt(input)", 1)},
		Where: "e2e_us > 0 AND output IS NOT NULL AND " + metric.OneIn(every, "hash(start_us, duration_us, output)"),
	}.Samples(ctx, a.view, values...)
	if err != nil {
		return nil, fmt.Errorf("compare like-sized requests: %w", err)
	}
	compared := make([]stats.Sample, len(values))
	for _, samples := range groups {
		for i := 0; i < len(values) && samples[0].Len() >= leastAlike; i++ {
			median := samples[i].Quantile(0.5)
			compared[i].AddMapped(&samples[i], func(value float64) float64 { return compare(value, median) })
		}
	}
	return compared, nil
}
