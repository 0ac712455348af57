package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// rowsAtOnce is about how many records are compared with each other in one query.
// Beyond that DuckDB spills, which is several times slower, or runs out of memory.
const rowsAtOnce = 1_000_000

// removeRepeats keeps one copy of each record, and brings the sources' counts up to date.
func (im *Import) removeRepeats(ctx context.Context) error {
	if err := im.removeRevised(ctx); err != nil {
		return err
	}
	if err := im.findEchoes(ctx); err != nil {
		return err
	}
	echoes, err := im.db.Integers(ctx, "SELECT count(*) FROM echoes")
	if err != nil {
		return err
	}
	err = define(ctx, im.db, "repeats.sql", map[string]any{
		"First": im.first, "OtherSpan": request.OtherSpan, "Extras": im.hasExtras, "Parts": 2*echoes[0]/im.rowsAtOnce + 1,
	})
	if err != nil {
		return err
	}
	repeated := func(rows interval) string {
		return fmt.Sprintf("rowid IN (SELECT row_id FROM repeats WHERE row_id %v)", rows)
	}
	if err := im.discard(ctx, "records", repeated); err != nil {
		return err
	}
	if err := im.db.Exec(ctx, "DROP TABLE repeats"); err != nil {
		return err
	}
	counts, err := im.db.Integers(ctx, fmt.Sprintf("SELECT source::BIGINT, stored, duplicate FROM sources WHERE source >= %d", im.first))
	for row := range slices.Chunk(counts, 3) {
		source := im.source(uint32(row[0]))
		source.Stored, source.Duplicate = row[1], row[2]
	}
	return err
}

// removeRevised removes what later versions of a file have corrected.
func (im *Import) removeRevised(ctx context.Context) error {
	if !slices.ContainsFunc(im.sources, func(s *Source) bool { return im.locations[s.Location] }) {
		return nil
	}
	rows, err := im.db.Integers(ctx, fmt.Sprintf(`
		CREATE TEMP TABLE versions AS
		SELECT source, min(source) OVER (PARTITION BY location) AS file FROM sources
		WHERE location != '-' QUALIFY file < %d AND max(source) OVER (PARTITION BY location) >= %[1]d;
		SELECT count(*) FROM records SEMI JOIN versions USING (source)`, im.first))
	if err != nil {
		return err
	}
	return define(ctx, im.db, "revisions.sql", map[string]any{
		"First": im.first, "Rows": rowRoles, "Day": request.Day, "Parts": rows[0]/im.rowsAtOnce + 1,
	})
}

// findEchoes makes the table echoes, of the hash of every fingerprint that a new record
// shares with another, and of a few more. Grouping by fingerprint would be exact, but
// takes several times as long, and more memory than there is for a large import.
func (im *Import) findEchoes(ctx context.Context) (err error) {
	if err := im.db.Exec(ctx, "CREATE TEMP TABLE echoes (hash UBIGINT)"); err != nil {
		return err
	}
	out, err := duck.NewAppender(im.db, "echoes", func(chunk duck.Chunk, hashes []uint64) {
		copy(duck.Write[uint64](chunk, 0).Values, hashes)
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	seen := newSieve(im.added)
	report := func(condition string, isEcho func(uint64) bool) error {
		return im.scanHashes(ctx, condition, func(hashes []uint64) error {
			return out.Append(slices.DeleteFunc(hashes, func(hash uint64) bool { return !isEcho(hash) }))
		})
	}
	if err := report(fmt.Sprint("source >= ", im.first), seen.add); err != nil || im.first == 1 {
		return err
	}
	return report(fmt.Sprint("source < ", im.first), seen.has)
}

// scanHashes visits the hashed fingerprints of some records, in a slice that it reuses.
func (im *Import) scanHashes(ctx context.Context, condition string, visit func([]uint64) error) error {
	pages, err := im.rowPages(ctx, "records WHERE "+condition)
	if err != nil {
		return err
	}
	var hashes []uint64
	for _, rows := range pages {
		query := fmt.Sprintf("SELECT hash(fingerprint) FROM records WHERE %s AND rowid %v", condition, rows)
		err := im.db.Scan(ctx, query, func(chunk duck.Chunk) error {
			hashes = append(hashes[:0], duck.Read[uint64](chunk, 0).Values...)
			return visit(hashes)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
