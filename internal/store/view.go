package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/request"
)

// The relations of a View. Each has a row for every selected attempt; facts.sql
// and priced.sql define their columns.
const (
	Facts  = "facts"
	Priced = "priced" // Facts with costs, at the price of a join
)

// A Selection says which traffic to look at, and how.
type Selection struct {
	Since, Until time.Time // when requests began, half-open; zero for no limit
	Filters      []Filter
	Zone         *time.Location // nil for UTC
	Prices       *price.List    // the user's own; may be nil
}

// A View is a selection of a store's traffic, ready for queries. A store has one
// view at a time.
type View struct {
	*duck.DB
	Selection
	Sources   []Source
	Overlaps  []Overlap
	Rates     []Rate           // by Priced's rate
	Discounts []price.Discount // those of the store's models
	Sampled   bool             // some attempts stand for others that were not recorded
	Undated   bool             // some attempts, selected or not, have no date
	Strays    Strays
	Extent    Extent // of the Backdrop, without strays
	InPeriod  string // SQL for the attempts that have a date and are no strays; in_period in Facts
	rowIDs    int64
	lentMB    int // by MakeRoom
}

// Everything is SQL for all attempts, selected or not:
// the records that are whole, and what the rest add up to.
const Everything = `(
	SELECT rowid AS row_id, * FROM records WHERE NOT linked
	UNION ALL SELECT rowid, * FROM assembled)`

// View selects traffic.
func (s *Store) View(ctx context.Context, selection Selection) (*View, error) {
	sources, err := s.Sources(ctx)
	if err != nil {
		return nil, err
	}
	selection.Zone = cmp.Or(selection.Zone, time.UTC)
	v := &View{DB: s.db, Selection: selection, Sources: sources}
	if v.Overlaps, err = s.Overlaps(ctx); err != nil {
		return nil, err
	}
	condition, err := v.Condition(ctx, v.Filters)
	if err != nil {
		return nil, err
	}
	survey, err := v.Integers(ctx, fmt.Sprintf(`
		SELECT max(row_id) + 1, count(*) FILTER (sample_weight > 1),
			count(*) FILTER (role = %d AND superseded),
			min(start_us - waited_us) FILTER (dated), max(start_us) FILTER (dated),
			count(gateway_us) + count(queue_us) + count(prefill_us), min(dated)::BIGINT
		FROM %s`, request.AttemptRow, Everything))
	if err != nil {
		return nil, err
	}
	v.rowIDs, v.Sampled, v.Undated = survey[0], survey[1] > 0, survey[6] == 0
	if err := cmp.Or(v.MakeRoom(ctx, 0), v.findStrays(ctx, condition)); err != nil {
		return nil, err
	}
	err = define(ctx, v.DB, "facts.sql", map[string]any{
		"Everything": Everything, "Condition": condition, "InPeriod": v.InPeriod, "Sampled": v.Sampled,
		"RowsShowRetries": survey[2] > 0, "FarSide": survey[5] > 0,
		"Offset": zoneOffset(v.Zone, time.UnixMicro(survey[3]), time.UnixMicro(survey[4])),
	})
	if err != nil {
		return nil, err
	}
	models, err := v.NamesIn(ctx, "SELECT model FROM "+Everything)
	if err != nil {
		return nil, err
	}
	return v, v.definePrices(ctx, models, false)
}

// Size is about the number of attempts in the store, selected or not.
func (v *View) Size() int { return int(v.rowIDs) }
