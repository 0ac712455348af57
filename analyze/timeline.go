package analyze

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// Windows cuts a period into stretches of equal length.
type Windows struct {
	Origin, Width request.Micros
	Count         int
	Start         table.Field // describes a window's start: a date, or the time into a run
}

// windows picks a round width that gives at most 200 windows, and where
// possible ten requests in each.
func (a *analyst) windows() Windows {
	const s, m, h, d = request.Second, request.Minute, request.Hour, request.Day
	span := a.Period.Until - a.Period.From
	count := request.Micros(min(200, max(12, metric.Requests.Of(a.Total)/10)))
	width := (span/count/d + 1) * d
	for _, round := range []request.Micros{s, 2 * s, 5 * s, 10 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 30 * m, h, 2 * h, 3 * h,
		6 * h, 12 * h} {
		if span/round < count {
			width = round
			break
		}
	}
	w := Windows{Origin: a.Period.From, Width: width, Start: field("elapsed_s", "Time into the run", unit.Seconds, "")}
	if a.Period.Dated {
		_, offset := unit.Instant(float64(w.Origin), a.view.Zone).Zone()
		w.Origin -= (w.Origin + request.Micros(offset)*s) % min(width, d)
		w.Start = field("time", "Time", unit.Time, "The start of the window.")
	}
	w.Count = w.index(a.Period.LastStart) + 1
	return w
}

func (w *Windows) index(t request.Micros) int { return int((t - w.Origin) / w.Width) }

func (w *Windows) start(i int) request.Micros { return w.Origin + request.Micros(i)*w.Width }

// shown returns the start of window i as the Start column holds it.
func (w *Windows) shown(i int) float64 {
	if w.Start.Unit == unit.Time {
		return float64(w.start(i))
	}
	return float64(i) * w.Seconds()
}

// Seconds is the length of a window.
func (w *Windows) Seconds() float64 { return float64(w.Width) / float64(request.Second) }

var windowIndex = table.Field{Name: "window", Unit: unit.Exact}

func (w *Windows) dimension() metric.Dimension {
	return metric.NewDimension(windowIndex, fmt.Sprintf("(start_us - %d) // %d", w.Origin, w.Width))
}

// The columns of the timeline table that come from no metric.
var (
	InFlightMean = metric.Field("concurrency_mean", "Mean", unit.Number, "Attempts in flight, averaged over the window.",
		metric.Concurrency.Missing)
	InFlightPeak = metric.Field("concurrency_peak", "Peak", unit.Count, "The most attempts in flight at once.",
		"calls have no durations, or were sampled")
	OutputRate = metric.Field("throughput_tps", "Throughput", unit.TPS,
		"Output tokens a second, each reply spread over the time that it streamed.", metric.OutputTokens.Missing)

	// RateLimited counts refusals for going over a limit.
	RateLimited = metric.New(metric.Field("rate_limited", "Rate limited", unit.Count, "Attempts that got a 429.",
		metric.Failed.Missing),
		metric.When("failed IS NOT NULL", metric.Count(metric.Is(request.RateLimited))))
)

// The metrics of the timeline table.
var (
	windowCounts    = []metric.Metric{metric.Requests, metric.FailedAttempts, RateLimited}
	windowLatencies = []metric.Metric{metric.TTFT.P50, metric.E2E.P50, metric.E2E.P90, metric.DecodeSpeed, metric.DecodeSpeedSlow}
	windowMetrics   = slices.Concat(windowCounts, windowLatencies)
	timelineFields  = append(metric.Fields(windowMetrics...), InFlightMean, InFlightPeak, OutputRate)
)

// traceTime follows traffic, latency and concurrency through the period.
func (a *analyst) traceTime(ctx context.Context) error {
	if a.Period.Clock == "" {
		a.Timeline, a.Load = table.New("timeline", timelineFields...), table.New("load", loadFields...)
		return nil
	}
	a.Windows = a.windows()
	busy, err := a.batch.Add(ctx, metric.Query{
		Name: "timeline", By: []metric.Dimension{a.Windows.dimension()}, Where: a.Period.Clock, Metrics: windowMetrics,
	})
	if err != nil {
		return err
	}
	const mostHeld = 4_000_000
	load, err := a.sweep(ctx, busy, mostHeld)
	if err != nil {
		return fmt.Errorf("compute concurrency: %w", err)
	}
	a.Load = a.summariseLoad(load)
	a.then(func() { a.Timeline = a.listWindows(busy, load) })
	return nil
}

// listWindows gives every window a row, whether or not it is among the busy ones.
func (a *analyst) listWindows(busy *table.Table, load load) *table.Table {
	// A window without traffic has no latency, and none of whatever the logs count.
	var quiet []any
	for _, count := range windowCounts {
		quiet = append(quiet, 0*count.Of(a.Total))
	}
	quiet = append(quiet, slices.Repeat([]any{unit.Unknown()}, len(windowLatencies))...)

	t := table.New("timeline", append([]table.Field{a.Windows.Start}, timelineFields...)...)
	for i, next := 0, 0; i < a.Windows.Count; i++ {
		values := quiet
		if next < busy.Len() && busy.Row(next).Number(windowIndex) == float64(i) {
			values, next = busy.Row(next).Values(metric.Fields(windowMetrics...)...), next+1
		}
		t.Append(slices.Concat([]any{a.Windows.shown(i)}, values, []any{load.mean[i], load.peak[i], load.output[i]})...)
	}
	return t
}
