package forecast

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/unit"
)

func history(days int, at func(t int) float64) []float64 {
	daily := make([]float64, days)
	for t := range daily {
		daily[t] = at(t)
	}
	return daily
}

func when(condition bool, then, otherwise float64) float64 {
	if condition {
		return then
	}
	return otherwise
}

func mustFit(t *testing.T, daily []float64) *Model {
	t.Helper()
	m, err := Fit(daily)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKnownFutures(t *testing.T) {
	weekdays := func(t int) float64 { return when(t%7 < 5, 100, 0) }
	for _, test := range []struct {
		name          string
		days          int
		at            func(t int) float64 // which also gives the future
		rhythm, trend bool
	}{
		{"a week", 7, func(int) float64 { return 100 }, false, false},
		{"all zeros", 30, func(int) float64 { return 0 }, false, false},
		{"zero weekends", 14, weekdays, true, false},
		{"one day a week", 63, func(t int) float64 { return when(t%7 == 2, 100, 0) }, true, false},
		{"growth", 28, func(t int) float64 { return math.Pow(1.2, float64(t)/30) }, false, true},
		{"decline on weekdays", 60, func(t int) float64 { return weekdays(t) * math.Pow(0.9, float64(t)/30) }, true, true},
		{"a spike", 30, func(t int) float64 { return when(t == 20, 5000, 100) }, false, false},
		{"a spike on the last day", 30, func(t int) float64 { return when(t == 29, 5000, 100) }, false, false},
		{"a spike among weekdays", 28, func(t int) float64 { return when(t == 22, 5000, weekdays(t)) }, true, false},
		{"an outage", 30, func(t int) float64 { return when(t == 28, 0, 100) }, false, false},
		{"a step up", 60, func(t int) float64 { return when(t < 50, 100, 300) }, false, false},
		{"a step down", 60, func(t int) float64 { return when(t < 30, 300, 100) }, false, false},
		{"missing days", 35, func(t int) float64 { return when(t < 35 && t%3 == 1, unit.Unknown(), weekdays(t)) }, true, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := mustFit(t, history(test.days, test.at))
			if m.Rhythm != test.rhythm || m.Trend != test.trend {
				t.Errorf("rhythm and trend are %v and %v, want %v and %v", m.Rhythm, m.Trend, test.rhythm, test.trend)
			}
			for d := test.days; d < test.days+month; d++ {
				if got, want := m.Expected(d, d+1), test.at(d); !(math.Abs(got-want) <= 0.03*want) {
					t.Fatalf("day %d is expected at %v, want %v", d, got, want)
				}
			}
		})
	}
}

func TestAShortHistoryCountsEachWeekdayOnce(t *testing.T) {
	for days := levelDays; days < rhythmDays; days++ {
		m := mustFit(t, history(days, func(t int) float64 { return when(t%7 < 5, 100, 40) }))
		if got := m.Expected(days, days+week); math.Abs(got-580) > 1e-6 {
			t.Errorf("after %d days, a week is expected at %v, want 5×100 + 2×40", days, got)
		}
	}
}

func TestAnyHistoryKeepsTheContract(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		zeros, missing, spread, stop := r.Float64()*float64(r.IntN(2)), r.Float64()*float64(r.IntN(2)), 2*r.Float64(), r.IntN(200)
		daily := history(7+r.IntN(50), func(t int) float64 {
			return when(r.Float64() < missing, unit.Unknown(), when(r.Float64() < zeros || t > stop, 0, math.Exp(spread*r.NormFloat64())))
		})
		if len(known(daily)) < levelDays {
			continue
		}
		m, last, level := mustFit(t, daily), len(daily)-1, 0.0
		for day, weight := range m.Weights {
			if unit.Known(daily[day]) {
				level += weight * daily[day]
			} else if weight != 0 {
				t.Fatalf("%v: missing day %d weighs %v", daily, day, weight)
			}
		}
		d := last + 1 + r.IntN(125)
		want := level * m.Season(d) * math.Pow(1+m.Growth, float64(d-last)/30)
		if got := m.Expected(d, d+1); !(got >= 0 && math.Abs(got-want) <= 1e-9*want) {
			t.Fatalf("%v: day %d is expected at %v, want %v", daily, d, got, want)
		}
		if low, high := m.Range(last+1, d+1); !(0 < low && low <= 1 && 1 <= high && unit.Known(high)) {
			t.Fatalf("%v: the range is %v to %v", daily, low, high)
		}
	}
}

func TestRefusals(t *testing.T) {
	six := []float64{1, 2, 3, unit.Unknown(), 4, 5, 6}
	if _, err := Fit(six); !errors.Is(err, ErrTooShort) || err.Error() != "too little history to forecast: it takes 7 whole days, and there are 6" {
		t.Errorf("six days give the error %v", err)
	}
	for _, v := range []float64{-1, math.Inf(1)} {
		if _, err := Fit(append(slices.Clone(six), v)); err == nil || errors.Is(err, ErrTooShort) {
			t.Errorf("an amount of %v gives the error %v", v, err)
		}
	}
}

func TestBacktest(t *testing.T) {
	if b := mustFit(t, history(20, func(int) float64 { return 1 })).Backtest; b.Trials != 0 || unit.Known(b.Error) || unit.Known(b.RunRateError) {
		t.Errorf("20 days give the backtest %+v, want none", b)
	}
	// On steady growth, the mean of 30 days falls short of the next 30 by one month's growth.
	b := mustFit(t, history(90, func(t int) float64 { return math.Pow(1.25, float64(t)/30) })).Backtest
	if b.Days != 30 || b.Trials != 8 || b.Error > 0.001 || math.Abs(b.RunRateError-0.2) > 1e-9 {
		t.Errorf("the backtest is %+v, want 8 trials of 30 days with errors of 0 and 0.2", b)
	}
}
