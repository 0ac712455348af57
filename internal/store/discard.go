package store

import (
	"context"
	"fmt"
	"math"

	"github.com/hindcast/hindcast/internal/duck"
)

// maxHoledChunks is how many of a table's chunks may have deleted rows. Each such takes 16 KB
// in any process that reads it, which DuckDB neither spills to disk nor allows for in a query.
const maxHoledChunks = 2048

// A doom returns an SQL condition, never NULL, that picks rows to be removed. It is asked only about some rowids.
type doom func(rows interval) string

func rowsWhere(condition string) doom { return func(interval) string { return condition } }

// discard removes rows. Where too many chunks would then have holes, it copies
// the others instead, which renumbers them.
func (im *Import) discard(ctx context.Context, table string, doomed doom) error {
	remove := fmt.Sprintf("DELETE FROM %s WHERE %s", table, doomed(interval{0, math.MaxInt64}))
	size, err := im.db.Integers(ctx, "SELECT count(*) FROM "+table)
	if err != nil {
		return err
	}
	if size[0] <= im.maxHoledChunks*duck.ChunkSize {
		return im.db.Exec(ctx, remove)
	}
	pages, err := im.rowPages(ctx, table)
	if err != nil {
		return err
	}
	var holed int64
	for _, rows := range pages {
		chunks, err := im.db.Integers(ctx, fmt.Sprintf(`
			SELECT count(*) FROM (
				SELECT 1 FROM %s WHERE rowid %v GROUP BY rowid // %d HAVING count(*) FILTER (NOT (%s)) < %[3]d)`,
			table, rows, duck.ChunkSize, doomed(rows)))
		if err != nil {
			return err
		}
		if holed += chunks[0]; holed > im.maxHoledChunks {
			return im.onOneThread(ctx, func() error { return im.keepOthers(ctx, table, pages, doomed) })
		}
	}
	return im.db.Exec(ctx, remove)
}

// keepOthers copies rows in their order, provided that it runs on one thread and nothing spills.
func (im *Import) keepOthers(ctx context.Context, table string, pages []interval, doomed doom) error {
	statements := []string{fmt.Sprintf("CREATE TABLE remainder AS FROM %s LIMIT 0", table)}
	for _, rows := range pages {
		statements = append(statements, fmt.Sprintf("INSERT INTO remainder FROM %s WHERE rowid %v AND NOT (%s)", table, rows, doomed(rows)))
	}
	return im.db.Exec(ctx, append(statements, "DROP TABLE "+table, "ALTER TABLE remainder RENAME TO "+table)...)
}

// rowPages divides the rowids of a table, which may have a WHERE clause, into ranges of a few million.
func (im *Import) rowPages(ctx context.Context, table string) ([]interval, error) {
	const size = 20 * duck.RowGroupSize
	starts, err := im.db.Integers(ctx, fmt.Sprintf("SELECT DISTINCT rowid // %d * %[1]d FROM %s ORDER BY 1", size, table))
	pages := make([]interval, len(starts))
	for i, start := range starts {
		pages[i] = interval{start, start + size - 1}
	}
	return pages, err
}
