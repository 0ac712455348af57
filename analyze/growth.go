package analyze

import (
	"context"
	"fmt"
	"math"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A growth compares mean reply length in the two halves of the period, for the
// same mix of models and teams.
type growth struct {
	compared      bool    // both halves have enough replies
	before, after float64 // tokens; 0 if the change could be chance
}

func (a *analyst) measureGrowth(ctx context.Context) error {
	const leastReplies, standardErrors = 30, 3
	later := metric.NewDimension(table.Field{Name: "later", Unit: unit.Flag},
		fmt.Sprintf("start_us > %d", (a.Period.From+a.Period.LastStart)/2))
	mix := metric.NewDimension(table.Field{Name: "mix", Unit: unit.Text}, "(model::UBIGINT << 32) + team")
	replies := metric.New(table.Field{Name: "replies", Unit: unit.Count}, "count(*)")
	square := metric.New(table.Field{Name: "square", Unit: unit.Number}, metric.Mean("output::BIGINT * output"))
	halves, err := a.ask(ctx, a.Period.Dated && metric.Requests.Of(a.Total) >= 2*leastReplies, metric.Query{
		Name: "reply growth", By: []metric.Dimension{mix, later},
		Where: "in_period AND served AND output > 0 AND run = 0", // a benchmark chooses its own lengths

		Metrics: []metric.Metric{replies, metric.OutputMean, square},
	})
	if err != nil {
		return err
	}
	var count, before, after, variance float64
	for pair := range halves.Groups(mix.Field) {
		if len(pair) < 2 || min(replies.Of(pair[0]), replies.Of(pair[1])) < leastReplies {
			continue
		}
		n := replies.Of(pair[1])
		count, before, after = count+n, before+n*metric.OutputMean.Of(pair[0]), after+n*metric.OutputMean.Of(pair[1])
		for _, half := range pair {
			mean := metric.OutputMean.Of(half)
			variance += n * n * max(square.Of(half)-mean*mean, 0) / replies.Of(half)
		}
	}
	a.growth.compared = count > 0
	if after-before > standardErrors*math.Sqrt(variance) {
		a.growth.before, a.growth.after = before/count, after/count
	}
	return nil
}
