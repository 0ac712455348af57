// Package forecast projects daily spending or usage from its history.
//
// The expected value of day d is level × Season(d) × (1+Growth)^((d-last)/30),
// where last is the index of the history's last day and level is the sum of
// Weights[t] × daily[t]. The level is linear in the history so that the parts of
// a bill can be projected, and repriced, one by one and still add up.
package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/unit"
)

const (
	week  = 7
	month = 30

	// The known days that it takes to fit each part.
	levelDays  = week
	rhythmDays = 2 * week
	trendDays  = 3 * week

	// trendEvidence is the probability that a trend needs: a wandering level often looks like one.
	trendEvidence = 0.75
)

// ErrTooShort is the error for a history that cannot support a forecast.
var ErrTooShort = errors.New("too little history to forecast")

// A Model is fitted to a history. Its days are indexes into that history, and beyond it.
type Model struct {
	Weights  []float64 // of each day in the level; 0 for a missing day or an outlier
	Growth   float64   // in 30 days: 0.1 is +10%
	Rhythm   bool      // the weekdays differ; otherwise every Season is 1
	Trend    bool      // the history shows growth or decline; otherwise Growth is 0
	Backtest Backtest

	season   season
	level    float64
	days     int       // that the accounts were fitted to
	accounts []account // none if there is no usage to account for
	outliers outliers
}

// Fit fits a model to consecutive whole days, of which the missing ones are NaN.
func Fit(daily []float64) (*Model, error) {
	if t := slices.IndexFunc(daily, func(v float64) bool { return v < 0 || math.IsInf(v, 0) }); t >= 0 {
		return nil, fmt.Errorf("cannot forecast from an amount of %v on day %d", daily[t], t+1)
	}
	if days := len(known(daily)); days < levelDays {
		return nil, fmt.Errorf("%w: it takes %d whole days, and there are %d", ErrTooShort, levelDays, days)
	}
	m := fit(daily)
	m.Backtest = backtest(daily)
	return m, nil
}

func fit(daily []float64) *Model {
	m := &Model{Weights: make([]float64, len(daily))}
	m.season, m.Rhythm = fitSeason(daily)
	adjusted := m.season.remove(daily)
	if mean(adjusted) == 0 {
		for t, v := range adjusted {
			if unit.Known(v) {
				m.Weights[t] = 1 / float64(len(known(adjusted)))
			}
		}
		return m
	}

	logs := logarithms(adjusted)
	m.outliers = removeOutliers(logs)
	m.days, m.accounts = len(known(logs)), weighAccounts(logs)
	var slope, trending float64
	for _, a := range m.accounts {
		slope += a.probability * a.slope
		if a.slopeVariance > 0 {
			trending += a.probability
		}
	}
	if m.Trend = trending > trendEvidence && len(known(daily)) >= trendDays; m.Trend {
		m.Growth = math.Expm1(slope * month)
	}
	for t := range daily {
		if !unit.Known(logs[t]) {
			continue
		}
		for _, a := range m.accounts {
			m.Weights[t] += a.probability * a.weights[t]
		}
		if len(known(daily)) < rhythmDays { // favouring the last days would take a weekend for a fall
			m.Weights[t] = weekdayWeight(logs, t)
		}
		m.Weights[t] *= (1 + m.outliers.excess) / m.shape(t)
		m.level += m.Weights[t] * daily[t]
	}
	return m
}

// weekdayWeight is day t's part in a mean of the known days in which every weekday counts the same.
func weekdayWeight(values []float64, t int) float64 {
	counts := map[int]int{}
	for day, v := range values {
		if unit.Known(v) {
			counts[day%week]++
		}
	}
	return 1 / float64(len(counts)*counts[t%week])
}

// Season is the factor of the weekday on which day d falls. A week's factors average 1.
func (m *Model) Season(d int) float64 { return m.season[(d%week+week)%week] }

// Expected returns the expected sum over the days [from, until).
func (m *Model) Expected(from, until int) float64 {
	var sum float64
	for d := from; d < until; d++ {
		sum += m.level * m.shape(d)
	}
	return sum
}

// shape is day d's expected value for a level of 1.
func (m *Model) shape(d int) float64 {
	return m.Season(d) * math.Pow(1+m.Growth, float64(d-m.last())/month)
}

func (m *Model) last() int { return len(m.Weights) - 1 }

func known(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// mean leaves out unknown values, and is unknown if all are.
func mean(values []float64) float64 {
	var sum, count float64
	for _, v := range values {
		if unit.Known(v) {
			sum, count = sum+v, count+1
		}
	}
	return unit.Ratio(sum, count)
}

// around returns the n values nearest to index t.
func around(values []float64, t, n int) []float64 {
	start := max(0, min(t-n/2, len(values)-n))
	return values[start:min(start+n, len(values))]
}
