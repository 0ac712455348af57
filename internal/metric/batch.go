package metric

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Batch answers several queries with few passes over a view. Each table has its
// sums at once, and Finish gives all of them their quantiles together.
type Batch struct {
	view    *store.View
	answers []*answer
	counted map[string]int // groups, by the SQL that counted them

	room      int // how many values one pass may keep
	mostCells int // how many figures one statement may sum
}

// An answer is a query's table, with the group that each row is for.
type answer struct {
	Query
	table  *table.Table
	groups []uint64  // as GroupSQL gives them
	sizes  []float64 // recorded attempts
}

const leastRoom = 32 << 20 // values, which is 256 MB

// NewBatch returns an empty batch.
func NewBatch(view *store.View) *Batch {
	// Room for a value of each attempt keeps the number of passes from growing with the log.
	return &Batch{view: view, counted: map[string]int{}, room: max(leastRoom, view.Size()), mostCells: 8 << 20}
}

// Add returns the table that Query.Run would, but with unknown quantiles.
func (b *Batch) Add(ctx context.Context, q Query) (*table.Table, error) {
	if err := prepare(ctx, b.view, q.By); err != nil {
		return nil, err
	}
	shares, err := b.shares(ctx, q, 1)
	switch {
	case err != nil:
		return nil, err
	case shares > 1:
		return b.addMultitude(ctx, q, shares)
	}
	a, err := b.aggregate(ctx, q, q.From(q.relation(), "true"), aggregates(q.Metrics))
	return a.table, err
}

// aggregate lists a query's groups, from SQL that has their keys. There is an
// aggregate for each metric, or "" to leave it unknown, and then one for the size.
func (b *Batch) aggregate(ctx context.Context, q Query, from string, aggregates []string) (answer, error) {
	// A group comes in halves, since a table's numbers have only 53 bits.
	size, high, low := table.Field{Name: " size", Unit: unit.Count}, table.Field{Name: " high", Unit: unit.Exact}, table.Field{Name: " low", Unit: unit.Exact}
	fields, computed := DimensionFields(q.By), slices.DeleteFunc(slices.Clone(aggregates), func(sql string) bool { return sql == "" })
	for i, m := range q.Metrics {
		if aggregates[i] != "" {
			fields = append(fields, m.Field)
		}
	}
	t, err := b.list(ctx, q, q.groupsSQL(from, computed), append(fields, size, high, low))
	if err != nil {
		return answer{}, fmt.Errorf("compute %s: %w", q.Name, err)
	}
	a := answer{Query: q, table: t, groups: make([]uint64, t.Len()), sizes: t.Column(size).Numbers}
	highs, lows := t.Column(high).Numbers, t.Column(low).Numbers
	for row := range a.groups {
		a.groups[row] = uint64(highs[row])<<32 | uint64(lows[row])
	}
	t.Columns = slices.Delete(t.Columns, len(fields), len(t.Columns))
	for i, m := range q.Metrics {
		if aggregates[i] == "" {
			t.Columns = slices.Insert(t.Columns, len(q.By)+i,
				&table.Column{Field: m.Field, Numbers: slices.Repeat([]float64{unit.Unknown()}, len(a.groups))})
		}
	}
	for i, dimension := range q.By {
		if dimension.local {
			for row, local := range t.Columns[i].Numbers {
				t.Columns[i].Numbers[row] = startOfDay(local, b.view.Zone)
			}
		}
	}
	b.answers = append(b.answers, &a)
	return a, nil
}

func (b *Batch) list(ctx context.Context, q Query, groups string, fields []table.Field) (*table.Table, error) {
	const manyNames = 50_000
	// DuckDB expects several keys to make countless groups, and would hash every name to look a few up.
	if len(q.By) > 1 && len(q.labels()) > 0 && b.view.Size() > manyNames {
		if err := b.view.Exec(ctx, "CREATE OR REPLACE TEMP TABLE grouped AS FROM "+groups); err != nil {
			return nil, err
		}
		groups = "grouped"
	}
	return b.view.Table(ctx, q.Name, q.listSQL(groups), fields...)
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
