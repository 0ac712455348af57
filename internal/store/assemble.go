package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"golang.org/x/sync/errgroup"
)

// assemblyPage is about how many records are in memory at once for assembly:
// half of one of DuckDB's row groups.
const assemblyPage = duck.RowGroupSize / 2

// rowRoles are those of records that are not spans.
var rowRoles = list(request.WholeRequest, request.AttemptRow, request.TracedAttempt)

// assemble rebuilds the attempts of every family of traces that this import
// added to. Children are exported before their parents, and a retry may land in
// the next file, so this can be done only once all the files are in.
func (im *Import) assemble(ctx context.Context, assemble Assembler) (err error) {
	if err := im.joinTraces(ctx); err != nil {
		return err
	}
	err = define(ctx, im.db, "stale.sql", map[string]any{
		"First": im.first, "Page": im.assemblyPage,
		"Rows":      rowRoles,
		"Retriable": list(request.AttemptRow, request.TracedAttempt),
		"Calls":     list(request.CallSpan, request.ServerSpan, request.WrapperSpan, request.ToolSpan),
	})
	if err != nil {
		return err
	}
	if err := im.discard(ctx, "assembled", rowsWhere("trace IN (SELECT trace FROM stale)")); err != nil {
		return err
	}
	pages, err := im.stalePages(ctx)
	if err != nil {
		return err
	}
	if err := im.onOneThread(ctx, func() error { return im.assemblePages(ctx, assemble, pages) }); err != nil {
		return err
	}
	return im.db.Exec(ctx, "DROP TABLE stale; DROP TABLE scattered")
}

// stalePages returns queries that each yield some whole families of stale.sql:
// the columns of a record, then those of a place.
func (im *Import) stalePages(ctx context.Context) ([]string, error) {
	// DuckDB visits the whole table to find a range of rowids, but skips to one of sources and lines.
	inPlace, err := im.db.Integers(ctx, fmt.Sprintf(`
		FROM (SELECT page, sum(size)::BIGINT FROM stale GROUP BY page) JOIN (
			SELECT rowid // %d AS page, min(source)::BIGINT, max(source)::BIGINT, min(line), max(line) FROM records GROUP BY page
		) USING (page) ORDER BY page`, im.assemblyPage))
	if err != nil {
		return nil, err
	}
	var (
		queries []string
		run     pageRun
	)
	for row := range slices.Chunk(inPlace, 6) {
		next := pageRun{row[1], interval{row[0], row[0]}, interval{row[2], row[3]}, interval{row[4], row[5]}}
		if run.size > 0 && run.size+next.size > int64(im.assemblyPage) {
			queries, run = append(queries, run.query(im.assemblyPage)), pageRun{}
		}
		run = run.extend(next)
	}
	if run.size > 0 {
		queries = append(queries, run.query(im.assemblyPage))
	}
	gathered, err := im.db.Integers(ctx, "SELECT DISTINCT page FROM scattered ORDER BY page")
	for _, page := range gathered {
		queries = append(queries, fmt.Sprintf("SELECT * EXCLUDE (page) FROM scattered WHERE page = %d", page))
	}
	return queries, err
}

// A pageRun is neighbouring pages of records, so few of which are stale that one query can read them.
type pageRun struct {
	size                  int64
	pages, sources, lines interval
}

type interval struct{ low, high int64 }

func (i interval) cover(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }
func (i interval) String() string            { return fmt.Sprintf("BETWEEN %d AND %d", i.low, i.high) }

func (r pageRun) extend(next pageRun) pageRun {
	if r.size == 0 {
		return next
	}
	return pageRun{r.size + next.size, r.pages.cover(next.pages), r.sources.cover(next.sources), r.lines.cover(next.lines)}
}

func (r pageRun) query(pageSize int) string {
	rows := interval{r.pages.low * int64(pageSize), (r.pages.high+1)*int64(pageSize) - 1}
	return fmt.Sprintf(`
		SELECT records.*, first_row, records.rowid FROM records JOIN stale USING (trace)
		WHERE page %v AND source %v AND line %v AND records.rowid %v`, r.pages, r.sources, r.lines, rows)
}

// assemblePages reads each page while the one before is being assembled.
func (im *Import) assemblePages(ctx context.Context, assemble Assembler, queries []string) (err error) {
	out, err := im.appendTo("assembled", func(*record) bool { return false })
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	var (
		pages      [2]page
		assembling errgroup.Group
	)
	for i, query := range queries {
		p := &pages[i%len(pages)]
		p.chunks, p.places = p.chunks[:0], p.places[:0]
		err := im.db.Scan(ctx, query, func(chunk duck.Chunk) error {
			p.read(chunk, im.columns)
			return nil
		})
		if err := errors.Join(err, assembling.Wait()); err != nil {
			return err
		}
		assembling.Go(func() error { return p.assembleInto(out, assemble) })
	}
	return assembling.Wait()
}

// A page is the records of some whole families, in any order.
type page struct {
	chunks [][]record // as DuckDB gave them, so that none is moved when more come; those past the length are spare
	places []place
}

// A place says where one of a page's records belongs. Sorting places is far
// quicker than having DuckDB sort whole rows.
type place struct {
	family, row int64 // rowids: of the family's first record, and of this one
	record      *record
}

func (p *page) read(chunk duck.Chunk, columns []column) {
	p.chunks = slices.Grow(p.chunks, 1)[:len(p.chunks)+1]
	last := &p.chunks[len(p.chunks)-1]
	*last = append((*last)[:0], make([]record, chunk.Len())...)
	for i, column := range columns {
		column.read(chunk, i, *last)
	}
	rows := duck.Read[int64](chunk, chunk.Width()-1).Values
	for i, family := range duck.Read[int64](chunk, chunk.Width()-2).Values {
		p.places = append(p.places, place{family, rows[i], &(*last)[i]})
	}
}

func (p *page) assembleInto(out *duck.Appender[record], assemble Assembler) error {
	slices.SortFunc(p.places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.family, b.family), cmp.Compare(a.row, b.row))
	})
	const batch = 256 // attempts that are written at once, while they are still in the processor's cache
	var family, attempts []record
	for i, at := range p.places {
		family = append(family, *at.record)
		if i+1 == len(p.places) || p.places[i+1].family != at.family {
			attempts, family = assemble(attempts, family), family[:0]
		}
		if len(attempts) >= batch {
			if err := out.Append(attempts); err != nil {
				return err
			}
			attempts = attempts[:0]
		}
	}
	return out.Append(attempts)
}
