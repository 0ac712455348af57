package analyze

import (
	"context"
	"math"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Period is when the selected traffic ran.
type Period struct {
	Empty bool // there is no traffic

	// Clock is SQL that holds for the attempts whose starts can be compared: those
	// with dates, less strays, or else those of a lone benchmark run. It is "" if there are none.
	Clock     string
	Dated     bool           // From and Until count from the Unix epoch
	From      request.Micros // the first start
	LastStart request.Micros
	Until     request.Micros // the last end

	// Days is what totals are divided by to give daily figures. It is unknown
	// unless there are several requests, all with dates.
	Days float64
}

// FindPeriod measures the time that a view covers. Its strays lie outside.
func FindPeriod(ctx context.Context, view *store.View) (Period, error) {
	if !view.Undated && len(view.Filters) == 0 && view.Extent.Records > 0 { // the view has measured it already
		return Period{Clock: view.InPeriod, Dated: true, Days: daysCovered(view.Extent)}.over(view.Extent), nil
	}
	counts, err := view.Integers(ctx, `
		SELECT count(*), count(*) FILTER (dated), count(start_us), (min(run) = max(run))::BIGINT
		FROM `+store.Facts)
	if err != nil {
		return Period{}, err
	}
	all, dated, started, oneRun := counts[0], counts[1], counts[2], counts[3] == 1
	p := Period{Empty: all == 0, Dated: dated > 0, Days: unit.Unknown()}
	switch {
	case p.Dated:
		p.Clock = view.InPeriod
	case started > 0 && oneRun:
		p.Clock = "start_us IS NOT NULL"
	default:
		return p, nil
	}
	if dated == all {
		p.Days = daysCovered(view.Extent)
	}
	e, err := view.Measure(ctx, store.Facts, p.Clock)
	return p.over(e), err
}

func (p Period) over(e store.Extent) Period {
	p.From, p.LastStart, p.Until = e.From, e.LastStart, e.Until
	return p
}

// daysCovered returns how many days a log stands for. One of Monday morning to
// Friday evening covers five days, not four and a third: it lacks only a stretch
// that would have been as quiet as those within it.
func daysCovered(e store.Extent) float64 {
	const slack = 1.25 // no two nights are quite alike
	if e.Requests < 2 || e.LastStart == e.From {
		return unit.Unknown()
	}
	days := float64(e.LastStart-e.From) / float64(request.Day)
	if whole := math.Floor(days) + 1; (whole-days)*float64(request.Day) <= slack*float64(max(e.LongestQuiet, request.Minute)) {
		return whole
	}
	// n arrivals have n-1 gaps between them, and one more belongs to the last.
	return days * float64(e.Requests) / float64(e.Requests-1)
}
