package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/request"
)

// Strays are the few selected records that are dated far from the rest, as by a wrong clock.
// They count in totals, but one of them must not stretch a day's log over decades.
type Strays struct {
	Early, Late int64 // how many lie before the rest, and after

	// The first in the files.
	Path  string
	Line  int64
	Start request.Micros
}

// The most records at one end of the logs that can be strays, as a share of all.
const (
	fewIfNear = 0.01
	fewIfFar  = 0.1
)

// strands reports whether a gap cuts some records, which are a share of all, off from the rest.
// A weekend, a holiday, a monthly job and the usual pauses of a sparse log do not.
func strands(gap request.Micros, records int64, share float64, rest Extent) bool {
	const day, handful = request.Day, 5
	switch {
	case gap <= 3*rest.LongestQuiet:
		return false
	case share <= fewIfNear:
		return gap >= min(max(rest.LastStart-rest.From, 2*day), 7*day)
	case records <= handful:
		return gap >= 60*day
	}
	return gap >= 365*day // so many are more likely an earlier export than a wrong clock, unless they are years off
}

// withoutStrays returns the extent of some days, less the strays at each end that may have any.
// It grows outwards from the bulk of the records, so that the gaps between strays do not pass for usual.
func withoutStrays(days []Extent, early, late bool) Extent {
	all := joined(days)
	if all.Records == 0 {
		return all
	}
	share := func(records int64) float64 { return float64(records) / float64(all.Records) }
	var before, after int64
	// A benchmark's runs are dated whenever they were made.
	from, until := 0, len(days)
	for ; early && !days[from].inRun && share(before+days[from].Records) <= fewIfFar; from++ {
		before += days[from].Records
	}
	for ; late && !days[until-1].inRun && share(after+days[until-1].Records) <= fewIfFar; until-- {
		after += days[until-1].Records
	}
	for rest := joined(days[from:until]); ; {
		switch {
		case from > 0 && !strands(rest.From-days[from-1].LastStart, before, share(before), rest):
			from--
			rest, before = days[from].then(rest), before-days[from].Records
		case until < len(days) && !strands(days[until].From-rest.LastStart, after, share(after), rest):
			rest, after = rest.then(days[until]), after-days[until].Records
			until++
		default:
			return rest
		}
	}
}

// findStrays sets the view's Extent, Strays and InPeriod. selected is the selection as SQL.
// They are judged against the Backdrop, since a rare caller's few requests are no strays.
func (v *View) findStrays(ctx context.Context, selected string) error {
	backdrop, err := v.Backdrop(ctx)
	if err != nil {
		return err
	}
	days, err := v.measureDays(ctx, backdrop, "true")
	if err != nil {
		return err
	}
	v.Extent, v.InPeriod = joined(days), "dated"
	// Where the user has said when the period starts or ends, all up to there is wanted.
	named := slices.ContainsFunc(v.Filters, func(f Filter) bool { return len(f.Periods) > 0 && !f.Exclude })
	rest := withoutStrays(days, !named && v.Since.IsZero(), !named && v.Until.IsZero())
	if rest.Records == v.Extent.Records {
		return nil
	}
	// No record lies within two days of the rest, so this margin takes in only the waits of their retries.
	early := fmt.Sprintf("start_us - waited_us < %d", rest.From-request.Day)
	late := fmt.Sprintf("start_us > %d", rest.LastStart)
	stray := fmt.Sprintf("(%s OR %s)", early, late)
	found, err := v.Integers(ctx, fmt.Sprintf(`
		SELECT source::BIGINT, line, start_us, count(*) FILTER (%s) OVER (), count(*) FILTER (%s) OVER ()
		FROM %s WHERE %s AND %s ORDER BY source, line LIMIT 1`, early, late, backdrop, stray, selected))
	if err != nil {
		return err
	}
	if len(found) > 0 {
		all, err := v.Integers(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", backdrop, selected))
		if err != nil || float64(found[3]+found[4]) > 2*fewIfFar*float64(all[0]) { // among those asked for, they are not few
			return err
		}
		v.Strays = Strays{Line: found[1], Start: request.Micros(found[2]), Early: found[3], Late: found[4]}
		if i := slices.IndexFunc(v.Sources, func(s Source) bool { return int64(s.ID) == found[0] }); i >= 0 {
			v.Strays.Path = v.Sources[i].Path
		}
	}
	v.Extent, v.InPeriod = rest, "(dated AND NOT "+stray+")"
	return nil
}
