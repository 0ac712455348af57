package quota

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// step divides the offset of every time zone, so no step straddles a midnight.
const step = request.Minute

// History is the logs' use of every measure over time.
type History struct {
	zone  *time.Location
	days  float64                // that the logs stand for; may be unknown
	steps []float64              // the start of each step that has traffic, in order
	use   [Dollars + 1][]float64 // in each step; unknown in all of them or in none
}

// LoadHistory reads the history of the attempts that have dates, less strays.
func LoadHistory(ctx context.Context, view *store.View) (*History, error) {
	period, err := analyze.FindPeriod(ctx, view)
	if err != nil {
		return nil, err
	}
	start := table.Field{Name: "step", Unit: unit.Time}
	t, err := metric.Query{
		Name: "quota_history", Where: "in_period",
		By:      []metric.Dimension{metric.NewDimension(start, fmt.Sprintf("time_us - time_us %% %d", step))},
		Metrics: []metric.Metric{metric.Requests, metric.InputTokens, metric.OutputTokens, metric.Cost},
	}.Run(ctx, view)
	if err != nil {
		return nil, err
	}
	use := func(m metric.Metric) []float64 { return knownPart(t.Column(m.Field).Numbers) }
	h := &History{zone: view.Zone, days: period.Days, steps: t.Column(start).Numbers}
	h.use = [...][]float64{
		OutputTokens: use(metric.OutputTokens), AllTokens: use(metric.InputTokens),
		Requests: use(metric.Requests), Dollars: use(metric.Cost),
	}
	for i, output := range h.use[OutputTokens] {
		h.use[AllTokens][i] += output
	}
	return h, nil
}

// knownPart lets unknown values add nothing, as the catalogue's totals do. If
// nothing is left, then all are unknown.
func knownPart(values []float64) []float64 {
	known := make([]float64, len(values))
	complete := true
	for i, v := range values {
		if unit.Known(v) {
			known[i] = v
		} else {
			complete = false
		}
	}
	if !complete && slices.Max(known) == 0 {
		return slices.Repeat([]float64{unit.Unknown()}, len(values))
	}
	return known
}

// Burn lays the logs' own rhythm, multiplied by factor, over the quota's windows.
//
// If those are a day or longer and the logs cover none of them whole, traffic is
// taken to go on at the logs' daily mean.
func (h *History) Burn(q Quota, factor float64) Burn {
	windows := h.windows(q.Measure, q.Days)
	if len(windows) == 0 || !unit.Known(windows[0].latest().used*factor) {
		return unknownBurn(len(windows))
	}
	amount := q.Amount / factor // more traffic is as less quota
	b := burn(windows, amount)
	if q.Days >= 1 && !slices.ContainsFunc(windows, h.covers) {
		h.project(&b, windows, amount, q.Days)
	}
	return b
}

// windows sorts the use of a measure into windows of some days.
func (h *History) windows(m Measure, days float64) []window {
	var (
		windows []window
		used    float64
	)
	for i, at := range h.steps {
		if i == 0 || at >= windows[len(windows)-1].closes {
			windows, used = append(windows, h.windowAt(at, days)), 0
		}
		w := &windows[len(windows)-1]
		w.levels = append(w.levels, level{at, used}, level{at + float64(step), used + h.use[m][i]})
		used = w.latest().used
	}
	return windows
}

// project carries the windows on beyond the logs, at their mean pace.
func (h *History) project(b *Burn, windows []window, amount, days float64) {
	var total float64
	for _, w := range windows {
		total += w.latest().used
	}
	lasts := amount / total * h.days // in days
	b.Busiest, b.Projected = max(b.Busiest, days/lasts), unit.Known(h.days)
	if !b.Projected || lasts > days {
		return
	}
	w := windows[len(windows)-1]
	at := h.steps[0] + h.days*day + max(0, 1-w.latest().used/amount)*lasts*day
	for at > w.closes { // it renews first; and February may be too short to use it up
		w = h.windowAt(w.closes, days)
		at = w.opens + lasts*day
	}
	b.runOut(at, lasts*day)
}
