package analyze

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// IdleTime is how long a model must have had no calls for the next to be a cold start.
const IdleTime = 10 * request.Minute

// The columns of the cold_starts table.
var (
	coldCount = field("cold_starts", "Cold starts", unit.Count,
		"Streamed answers that came after ten minutes without a call to the model.")
	coldTTFT  = field("cold_ttft_p50_ms", "Cold TTFT P50", unit.Milliseconds, "")
	warmTTFT  = field("warm_ttft_p50_ms", "Warm TTFT P50", unit.Milliseconds, "")
	coldExtra = field("extra_ms", "Difference", unit.Milliseconds, "Includes the effect of a prompt cache that has expired.")
)

// leastCold is how many first tokens it takes to tell the two kinds apart.
const leastCold = 5

// findColdStarts compares first tokens after idle time with the others.
func (a *analyst) findColdStarts(ctx context.Context) error {
	found, err := a.listColdStarts(ctx)
	if err != nil {
		return fmt.Errorf("find cold starts: %w", err)
	}
	cold := metric.NewDimension(table.Field{Name: "cold", Unit: unit.Flag}, "xor(hash(model), hash(start_us)) IN (FROM cold)")
	by := metric.With(a.By, metric.Model)
	halves, err := a.ask(ctx, found, metric.Query{
		Name: "cold_starts", By: metric.With(by, cold), Where: "ttft_us IS NOT NULL AND " + a.Period.Clock,
		Metrics: []metric.Metric{metric.TTFT.Samples, metric.TTFT.P50}, Least: 2 * leastCold,
	})
	a.then(func() { a.ColdStarts = compareCold(halves, metric.DimensionFields(by)) })
	return err
}

// listColdStarts makes the table cold, with a hash of each one's model and start, and reports whether there are any.
func (a *analyst) listColdStarts(ctx context.Context) (found bool, err error) {
	// In a sample of the traffic, a model only seems idle.
	if a.Period.Clock == "" || a.view.Sampled || !a.has(metric.TTFT.Samples) || a.Period.Until-a.Period.From <= IdleTime {
		return false, nil
	}
	// Only the first call of a minute can be cold, which keeps the sort small.
	// Traffic that a filter hides keeps a model warm all the same.
	err = a.view.Exec(ctx, fmt.Sprintf(`
		CREATE OR REPLACE TEMP TABLE cold AS
		SELECT xor(hash(model), hash(first_us)) FROM (
			SELECT model, min(start_us) AS first_us, max(start_us + coalesce(duration_us, 0)) AS end_us
			FROM %s WHERE %s AND NOT %s GROUP BY model, start_us // %d)
		QUALIFY first_us - max(end_us) OVER (
			PARTITION BY model ORDER BY first_us ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) >= %d`,
		store.Everything, a.Period.Clock, metric.Is(request.Replayed), request.Minute, IdleTime))
	if err != nil {
		return false, err
	}
	count, err := a.view.Integers(ctx, "SELECT count(*) FROM cold")
	return err == nil && count[0] > 0, err
}

func compareCold(halves *table.Table, keys []table.Field) *table.Table {
	t := table.New(halves.Name, slices.Concat(keys, []table.Field{coldCount, coldTTFT, warmTTFT, coldExtra})...)
	for pair := range halves.Groups(keys...) {
		if len(pair) == 2 && min(metric.TTFT.Samples.Of(pair[0]), metric.TTFT.Samples.Of(pair[1])) >= leastCold {
			warm, cold := metric.TTFT.P50.Of(pair[0]), metric.TTFT.P50.Of(pair[1])
			t.Append(append(pair[0].Values(keys...), metric.TTFT.Samples.Of(pair[1]), cold, warm, cold-warm)...)
		}
	}
	return t
}
