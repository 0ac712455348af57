package analyze

import (
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/unit"
)

// Where a prompt or a reply becomes long. They are fixed so that reports can be compared.
const (
	LongInput  = 2000
	LongOutput = 200
)

// The dimensions of the matrix table.
var (
	InputSize  = metric.NewBins(field("input_size", "Input", unit.Text, ""), "input", []int64{LongInput}, []string{"short", "long"})
	OutputSize = metric.NewBins(field("output_size", "Output", unit.Text, ""), "output", []int64{LongOutput},
		[]string{"short", "long"})
)

// matrixQuery compares short and long prompts with short and long replies.
func (a *analyst) matrixQuery(ctx context.Context) (metric.Query, error) {
	// So many groups have a few requests each, and four rows for each would take more memory than all the rest.
	const mostCrossed = 100_000
	by := a.By
	tooMany, err := a.batch.MakeMore(ctx, by, mostCrossed)
	if tooMany {
		by = nil
		a.Notes = append(a.Notes, fmt.Sprintf("With over %s groups, short and long requests are compared for all the traffic, and not for each.",
			unit.Count.Format(mostCrossed)))
	}
	return metric.Query{
		Name:  "matrix",
		By:    metric.With(by, InputSize, OutputSize),
		Where: "served AND input IS NOT NULL AND output IS NOT NULL",
		Metrics: []metric.Metric{
			metric.Requests, metric.TTFT.P50, metric.E2E.P50, metric.E2E.P99, metric.DecodeSpeed, metric.E2ESpeed,
		},
	}, err
}
