package analyze

import (
	"context"
	"slices"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The columns of the sustained table. A window's speed is its median decode speed.
var (
	windowCount    = field("windows", "Windows", unit.Count, "Those with enough streams to have a steady median.")
	peakSpeed      = field("peak_tps", "Peak", unit.TPS, "The speed of the best window.")
	sustainedSpeed = field("sustained_tps", "Sustained", unit.TPS, "The speed of the middle window.")
	slowestSpeed   = field("slowest_tps", "Slowest", unit.TPS, "The speed of the worst window.")
	speedDrift     = field("drift", "Last quarter against first", unit.Change,
		"A fall points to heat, memory or a growing backlog.")
)

// A slump is a run of windows in which a model decoded far below its usual speed.
type slump struct {
	model          string
	first, last    int // windows
	slowest, usual float64
}

// slumpShare is the part of its usual speed under which a model has slumped.
const slumpShare = 2.0 / 3

// compareWindows sets each model's best stretch against what it keeps up. Models
// are kept apart, or a change in their mix would pass for a change in speed.
func (a *analyst) compareWindows(ctx context.Context) error {
	by, byModel := metric.With(a.By, metric.Model), []metric.Dimension{metric.Model}
	windows, err := a.askSpeeds(ctx, by)
	// The diagnosis is of all the traffic, however the tables are grouped.
	modelWindows := windows
	if len(by) > 1 && err == nil {
		modelWindows, err = a.askSpeeds(ctx, byModel)
	}
	a.then(func() {
		a.Sustained = listSustained(tracks(windows, by), metric.DimensionFields(by))
		for _, track := range tracks(modelWindows, byModel) {
			if found := deepestSlump(track); found.depth() > a.slump.depth() {
				a.slump = found
			}
		}
	})
	return err
}

func listSustained(tracks [][]table.Row, keys []table.Field) *table.Table {
	t := table.New("sustained", slices.Concat(keys, []table.Field{windowCount, peakSpeed, sustainedSpeed, slowestSpeed, speedDrift})...)
	for _, track := range tracks {
		speeds, quarter := speedsOf(track), len(track)/4
		t.Append(append(track[0].Values(keys...), len(speeds), slices.Max(speeds), stats.Median(speeds), slices.Min(speeds),
			stats.Median(speeds[len(speeds)-quarter:])/stats.Median(speeds[:quarter])-1)...)
	}
	return t
}

// A track has several windows, each with enough streams for a steady median.
const leastWindows, leastSteady = 4, 10

func (a *analyst) askSpeeds(ctx context.Context, by []metric.Dimension) (*table.Table, error) {
	return a.ask(ctx, a.Period.Clock != "" && metric.TPOT.Samples.Of(a.Total) >= leastWindows*leastSteady, metric.Query{
		Name: "sustained speed", By: metric.With(by, a.Windows.dimension()), Where: "decode_us IS NOT NULL AND " + a.Period.Clock,
		Metrics: []metric.Metric{streams, metric.DecodeSpeed}, Least: leastWindows * leastSteady,
	})
}

var streams = metric.New(table.Field{Name: "streams", Unit: unit.Count}, "count(*)")

// tracks returns the steady windows of each group that has enough of them.
func tracks(windows *table.Table, by []metric.Dimension) [][]table.Row {
	steady := windows.Where(func(row table.Row) bool { return streams.Of(row) >= leastSteady })
	all := slices.Collect(steady.Groups(metric.DimensionFields(by)...))
	return slices.DeleteFunc(all, func(track []table.Row) bool { return len(track) < leastWindows })
}

func speedsOf(windows []table.Row) []float64 {
	speeds := make([]float64, len(windows))
	for i, row := range windows {
		speeds[i] = metric.DecodeSpeed.Of(row)
	}
	return speeds
}

// deepestSlump returns the slowest run of slow windows, or the zero slump.
func deepestSlump(windows []table.Row) slump {
	// Among many windows, the median of a handful of streams is sometimes low by chance.
	const leastStreams = 30
	speeds := speedsOf(windows)
	usual := stats.Median(speeds)
	slow := func(i int) bool { return i < len(speeds) && speeds[i] < slumpShare*usual }
	index := func(i int) int { return int(windows[i].Number(windowIndex)) }
	var deepest slump
	for last := 0; last < len(windows); last++ {
		if !slow(last) {
			continue
		}
		first := last
		for slow(last+1) && index(last+1) == index(last)+1 {
			last++
		}
		found := slump{modelOf(windows[first]), index(first), index(last), slices.Min(speeds[first : last+1]), usual}
		if sum(windows[first:last+1], streams) >= leastStreams && found.depth() > deepest.depth() {
			deepest = found
		}
	}
	return deepest
}

// depth is how many times slower than usual the model was, or 0 for no slump.
func (s slump) depth() float64 {
	if s.slowest == 0 {
		return 0
	}
	return s.usual / s.slowest
}
