package workload

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	counts, err := view.Integers(ctx, fmt.Sprintf("SELECT count(*), count(*) FILTER (%s) FROM %s", cmp.Or(period.Clock, "false"), store.Facts))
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
		s.condition, s.weight = metric.ShareOf("hash(fingerprint)", 0, every), float32(every)
		return s, nil
	}
	number := fmt.Sprintf("began_us // %d", s.width)
	sizes, err := view.Integers(ctx, fmt.Sprintf("SELECT %s, count(*) FROM %s GROUP BY 1 ORDER BY 2 DESC, 1", number, store.Facts))
	if err != nil {
		return s, err
	}
	s.weights = stratify(slices.Collect(slices.Chunk(sizes, 2)), int64(all), int64(options.Budget))
	// Plain comparisons are applied before the attempts are priced, and let DuckDB skip row groups.
	var chosen []string
	for _, stretch := range slices.Sorted(maps.Keys(s.weights)) {
		chosen = append(chosen, fmt.Sprintf("began_us BETWEEN %d AND %d", stretch*int64(s.width), (stretch+1)*int64(s.width)-1))
	}
	s.condition = strings.Join(chosen, " OR ")
	return s, nil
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
