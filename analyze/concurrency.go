package analyze

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A load is what was in flight, for each window.
type load struct {
	mean, peak, output []float64
	timeAt             []request.Micros // by number in flight; nil if peaks are unknown
}

// sweep lays every attempt on the clock. busy has the requests of each window that has any,
// and windows are read together until they hold mostHeld.
func (a *analyst) sweep(ctx context.Context, busy *table.Table, mostHeld float64) (load, error) {
	w := a.Windows
	// A sample shows the mean, but no scaling can recover the peak.
	clock, held := newClock(w, !a.view.Sampled), 0.0
	for row := range busy.Rows() {
		if held += metric.Requests.Of(row); held < mostHeld && row.Index < busy.Len()-1 {
			continue
		}
		until := int(row.Number(windowIndex)) + 1
		err := a.view.Stream(ctx, fmt.Sprintf(`
			SELECT start_us, CASE WHEN is_attempt THEN duration_us END, ttft_us, output_tokens, weight::DOUBLE
			FROM %s WHERE %s AND start_us >= %d AND start_us < %d`,
			store.Facts, a.Period.Clock, w.start(clock.passed), w.start(until)), clock.add)
		if err != nil {
			return load{}, err
		}
		clock.advance(until)
		held = 0
	}
	clock.advance(w.Count + 1)

	unknown := func() []float64 { return slices.Repeat([]float64{unit.Unknown()}, w.Count) }
	l := load{mean: unknown(), peak: unknown(), output: unknown()}
	for i := range w.Count {
		if clock.total.timed {
			l.mean[i] = float64(clock.total.inFlight[i]) / float64(w.Width)
		}
		if clock.total.timed && clock.counting {
			l.peak[i], l.timeAt = float64(clock.peaks[i]), clock.timeAt
		}
		if unit.Known(metric.OutputTokens.Of(a.Total)) {
			l.output[i] = float64(clock.total.milliTokens[i]) / 1000 / w.Seconds()
		}
	}
	return l, nil
}

// The columns of the load table.
var (
	peakInFlight = InFlightPeak.Labelled("Peak concurrency")
	timeAtPeak   = metric.Field("time_at_peak_share", "Busy time spent at that peak", unit.Share,
		"A large share means that something caps concurrency.", InFlightPeak.Missing)
	peakOutput = metric.Field("peak_throughput_tps", "Throughput in the busiest window", unit.TPS,
		"Compare it with the throughput sustained over the whole period.", OutputRate.Missing)
	loadFields = []table.Field{metric.Concurrency.Field, peakInFlight, timeAtPeak,
		metric.Throughput.Labelled("Sustained throughput"), peakOutput}
)

func (a *analyst) summariseLoad(l load) *table.Table {
	var busy, atPeak request.Micros
	for level, time := range l.timeAt {
		if level > 0 {
			busy += time
		}
		// A client that caps at 100 hovers a little below it, between one call and the next.
		if float64(level) >= 0.95*float64(len(l.timeAt)-1) {
			atPeak += time
		}
	}
	t := table.New("load", loadFields...)
	if recorded.Of(a.Total) < 2 {
		return t
	}
	// A window that is longer than the traffic would understate it.
	sustained := metric.Throughput.Of(a.Total)
	t.Append(metric.Concurrency.Of(a.Total), slices.Max(l.peak), unit.Ratio(float64(atPeak), float64(busy)),
		sustained, max(slices.Max(l.output), sustained))
	return t
}
