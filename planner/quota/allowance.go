package quota

import (
	"context"
	"fmt"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// An Allowance is a subscription window of which the logs have percent-used
// readings. Those are of the whole account, whatever traffic is selected.
type Allowance struct {
	Name string  // the provider's; comes from a log, and may be empty
	Days float64 // the length of a window

	// The latest reading.
	Used     float64 // as a share
	ReadAt   float64 // an instant
	ResetsAt float64 // an instant; NaN if unknown

	windows []window // in order; their levels are shares
}

// LoadAllowances returns an allowance for each name and length of window that was
// read in the view's period, by name and then the shortest first.
func LoadAllowances(ctx context.Context, view *store.View) ([]Allowance, error) {
	var (
		name   = table.Field{Name: "allowance", Unit: unit.Text}
		length = table.Field{Name: "window_us", Unit: unit.Exact}
		at     = table.Field{Name: "time", Unit: unit.Time}
		used   = table.Field{Name: "used", Unit: unit.Share}
		resets = table.Field{Name: "resets", Unit: unit.Time}
	)
	t, err := view.Table(ctx, "readings", `
		SELECT DISTINCT allowance, window_us, time_us, used, nullif(resets_us, 0)
		FROM readings WHERE window_us > 0 AND `+view.Times()+` ORDER BY ALL`, name, length, at, used, resets)
	if err != nil {
		return nil, fmt.Errorf("load quota readings: %w", err)
	}
	var allowances []Allowance
	for rows := range t.Groups(name, length) {
		readings := make([]reading, len(rows))
		for i, row := range rows {
			readings[i] = reading{level{row.Number(at), row.Number(used)}, row.Number(resets)}
		}
		allowances = append(allowances, newAllowance(rows[0].Text(name), rows[0].Number(length), readings))
	}
	return allowances, nil
}

func newAllowance(name string, length float64, readings []reading) Allowance {
	a := Allowance{Name: name, Days: length / day}
	for _, r := range splitRuns(readings, length) {
		a.windows = append(a.windows, r.window(length))
		a.Used, a.ReadAt, a.ResetsAt = r.latest().used, r.latest().at, r.resets
	}
	return a
}

// String names the allowance, as in "the 5-hour allowance (codex)".
func (a Allowance) String() string {
	length, _ := windowNames(a.Days)
	if a.Name == "" {
		return "the " + length + " allowance"
	}
	return "the " + length + " allowance (" + a.Name + ")"
}

// Burn multiplies the readings by factor. The window that is open at the last of
// them is taken to go on at its pace so far.
func (a Allowance) Burn(factor float64) Burn {
	if len(a.windows) == 0 || !unit.Known(factor) {
		return unknownBurn(len(a.windows))
	}
	amount := 1 / factor
	b := burn(a.windows, amount)

	// The first working hour of a week says little of its nights, so no pace is
	// measured over less than a day, or a seventh of a shorter window.
	open := a.windows[len(a.windows)-1]
	now := open.latest()
	pace := now.used / max(now.at-open.opens, min(1, a.Days/week)*day)
	open.levels = []level{now, {open.closes, now.used + pace*(open.closes-now.at)}}
	if share := open.latest().used / amount; share > b.Busiest {
		b.Busiest, b.Projected = share, true
	}
	if at, ok := open.reaches(amount); ok && now.used < amount {
		b.runOut(at, at-open.opens)
	}
	return b
}
