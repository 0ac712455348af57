package analyze

import (
	"context"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/unit"
)

// isStall holds for a gap that a reader notices, and that the stream's own pace
// does not explain.
const isStall = "longest_gap_us >= greatest(1000000, coalesce(tpot_ns // 200, 0))"

// The metrics of the stalls table.
var (
	gapStreams = metric.New(field("streams", "Streams", unit.Count, "Answers whose token gaps were recorded."),
		metric.Count("served AND longest_gap_us IS NOT NULL"))
	stalled = metric.New(field("stalled", "Stalled", unit.Count,
		"Streams with a gap of at least a second, and five times their time per token."), metric.Count(isStall))
	stalledShare = metric.New(field("stalled_share", "Share", unit.Share, ""), metric.Mean("("+isStall+")::INTEGER"))
)

func (a *analyst) findStalls(ctx context.Context) (err error) {
	gap := metric.NewDistribution("longest_gap", "Longest gap", "longest_gap_us", 1e3, "The longest pause within a stream.", "")
	worst := metric.New(field("longest_gap_max_ms", "Worst gap", unit.Milliseconds, ""), "max(longest_gap_us) / 1e3")
	a.Stalls, err = a.ask(ctx, a.has(gapStreams), metric.Query{
		Name: "stalls", By: a.By, Where: "served AND longest_gap_us IS NOT NULL",
		Metrics: []metric.Metric{gapStreams, stalled, stalledShare, gap.P50, gap.P99, worst},
	})
	return err
}
