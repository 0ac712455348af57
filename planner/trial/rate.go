package trial

import (
	"math"

	"github.com/hindcast/hindcast/internal/request"
)

// A Rate is an amount in the busiest short window, and the mean of such windows
// in the busiest quarter of an hour.
type Rate struct{ Peak, Sustained float64 }

// Range estimates the ends of what a weighted peak may really be. Weights make
// bursts grow in proportion to the load. If the requests are independent instead,
// the excess over the sustained rate grows only as the load's square root.
// That is no bound: the sustained rate may itself be one caller's burst.
func (r Rate) Range(load float64) (low, high float64) {
	independent := r.Sustained + max(r.Peak-r.Sustained, 0)/math.Sqrt(load)
	return min(r.Peak, independent), max(r.Peak, independent)
}

// A rateMeter is given amounts in order of time.
type rateMeter struct {
	short, long windowMeter
	first, last request.Micros
}

func newRateMeter(window request.Micros) rateMeter {
	return rateMeter{short: windowMeter{width: window}, long: windowMeter{width: 15 * request.Minute}, first: -1}
}

func (m *rateMeter) add(at request.Micros, amount float64) {
	if m.last = at; m.first < 0 {
		m.first = at
	}
	m.short.add(at, amount)
	m.long.add(at-m.first, amount) // so that a short log lies in one
}

func (m *rateMeter) rate() Rate {
	windows := float64(max(min(m.long.width, m.last-m.first), m.short.width)) / float64(m.short.width)
	return Rate{m.short.most, min(m.long.most/windows, m.short.most)}
}

type windowMeter struct {
	width, end request.Micros
	sum, most  float64
}

func (m *windowMeter) add(at request.Micros, amount float64) {
	if at >= m.end {
		m.end, m.sum = (at/m.width+1)*m.width, 0
	}
	if m.sum += amount; m.sum > m.most {
		m.most = m.sum
	}
}
