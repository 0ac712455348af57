package metric

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
)

// A Query asks for metrics by dimensions.
type Query struct {
	Name    string // of the resulting table
	By      []Dimension
	Metrics []Metric
	Where   string // SQL; empty for all attempts

	// Least allows groups that differ only in the last dimension to be left out, if they have
	// fewer recorded attempts than that in all. It saves time where most are too small to use.
	Least int
}

// Run returns a row for each group that has attempts, in the order of the
// dimensions, or just one row if there are no dimensions.
func (q Query) Run(ctx context.Context, view *store.View) (*table.Table, error) {
	t, _, err := q.Groups(ctx, view)
	return t, err
}

// Groups is Run that also returns each row's group, as GroupSQL gives it.
func (q Query) Groups(ctx context.Context, view *store.View) (*table.Table, []uint64, error) {
	batch := NewBatch(view)
	t, err := batch.Add(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	groups := batch.answers[0].groups
	return t, groups, batch.Finish(ctx)
}

// Row is Run for a query without dimensions.
func (q Query) Row(ctx context.Context, view *store.View) (table.Row, error) {
	t, err := q.Run(ctx, view)
	return table.Row{Table: t}, err
}

// From returns SQL for the attempts that meet a condition as well as the
// query's own, with the keys of their group.
func (q Query) From(relation, condition string) string {
	columns := []string{"*"}
	for i, dimension := range q.By {
		columns = append(columns, dimension.key+" AS "+key(i))
	}
	return fmt.Sprintf("(SELECT %s FROM %s attempt%s WHERE (%s) AND (%s))",
		strings.Join(columns, ", "), relation, joins(q.By), condition, cmp.Or(q.Where, "true"))
}

func (q Query) relation() string {
	if slices.ContainsFunc(q.Metrics, func(m Metric) bool { return m.priced }) {
		return store.Priced
	}
	return store.Facts
}

func key(dimension int) string { return fmt.Sprintf("key%d", dimension) }

// keys names the keys in From.
func (q Query) keys() (names []string) {
	for i := range q.By {
		names = append(names, key(i))
	}
	return names
}

// keySQL computes them.
func (q Query) keySQL() (values []string) {
	for _, dimension := range q.By {
		values = append(values, dimension.key)
	}
	return values
}

// GroupSQL returns a number that identifies the group of an attempt in From.
func (q Query) GroupSQL() string { return groupOf(q.keys()) }

func groupOf(keys []string) string {
	if len(keys) == 0 {
		return "0::UBIGINT"
	}
	// DuckDB's hash of several values mixes them too weakly for small integers.
	group := "hash(" + keys[0] + ")"
	for _, key := range keys[1:] {
		group = fmt.Sprintf("xor(hash(%s), hash(%s))", group, key)
	}
	return group
}

// aggregates returns the SQL of each metric, with "" for a quantile, and then that of a group's size.
func aggregates(metrics []Metric) (sql []string) {
	for _, m := range metrics {
		sql = append(sql, m.aggregate)
	}
	return append(sql, "count(*)")
}

// groupsSQL selects the keys and the aggregates of each group.
func (q Query) groupsSQL(from string, aggregates []string) string {
	var periods []string
	for i, dimension := range q.By {
		if dimension.Unit.IsInstant() {
			periods = append(periods, key(i))
		}
	}
	columns := q.keys()
	for i, aggregate := range aggregates {
		columns = append(columns, fmt.Sprintf("%s AS metric%d", aggregate, i))
	}
	return fmt.Sprintf("(SELECT %s FROM %s GROUP BY %s WINDOW period AS (PARTITION BY %s))",
		commas(columns, ""), from, commas(q.keys(), "()"), commas(periods, "true"))
}

// listSQL puts groups in order, with what each key stands for, the aggregates, and the two halves of GroupSQL.
func (q Query) listSQL(groups string) string {
	var columns, order []string
	for i, dimension := range q.By {
		shown, sorted := strings.ReplaceAll(cmp.Or(dimension.shown, theKey), theKey, key(i)), key(i)
		if dimension.names != "" {
			shown = fmt.Sprintf("names%d.name", i)
			sorted = shown
			groups += fmt.Sprintf(" LEFT JOIN %s names%d ON names%[2]d.code = %s", dimension.names, i, key(i))
		}
		columns, order = append(columns, shown), append(order, sorted)
	}
	return fmt.Sprintf("SELECT %s, %s >> 32, %[2]s & 4294967295 FROM %s ORDER BY %s",
		commas(append(columns, "COLUMNS('^metric')"), ""), q.GroupSQL(), groups, commas(order, "1"))
}

func commas(parts []string, otherwise string) string {
	return cmp.Or(strings.Join(parts, ", "), otherwise)
}
