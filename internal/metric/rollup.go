package metric

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/table"
)

// AddTogether is Add for several queries, at little more than the cost of one. It sums the
// attempts by all their dimensions and conditions at once, unless that makes too many groups;
// so the queries that may make most should be the last.
func (b *Batch) AddTogether(ctx context.Context, queries ...Query) ([]*table.Table, error) {
	var (
		finest Query
		parts  partials
		merged = make([][]string, len(queries))
		wheres = make([]string, len(queries))
	)
	for i, q := range queries {
		finest.By, finest.Metrics = With(finest.By, q.By...), append(finest.Metrics, q.Metrics...)
		for _, aggregate := range aggregates(q.Metrics) {
			merged[i] = append(merged[i], parts.split(aggregate))
		}
		if wheres[i] = "true"; q.Where != "" {
			wheres[i] = parts.add("(" + q.Where + ")")
		}
	}
	if err := prepare(ctx, b.view, finest.By); err != nil {
		return nil, err
	}
	// Each query's own keys and condition divide the groups further.
	switch shares, err := b.shares(ctx, finest, 2*len(queries)); {
	case err != nil:
		return nil, err
	case shares > 1:
		return b.addApart(ctx, queries)
	}
	columns := finest.keys()
	for i, part := range parts {
		columns = append(columns, part+" AS "+partial(i))
	}
	err := b.view.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP TABLE partials AS SELECT %s FROM %s GROUP BY ALL",
		strings.Join(columns, ", "), finest.From(finest.relation(), "true")))
	if err != nil {
		return nil, fmt.Errorf("compute %s: %w", queries[0].Name, err)
	}
	tables := make([]*table.Table, len(queries))
	for i, q := range queries {
		columns := []string{"COLUMNS('^partial')"}
		for j, dimension := range q.By {
			columns = append(columns, key(slices.Index(finest.By, dimension))+" AS "+key(j))
		}
		a, err := b.aggregate(ctx, q, "(SELECT "+strings.Join(columns, ", ")+" FROM partials WHERE "+wheres[i]+")", merged[i])
		if err != nil {
			return nil, err
		}
		tables[i] = a.table
	}
	return tables, nil
}

// addApart takes the last query by itself, and the rest together.
func (b *Batch) addApart(ctx context.Context, queries []Query) (tables []*table.Table, err error) {
	if last := len(queries) - 1; last > 0 {
		if tables, err = b.AddTogether(ctx, queries[:last]...); err != nil {
			return nil, err
		}
	}
	t, err := b.Add(ctx, queries[len(queries)-1])
	return append(tables, t), err
}

// partials is the SQL of what is computed for each of the finest groups.
type partials []string

func partial(i int) string { return fmt.Sprint("partial", i) }

// merges says how the results of each aggregate function combine. A metric
// that uses another is refused by DuckDB, which will not find its columns.
var merges = map[string]string{
	"weighted_sum": "sum(%s)", "weighted_count": "sum(%s)", "weighted_known": "sum(%s)", "sum": "sum(%s)",
	"count": "coalesce(sum(%s), 0)", "min": "min(%s)", "max": "max(%s)", "bool_or": "bool_or(%s)", "bool_and": "bool_and(%s)",
}

var call = regexp.MustCompile(`(\w+)\(`)

// split rewrites an aggregate over attempts as one over partials, and adds those that it needs.
func (p *partials) split(aggregate string) string {
	at := call.FindStringSubmatchIndex(aggregate)
	if at == nil {
		return aggregate
	}
	start, function, open := at[0], aggregate[at[2]:at[3]], at[1]
	end := open + closing(aggregate[open:])
	merge, known := merges[function]
	if !known || strings.HasPrefix(aggregate[end+1:], " OVER ") { // a window is over groups already
		return aggregate[:open] + p.split(aggregate[open:])
	}
	part := aggregate[start : end+1]
	if value, distinct := strings.CutPrefix(aggregate[open:end], "DISTINCT "); distinct {
		part, merge = value, function+"(DISTINCT %s)"
	}
	return aggregate[:start] + fmt.Sprintf(merge, p.add(part)) + p.split(aggregate[end+1:])
}

// add returns the name of a partial. One that is no aggregate divides the groups further.
func (p *partials) add(sql string) string {
	if !slices.Contains(*p, sql) {
		*p = append(*p, sql)
	}
	return partial(slices.Index(*p, sql))
}

// closing returns the index of the first ")" in sql that nothing in it opens.
func closing(sql string) int {
	depth := 0
	return strings.IndexFunc(sql, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth < 0
	})
}
