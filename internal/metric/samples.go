package metric

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/store"
)

// Samples returns, for each group, a sample of each SQL value. NULLs are left
// out. The keys of the map mean nothing. The query must select few enough attempts to hold.
func (q Query) Samples(ctx context.Context, view *store.View, values ...string) (map[uint64][]stats.Sample, error) {
	var busy sync.Mutex
	groups := map[uint64][]stats.Sample{}
	query := fmt.Sprintf("SELECT %s, exact_weight, (%s)::DOUBLE FROM %s",
		q.GroupSQL(), strings.Join(values, ")::DOUBLE, ("), q.From(store.Facts, "true"))
	return groups, view.Stream(ctx, query, func(chunk duck.Chunk) {
		vectors := make([]duck.Vector[float64], len(values))
		for i := range vectors {
			vectors[i] = duck.Read[float64](chunk, 2+i)
		}
		weights := duck.Read[float64](chunk, 1).Values
		busy.Lock()
		defer busy.Unlock()
		for row, group := range duck.Read[uint64](chunk, 0).Values {
			samples, seen := groups[group]
			if !seen {
				samples = make([]stats.Sample, len(values))
				groups[group] = samples
			}
			for i, vector := range vectors {
				if value, known := vector.At(row); known {
					samples[i].Add(value, weights[row])
				}
			}
		}
	})
}

// OneIn returns a condition that holds for one in n of a hash's values. It does
// no arithmetic, which might fail, so DuckDB applies it before it derives any facts.
func OneIn(n int, hash string) string { return fmt.Sprintf("%s <= %d", hash, math.MaxUint64/uint64(n)) }
