package store

import (
	"context"
	"fmt"
)

// maxHoledChunks is how many of a table's chunks may have deleted rows. Each such
// takes 16 KB in any process that reads it, and DuckDB cannot spill that to disk.
const maxHoledChunks = 8192

// discard removes the rows that meet a condition, which is never NULL. Where too
// many chunks would then have holes, it copies the others instead, which renumbers them.
func (im *Import) discard(ctx context.Context, table, condition string) error {
	const chunkSize = 2048
	chunks, err := im.db.Integers(ctx, fmt.Sprintf("SELECT count(*) // %d FROM %s", chunkSize, table))
	if err == nil && chunks[0] >= im.maxHoledChunks { // then count only those with holes
		chunks, err = im.db.Integers(ctx, fmt.Sprintf(`
			SELECT count(*) FROM (SELECT 1 FROM %s GROUP BY rowid // %d HAVING count(*) FILTER (NOT (%s)) < %[2]d)`,
			table, chunkSize, condition))
	}
	if err != nil {
		return err
	}
	if chunks[0] < im.maxHoledChunks {
		return im.db.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", table, condition))
	}
	return im.onOneThread(ctx, func() error { // which keeps their order
		return im.db.Exec(ctx, fmt.Sprintf(`
			CREATE TABLE remainder AS FROM %s WHERE NOT (%s);
			DROP TABLE %[1]s;
			ALTER TABLE remainder RENAME TO %[1]s`, table, condition))
	})
}
