package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/request"
)

// joinTraces finds calls that two parties saw without sharing a trace, and puts
// their traces in one family, which is named after the least of them.
func (im *Import) joinTraces(ctx context.Context) error {
	calls := fmt.Sprintf("records WHERE response != 0 AND role <= %d", request.ServerSpan)
	roles, err := im.db.Integers(ctx, "SELECT min(role)::BIGINT, max(role)::BIGINT FROM "+calls)
	if err != nil || roles[0] == roles[1] {
		return err
	}
	err = define(ctx, im.db, "links.sql", map[string]any{
		"First": im.first, "Calls": calls, "Skew": request.ClockSkew,
		"ServerSpan": request.ServerSpan, "CallSpan": request.CallSpan,
	})
	for merged := true; merged && err == nil; {
		merged, err = im.mergeFamilies(ctx)
	}
	if err != nil {
		return err
	}
	return im.db.Exec(ctx, "CREATE OR REPLACE TABLE joins AS FROM kin; DROP TABLE kin; DROP TABLE links")
}

// mergeFamilies renames each family after the least that it is linked to, and reports whether
// there was any. Pairs would not do, because a trace that covers a conversation meets another
// trace for each of its calls. A few rounds are enough, and in SQL they can spill to disk.
func (im *Import) mergeFamilies(ctx context.Context) (merged bool, err error) {
	moves, err := im.db.Integers(ctx, `
		CREATE TEMP TABLE moves AS
		SELECT greatest(a.family, b.family) AS family, min(least(a.family, b.family)) AS target
		FROM links JOIN kin a USING (trace) JOIN kin b ON b.trace = other
		WHERE a.family != b.family GROUP BY 1`)
	if err != nil {
		return false, err
	}
	if merged = moves[0] > 0; merged {
		err = im.db.Exec(ctx, `
			CREATE OR REPLACE TEMP TABLE kin AS
			SELECT trace, coalesce(target, family) AS family FROM kin LEFT JOIN moves USING (family)`)
	}
	return merged, cmp.Or(err, im.db.Exec(ctx, "DROP TABLE moves"))
}
