package metric

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// DuckDB runs out of memory if it must sum, window and sort a million rows that
// each have a hundred aggregates. Such a multitude of groups is listed in order
// first, and most of its figures are filled in afterwards, a share at a time.

// countGroups returns how many groups some dimensions make.
func (b *Batch) countGroups(ctx context.Context, by []Dimension) (int, error) {
	q := Query{By: by}
	sql := fmt.Sprintf("SELECT count(DISTINCT %s) FROM %s", q.GroupSQL(), q.From(store.Facts, "true"))
	if _, known := b.counted[sql]; !known {
		if err := prepare(ctx, b.view, by); err != nil {
			return 0, err
		}
		count, err := b.view.Integers(ctx, sql)
		if err != nil {
			return 0, fmt.Errorf("count groups: %w", err)
		}
		b.counted[sql] = int(count[0])
	}
	return b.counted[sql], nil
}

// MakeMore reports whether some dimensions make more than n groups.
func (b *Batch) MakeMore(ctx context.Context, by []Dimension, n int) (bool, error) {
	if len(by) == 0 || b.view.Size() <= n {
		return false, nil
	}
	groups, err := b.countGroups(ctx, by)
	return groups > n, err
}

// mostGroups is the most that users' dimensions may make. Their tables take over a kilobyte for each.
const mostGroups = 1_500_000

// CheckGroups refuses dimensions that make too many groups to hold.
func (b *Batch) CheckGroups(ctx context.Context, by []Dimension) error {
	if more, err := b.MakeMore(ctx, by, mostGroups); !more {
		return err
	}
	groups, _ := b.countGroups(ctx, by) // which is known by now
	return fmt.Errorf("--by makes %s groups, and the limit is %s; select less with --where, --since or --until, or use hindcast export",
		unit.Count.Format(float64(groups)), unit.Count.Format(mostGroups))
}

// labels returns the dimensions that users can ask for, whose keys are integers.
func (q Query) labels() []Dimension {
	return slices.DeleteFunc(slices.Clone(q.By), func(d Dimension) bool { return d.names == "" && !d.Unit.IsInstant() })
}

// shares returns how many statements it takes to sum a query's groups, if each is cut in some pieces.
func (b *Batch) shares(ctx context.Context, q Query, pieces int) (int, error) {
	labels := q.labels()
	width := len(q.Metrics) + 20 // other keys divide the groups further
	few := func(d Dimension) bool { return d == Model || d == Provider || d.Unit.IsInstant() }
	if b.view.Size()*width <= b.mostCells || !slices.ContainsFunc(labels, func(d Dimension) bool { return !few(d) }) {
		return 1, nil
	}
	groups, err := b.countGroups(ctx, labels)
	return groups*pieces*width/b.mostCells + 1, err
}

func (b *Batch) addMultitude(ctx context.Context, q Query, shares int) (*table.Table, error) {
	const mostListed, tablesMB = 6, 300
	b.room = min(b.room, max(leastRoom/2, b.view.Size()))
	if err := b.view.MakeRoom(ctx, tablesMB); err != nil {
		return nil, err
	}
	listed, later := aggregates(q.Metrics), map[int]string{}
	if len(q.Metrics) > mostListed {
		for i, m := range q.Metrics {
			if m.aggregate != "" && !strings.Contains(m.aggregate, " OVER ") { // a window needs every group
				listed[i], later[i] = "", m.aggregate
			}
		}
	}
	a, err := b.aggregate(ctx, q, q.From(q.relation(), q.worthwhile()), listed)
	if err != nil || len(later) == 0 {
		return a.table, err
	}
	rows := newGroupIndex(len(a.groups))
	for row, group := range a.groups {
		rows.add(group, row)
	}
	selected, columns := []string{q.GroupSQL()}, []*table.Column(nil)
	for i, m := range q.Metrics {
		if aggregate, ok := later[i]; ok {
			selected, columns = append(selected, "("+aggregate+")::DOUBLE"), append(columns, a.table.Column(m.Field))
		}
	}
	conditions, err := b.divide(ctx, q, shares)
	for i := 0; i < len(conditions) && err == nil; i++ {
		from := q.From(q.relation(), conditions[i])
		err = b.view.Stream(ctx, fmt.Sprintf("SELECT %s FROM %s GROUP BY %s", strings.Join(selected, ", "), from, strings.Join(q.keys(), ", ")),
			func(chunk duck.Chunk) { scatter(chunk, rows, columns) })
	}
	if err != nil {
		return nil, fmt.Errorf("compute %s: %w", q.Name, err)
	}
	return a.table, nil
}

// divide returns conditions that deal whole groups into about equal shares. They are ranges of the label
// that has most names, which DuckDB can apply first, and which often let it skip most of the log.
func (b *Batch) divide(ctx context.Context, q Query, shares int) (conditions []string, err error) {
	key, most := "", -1
	for _, dimension := range q.By {
		if dimension.names == "" {
			continue
		}
		names, err := b.countGroups(ctx, []Dimension{dimension})
		if err != nil {
			return nil, err
		}
		if names > most {
			key, most = dimension.key, names
		}
	}
	edges, err := b.view.Integers(ctx, fmt.Sprintf(
		"SELECT DISTINCT unnest(approx_quantile(%s::BIGINT, [(i / %d)::FLOAT FOR i IN range(1, %[2]d)])) FROM %s ORDER BY 1",
		key, shares, q.From(store.Facts, "true")))
	from := int64(0)
	for _, edge := range edges {
		conditions, from = append(conditions, fmt.Sprintf("%s >= %d AND %[1]s < %[3]d", key, from, edge)), edge
	}
	return append(conditions, fmt.Sprintf("%s >= %d", key, from)), err
}

// worthwhile returns a condition for the attempts whose groups Least does not rule out.
func (q Query) worthwhile() string {
	if q.Least == 0 {
		return "true"
	}
	kin := Query{By: q.By[:len(q.By)-1]}
	return fmt.Sprintf("%s IN (SELECT %s FROM %s GROUP BY 1 HAVING count(*) >= %d)",
		groupOf(kin.keySQL()), kin.GroupSQL(), kin.From(store.Facts, "true"), q.Least)
}

// scatter copies each row of a chunk, which begins with its group, to that group's row of the columns.
func scatter(chunk duck.Chunk, rows groupIndex, columns []*table.Column) {
	places := make([]int32, chunk.Len())
	for i, group := range duck.Read[uint64](chunk, 0).Values {
		places[i] = rows.find(group)
	}
	for i, column := range columns {
		values := duck.Read[float64](chunk, 1+i)
		for from, to := range places {
			if value, known := values.At(from); known && unit.Known(value) && to != absent {
				column.Numbers[to] = value
			}
		}
	}
}
