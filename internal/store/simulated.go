package store

import (
	"context"
	"errors"
	"time"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/request"
)

// A Simulated is an attempt that a replay made up.
type Simulated struct {
	Start                request.Time // unknown without a date
	Duration, FirstToken request.Time
	Waited               request.Micros
	request.Usage
	Superseded bool
	Outcome    request.Outcome
	Tier       request.Tier
	Model      uint32 // a key of the models that the Scratch was made with

	Cost   request.Money // if unknown, the list price times Markup
	Markup float64
}

// A Scratch presents simulated attempts as a View, so that they are measured
// and priced by the same definitions as recorded ones. Each has a database of
// its own, and several can be used at once.
type Scratch struct {
	store *Store
	view  *View
}

// NewScratch returns a Scratch for attempts at some models.
func NewScratch(ctx context.Context, models map[uint32]string, prices *price.List) (*Scratch, error) {
	store, err := connectWith("", map[string]string{
		"threads":      "1", // which adds fractional weights in one order, and so to the same last digit
		"memory_limit": "400MB",
		// DuckDB takes a positional join to have no rows, and would build its hash table of the attempts.
		"disabled_optimizers": "build_side_probe_side,join_order",
	})
	if err != nil {
		return nil, err
	}
	view := &View{DB: store.db, Selection: Selection{Zone: time.UTC, Prices: prices}, Sampled: true, Undated: true, InPeriod: "dated"}
	err = define(ctx, view.DB, "simulated.sql", nil)
	if err == nil {
		err = define(ctx, view.DB, "facts.sql", map[string]any{
			"Everything": "simulated_attempts", "Condition": "true", "Sampled": true, "Simulated": true,
			"InPeriod": view.InPeriod, "RowsShowRetries": false, "Offset": 0,
		})
	}
	if err == nil {
		err = view.definePrices(ctx, models, true)
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return &Scratch{store: store, view: view}, nil
}

// Close releases the Scratch.
func (s *Scratch) Close() error { return s.store.Close() }

// Fill replaces the attempts with those that produce passes to add.
func (s *Scratch) Fill(ctx context.Context, produce func(add func(*Simulated)) error) error {
	if err := define(ctx, s.view.DB, "simulated.sql", nil); err != nil {
		return err
	}
	appender, err := duck.NewAppender(s.view.DB, "simulated", writeSimulated)
	if err != nil {
		return err
	}
	batch := make([]Simulated, 0, 2048)
	flush := func() {
		if err == nil {
			err = appender.Append(batch)
		}
		s.view.rowIDs, batch = s.view.rowIDs+int64(len(batch)), batch[:0]
	}
	s.view.rowIDs = 0
	failure := produce(func(attempt *Simulated) {
		if batch = append(batch, *attempt); len(batch) == cap(batch) {
			flush()
		}
	})
	flush()
	return errors.Join(failure, err, appender.Close())
}

// Weigh says how many attempts each of those stands for, and returns their view.
func (s *Scratch) Weigh(ctx context.Context, weights []float64) (*View, error) {
	if err := s.view.Exec(ctx, "CREATE OR REPLACE TABLE weights (sample_weight DOUBLE)"); err != nil {
		return nil, err
	}
	return s.view, duck.Insert(s.view.DB, "weights", weights, func(chunk duck.Chunk, weights []float64) {
		copy(duck.Write[float64](chunk, 0).Values, weights)
	})
}

func writeSimulated(chunk duck.Chunk, rows []Simulated) {
	type row = Simulated
	writeOptional[int64](chunk, 0, rows, func(r *row) *request.Time { return &r.Start })
	writeOptional[int64](chunk, 1, rows, func(r *row) *request.Time { return &r.Duration })
	writeOptional[int64](chunk, 2, rows, func(r *row) *request.Time { return &r.FirstToken })
	duck.Fill(chunk, 3, rows, func(r *row) int64 { return int64(r.Waited) })
	writeOptional[int32](chunk, 4, rows, func(r *row) *request.Count { return &r.Input })
	writeOptional[int32](chunk, 5, rows, func(r *row) *request.Count { return &r.CacheRead })
	writeOptional[int32](chunk, 6, rows, func(r *row) *request.Count { return &r.CacheWrite })
	writeOptional[int32](chunk, 7, rows, func(r *row) *request.Count { return &r.CacheWrite1h })
	writeOptional[int32](chunk, 8, rows, func(r *row) *request.Count { return &r.Output })
	duck.Fill(chunk, 9, rows, func(r *row) bool { return r.Superseded })
	duck.Fill(chunk, 10, rows, func(r *row) uint8 { return uint8(r.Outcome) })
	duck.Fill(chunk, 11, rows, func(r *row) uint8 { return uint8(r.Tier) })
	duck.Fill(chunk, 12, rows, func(r *row) uint32 { return r.Model })
	writeOptional[int64](chunk, 13, rows, func(r *row) *request.Money { return &r.Cost })
	duck.Fill(chunk, 14, rows, func(r *row) float64 { return r.Markup })
}
