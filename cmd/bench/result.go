package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/unit"
)

// A result is every run of a task.
type result struct {
	task
	size    int64       // of the input, in bytes
	samples [2][]sample // ours, then the rival's
}

// figures sum up the runs of one side. Each is unknown if there were none.
type figures struct {
	wall, cpu float64 // medians, in seconds
	peak      float64 // the largest, in bytes
}

func summarise(samples []sample) figures {
	var walls, cpus []float64
	var peak int64
	for _, s := range samples {
		walls, cpus, peak = append(walls, s.wall.Seconds()), append(cpus, s.cpu.Seconds()), max(peak, s.peak)
	}
	return figures{stats.Median(walls), stats.Median(cpus), unit.UnlessZero(float64(peak))}
}

// judge says of each part of the target whether it was met.
func (t target) judge(ours, rival figures) string {
	var verdicts []string
	ask := func(goal string, room float64) {
		switch {
		case !unit.Known(room):
			verdicts = append(verdicts, goal+" not measured")
		case room < 0:
			verdicts = append(verdicts, goal+" MISSED")
		default:
			verdicts = append(verdicts, goal+" met")
		}
	}
	if t.ratio > 0 {
		ask(fmt.Sprintf("%gx", t.ratio), rival.wall/ours.wall-t.ratio)
	}
	if t.time > 0 {
		ask(fmt.Sprintf("%g s", t.time.Seconds()), t.time.Seconds()-ours.wall)
	}
	if t.memory > 0 {
		ask(fmt.Sprintf("%g GB", float64(t.memory)/gigabyte), float64(t.memory)-ours.peak)
	}
	return strings.Join(verdicts, ", ")
}

// Rows are printed as they come, so their widths are fixed.
const rowLayout = "%-14s %8s  %7s %7s %6s  %7s %7s  %7s %7s  %s\n"

func printHeader(w io.Writer) {
	fmt.Fprintf(w, "%-14s %8s  %-22s  %-15s  %s\n", "", "", "   median seconds", "   CPU seconds", "   peak MB")
	fmt.Fprintf(w, rowLayout, "task", "log MB", "ours", "rival", "ratio", "ours", "rival", "ours", "rival", "target")
}

func (r result) print(w io.Writer) {
	cell := func(layout string, value float64) string {
		if !unit.Known(value) {
			return "-"
		}
		return fmt.Sprintf(layout, value)
	}
	ours, rival := summarise(r.samples[0]), summarise(r.samples[1])
	fmt.Fprintf(w, rowLayout, r.name, cell("%.0f", float64(r.size)/1e6),
		cell("%.2f", ours.wall), cell("%.2f", rival.wall), cell("%.2fx", rival.wall/ours.wall),
		cell("%.2f", ours.cpu), cell("%.2f", rival.cpu),
		cell("%.0f", ours.peak/1e6), cell("%.0f", rival.peak/1e6), r.target.judge(ours, rival))
}
