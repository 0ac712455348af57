package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/request"
)

// An Extent is when some attempts ran.
type Extent struct {
	From, LastStart request.Micros // the first start, and the last
	Until           request.Micros // the last end
	LongestQuiet    request.Micros // between two starts; 0 if they are all in one minute
	Records         int64
	Requests        int64

	inRun bool // some are a benchmark's
}

// Measure returns the extent of a relation's attempts that meet a condition, which must put them on one clock.
func (v *View) Measure(ctx context.Context, relation, condition string) (Extent, error) {
	days, err := v.measureDays(ctx, relation, condition)
	return joined(days), err
}

// measureDays returns the extent of each day that has attempts, in order.
func (v *View) measureDays(ctx context.Context, relation, condition string) (days []Extent, err error) {
	values, err := v.Integers(ctx, fmt.Sprintf(`
		SELECT min(first_us), max(last_us), max(end_us), max(quiet_us), sum(records)::BIGINT, sum(requests)::BIGINT, max(run)::BIGINT FROM (
			SELECT *, first_us // %d AS day, first_us - lag(last_us) OVER (PARTITION BY day ORDER BY first_us) AS quiet_us FROM (
				SELECT min(start_us) AS first_us, max(start_us) AS last_us, max(start_us + coalesce(duration_us, 0)) AS end_us,
					count(*) AS records, sum(NOT superseded AND outcome != %d) AS requests, max(run) AS run
				FROM %s WHERE %s GROUP BY start_us // %d))
		GROUP BY day ORDER BY day`, request.Day, request.UsageOnly, relation, condition, request.Minute))
	for row := range slices.Chunk(values, 7) {
		days = append(days, Extent{
			From: request.Micros(row[0]), LastStart: request.Micros(row[1]), Until: request.Micros(row[2]),
			LongestQuiet: request.Micros(row[3]), Records: row[4], Requests: row[5], inRun: row[6] != 0,
		})
	}
	return days, err
}

// then returns the extent of e and a later one together.
func (e Extent) then(later Extent) Extent {
	if e.Records == 0 {
		return later
	}
	return Extent{
		From: e.From, LastStart: later.LastStart, Until: max(e.Until, later.Until),
		LongestQuiet: max(e.LongestQuiet, later.From-e.LastStart, later.LongestQuiet),
		Records:      e.Records + later.Records, Requests: e.Requests + later.Requests, inRun: e.inRun || later.inRun,
	}
}

func joined(days []Extent) (whole Extent) {
	for _, day := range days {
		whole = whole.then(day)
	}
	return whole
}
