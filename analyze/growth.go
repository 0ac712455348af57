package analyze

import (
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

var (
	modelAndTeam = metric.NewDimension(table.Field{Name: "mix", Unit: unit.Text}, "(model::UBIGINT << 32) + team")
	replies      = metric.New(table.Field{Name: "replies", Unit: unit.Count}, "count(*)")
	square       = metric.New(table.Field{Name: "square", Unit: unit.Number}, metric.Mean("output::BIGINT * output"))
)

func halvesQuery(p Period) metric.Query {
	later := metric.NewDimension(table.Field{Name: "later", Unit: unit.Flag}, fmt.Sprintf("start_us > %d", (p.From+p.LastStart)/2))
	return metric.Query{
		Name: "reply growth", By: []metric.Dimension{modelAndTeam, later}, Metrics: []metric.Metric{replies, metric.OutputMean, square},
		Where: "in_period AND served AND output > 0 AND run = 0", // a benchmark chooses its own lengths
	}
}

func measureGrowth(halves *table.Table) (g growth) {
	const leastReplies, standardErrors = 30, 3
	var count, before, after, variance float64
	for pair := range halves.Groups(modelAndTeam.Field) {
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
	g.compared = count > 0
	if after-before > standardErrors*math.Sqrt(variance) {
		g.before, g.after = before/count, after/count
	}
	return g
}
