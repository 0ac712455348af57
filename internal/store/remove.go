package store

import (
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/request"
)

// Remove takes sources out of the store, which is then as if they had never been
// imported. Every version of a file must be among them.
func (s *Store) Remove(ctx context.Context, assemble Assembler, sources []uint32) error {
	return s.transact(ctx, func() error {
		err := define(ctx, s.db, "remove.sql", map[string]any{
			"Sources": list(sources...), "OtherSpan": request.OtherSpan, "Benchmark": benchmarkCopy,
			"Tables": []string{"benchmarks", "readings", "prefix_blocks", "rejects", "sources"},
		})
		if err != nil {
			return fmt.Errorf("remove records: %w", err)
		}
		im, err := s.newImport(ctx)
		if err != nil {
			return err
		}
		if err := im.discard(ctx, "records", rowsWhere("source IN ("+list(sources...)+")")); err != nil {
			return fmt.Errorf("remove records: %w", err)
		}
		if err := s.db.Exec(ctx, "UPDATE records SET linked = false WHERE linked AND role IN ("+rowRoles+")"); err != nil {
			return err
		}
		if err := im.loadNames(); err != nil {
			return err
		}
		im.first = 1
		return im.derive(ctx, assemble)
	})
}
