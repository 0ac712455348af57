package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"golang.org/x/sync/errgroup"
)

// An Exported is an attempt as it is stored, with what queries derive from it.
type Exported struct {
	request.Record
	Path       string // of its Source
	PricedCost request.Money
	TPOTNanos  request.Optional[int64]
}

// An Export reads out a view's attempts. Its methods may be called concurrently.
type Export struct {
	view    *View
	columns []column
	paths   map[uint32]string
	pages   map[Day][]int64

	scanning sync.Mutex
	buffers  [2][]Exported // a page each
}

// A Day is when a request began in the view's zone, as 2026-09-07; or "" if it is undated.
type Day string

// exportPage is how many rows are read at once.
const exportPage = duck.RowGroupSize

var exportDay = fmt.Sprintf("coalesce(local_us // %d, -1)::BIGINT", request.Day)

// Export prepares to read out the view.
func (v *View) Export(ctx context.Context) (*Export, error) {
	if err := v.MakeRoom(ctx, UsualRoom); err != nil { // each page is read once, so a cache is of little use
		return nil, err
	}
	names, err := loadDictionary(ctx, v.DB)
	if err != nil {
		return nil, err
	}
	e := &Export{view: v, columns: recordColumns(names), paths: map[uint32]string{}, pages: map[Day][]int64{}}
	for _, source := range v.Sources {
		e.paths[source.ID] = source.Path
	}
	pairs, err := v.Integers(ctx, fmt.Sprintf("SELECT DISTINCT %s, row_id // %d FROM facts ORDER BY ALL", exportDay, exportPage))
	for pair := range slices.Chunk(pairs, 2) {
		var day Day
		if pair[0] >= 0 {
			day = Day(time.UnixMicro(pair[0] * int64(request.Day)).UTC().Format(time.DateOnly))
		}
		e.pages[day] = append(e.pages[day], pair[1])
	}
	return e, err
}

// Days lists the days that have traffic, in order.
func (e *Export) Days() []Day { return slices.Sorted(maps.Keys(e.pages)) }

// Scan calls visit with every attempt, a few thousand at a time, in slices that it reuses.
func (e *Export) Scan(ctx context.Context, visit func([]Exported) error) error {
	pages := slices.Concat(slices.Collect(maps.Values(e.pages))...)
	slices.Sort(pages)
	return e.scan(ctx, slices.Compact(pages), "true", visit)
}

// ScanDay is Scan for the requests of one day.
func (e *Export) ScanDay(ctx context.Context, day Day, visit func([]Exported) error) error {
	condition := "local_us IS NULL"
	if day != "" {
		condition = fmt.Sprintf("%s = DATE %s - DATE '1970-01-01'", exportDay, duck.Quote(string(day)))
	}
	return e.scan(ctx, e.pages[day], condition, visit)
}

// scan reads the next page while visit is busy with one.
func (e *Export) scan(ctx context.Context, pages []int64, condition string, visit func([]Exported) error) error {
	e.scanning.Lock()
	defer e.scanning.Unlock()
	group, ctx := errgroup.WithContext(ctx)
	read := make(chan []Exported)
	group.Go(func() (err error) {
		defer close(read)
		for i, page := range pages {
			rows := &e.buffers[i%len(e.buffers)]
			if *rows, err = e.readPage(ctx, page, condition, (*rows)[:0]); err != nil {
				return err
			}
			select {
			case read <- *rows: // so the other buffer is done with
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		const batch = 2048 // whose columns stay in the processor's cache
		for page := range read {
			for rows := range slices.Chunk(page, batch) {
				if err := visit(rows); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func (e *Export) readPage(ctx context.Context, page int64, condition string, rows []Exported) ([]Exported, error) {
	var selected []string
	for _, column := range e.columns {
		expression := fmt.Sprintf("%q", column.name)
		if column.name == "number" { // which the rest of a table may have proved, and an export must state
			expression = "CASE WHEN shows_retries THEN coalesce(number, 1) END"
		}
		selected = append(selected, expression)
	}
	query := fmt.Sprintf(`
		SELECT %s, cost_pusd::BIGINT, tpot_ns::BIGINT FROM priced WHERE row_id >= %d AND row_id < %d AND %s
		ORDER BY time_us, source, line, fingerprint, row_id`,
		strings.Join(selected, ", "), page*exportPage, (page+1)*exportPage, condition)
	var records []record
	rows = slices.Grow(rows, min(exportPage, e.view.Size()))
	err := e.view.Scan(ctx, query, func(chunk duck.Chunk) error {
		records = append(records[:0], make([]record, chunk.Len())...)
		rows = e.read(chunk, records, rows)
		return nil
	})
	return rows, err
}

func (e *Export) read(chunk duck.Chunk, records []record, rows []Exported) []Exported {
	for i, column := range e.columns {
		column.read(chunk, i, records)
	}
	costs, tpots := duck.Read[int64](chunk, len(e.columns)), duck.Read[int64](chunk, len(e.columns)+1)
	for i := range records {
		row := Exported{Record: records[i], Path: e.paths[records[i].Source]}
		if cost, known := costs.At(i); known {
			row.PricedCost = request.Some(request.Picodollars(cost))
		}
		if tpot, known := tpots.At(i); known {
			row.TPOTNanos = request.Some(tpot)
		}
		rows = append(rows, row)
	}
	return rows
}
