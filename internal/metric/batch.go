package metric

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Batch answers several queries with few passes over a view. Each table has its
// sums at once, and Finish gives all of them their quantiles together.
type Batch struct {
	view    *store.View
	answers []*answer
	room    int // how many values one pass may keep
}

// An answer is a query's table, with the group that each row is for.
type answer struct {
	Query
	table  *table.Table
	groups []uint64  // as GroupSQL gives them
	sizes  []float64 // recorded attempts
}

// NewBatch returns an empty batch.
func NewBatch(view *store.View) *Batch {
	const leastRoom = 32 << 20 // 256 MB
	// Room for a value of each attempt keeps the number of passes from growing with the log.
	return &Batch{view: view, room: max(leastRoom, view.Size())}
}

// Add returns the table that Query.Run would, but with unknown quantiles.
func (b *Batch) Add(ctx context.Context, q Query) (*table.Table, error) {
	return b.aggregate(ctx, q, q.From(q.relation(), "true"), aggregates(q.Metrics))
}

// aggregate computes a query from some SQL that has its keys, and an aggregate for each metric and then for the size.
func (b *Batch) aggregate(ctx context.Context, q Query, from string, aggregates []string) (*table.Table, error) {
	var (
		fields = slices.Concat(DimensionFields(q.By), Fields(q.Metrics...))
		size   = table.Field{Name: "group size", Unit: unit.Count}
		group  = table.Field{Name: "group id", Unit: unit.Text} // a number would lose digits
	)
	t, err := b.view.Table(ctx, q.Name, q.aggregateSQL(from, aggregates), append(fields, size, group)...)
	a := &answer{Query: q, table: t, groups: make([]uint64, t.Len()), sizes: t.Column(size).Numbers}
	for row, ids := 0, t.Column(group).Texts; row < len(ids) && err == nil; row++ {
		a.groups[row], err = strconv.ParseUint(ids[row], 10, 64)
	}
	if err != nil {
		return nil, fmt.Errorf("compute %s: %w", q.Name, err)
	}
	t.Columns = slices.Delete(t.Columns, len(fields), len(t.Columns))
	for i, dimension := range q.By {
		if dimension.local {
			for row, local := range t.Columns[i].Numbers {
				t.Columns[i].Numbers[row] = startOfDay(local, b.view.Zone)
			}
		}
	}
	b.answers = append(b.answers, a)
	return t, nil
}

// Finish fills in the quantiles of every table, and empties the batch.
func (b *Batch) Finish(ctx context.Context) error {
	answers := b.answers
	b.answers = nil
	if err := fillQuantiles(ctx, b.view, answers, b.room); err != nil {
		return fmt.Errorf("compute percentiles: %w", err)
	}
	return nil
}
