package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
)

// stretches are the parts of a log that are loaded when all of it is too much.
// They are whole stretches of time, because thinned traffic would meet no queues.
type stretches struct {
	clocked   bool
	attempts  int    // about how many they hold
	condition string // SQL; "" for everything

	width   request.Micros
	weights map[int64]float32 // by start over width; nil if all are alike
	weight  float32
}

func (s stretches) stands(began request.Micros) float32 {
	if s.weights == nil {
		return s.weight
	}
	return s.weights[int64(began/s.width)]
}

func chooseStretches(ctx context.Context, view *store.View, options Options) (stretches, error) {
	period := options.Period
	counts, err := view.Integers(ctx, fmt.Sprintf("SELECT count(*), count(*) FILTER (dated OR %s) FROM %s", cmp.Or(period.Clock, "false"), store.Facts))
	if err != nil {
		return stretches{}, err
	}
	all := int(counts[0])
	s := stretches{clocked: counts[1] == counts[0], attempts: min(all, options.Budget), weight: 1}
	if all <= options.Budget {
		return s, nil
	}
	const wanted = 48
	s.width = request.Micros(float64(period.LastStart-period.From) * float64(options.Budget) / float64(all) / wanted)
	if !s.clocked || s.width == 0 {
		every := (all + options.Budget - 1) / options.Budget
		s.condition, s.weight = metric.OneIn(every, "hash(fingerprint)"), float32(every)
		return s, nil
	}
	sizes, err := view.Integers(ctx, fmt.Sprintf(
		"SELECT began_us // %d, count(*), min(began_us), max(began_us) FROM %s GROUP BY 1 ORDER BY 2 DESC, 1", s.width, store.Facts))
	if err != nil {
		return s, err
	}
	rows := slices.Collect(slices.Chunk(sizes, 4))
	s.weights = stratify(rows, int64(all), int64(options.Budget))
	var chosen []timeRange
	for _, row := range rows {
		if _, ok := s.weights[row[0]]; ok {
			chosen = append(chosen, timeRange{row[2], row[3]})
		}
	}
	slices.SortFunc(chosen, func(a, b timeRange) int { return cmp.Compare(a.first, b.first) })
	s.condition = within(chosen)
	return s, nil
}

type timeRange struct{ first, last int64 }

// within returns SQL for the requests that began in any of some sorted ranges. It is a binary
// search by comparisons alone, which DuckDB applies before it prices the attempts.
func within(ranges []timeRange) string {
	if len(ranges) == 1 {
		return fmt.Sprintf("began_us BETWEEN %d AND %d", ranges[0].first, ranges[0].last)
	}
	half := len(ranges) / 2
	return fmt.Sprintf("CASE WHEN began_us < %d THEN %s ELSE %s END", ranges[half].first, within(ranges[:half]), within(ranges[half:]))
}

// stratify picks from stretches, given as number and size with the largest first.
// The busiest are all taken, since the peaks are there. Of the others, one stands
// for each run of stretches that are about as busy.
func stratify(bySize [][]int64, all, budget int64) map[int64]float32 {
	weights := map[int64]float32{}
	var taken int64
	for ; len(bySize) > 0 && taken < budget/4; bySize = bySize[1:] {
		weights[bySize[0][0]], taken = 1, taken+bySize[0][1]
	}
	left := max(budget-taken, budget/2)
	for stratum := range slices.Chunk(bySize, int(max((all-taken+left-1)/left, 1))) {
		var size int64
		for _, stretch := range stratum {
			size += stretch[1]
		}
		middle := stratum[len(stratum)/2]
		weights[middle[0]] = float32(size) / float32(middle[1])
	}
	return weights
}
