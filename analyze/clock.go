package analyze

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// A clock counts what is in flight. Attempts are added in any order, and it is
// then advanced past their windows, so that it never holds the whole log.
type clock struct {
	Windows
	counting bool // peaks are wanted

	adding sync.Mutex
	timed  bool // some attempt has a duration
	// Sums are integers, so that the order of rows does not matter.
	inFlight, milliTokens []int64
	events                [][]event // by window, and then all that come after the last

	passed int // windows
	level  int
	peaks  []float64
	timeAt []request.Micros // by level
}

// An event is twice its time into a window, plus one if it is a start. An attempt
// that starts as another ends thus sorts after it, and they do not overlap.
type event uint64

func newClock(w Windows, counting bool) *clock {
	return &clock{
		Windows: w, counting: counting, inFlight: make([]int64, w.Count), milliTokens: make([]int64, w.Count),
		events: make([][]event, w.Count+1), peaks: make([]float64, w.Count+1), timeAt: []request.Micros{0},
	}
}

// add takes rows of start, duration, first token, output and weight.
func (c *clock) add(chunk duck.Chunk) {
	start, duration := duck.Read[int64](chunk, 0).Values, duck.Read[int64](chunk, 1)
	ttft, output, weight := duck.Read[int64](chunk, 2), duck.Read[int32](chunk, 3), duck.Read[float64](chunk, 4).Values
	c.adding.Lock()
	defer c.adding.Unlock()
	for row := range chunk.Len() {
		length, _ := duration.At(row)
		wait, _ := ttft.At(row)
		tokens, _ := output.At(row)
		from, to := request.Micros(start[row]), request.Micros(start[row]+length)
		first := c.index(from)
		last := first
		if to >= c.start(first+1) {
			last = min(c.index(to), c.Count)
		}
		c.spread(c.milliTokens, first, last, min(from+request.Micros(wait), to), to, 1000*float64(tokens)*weight[row])
		if length <= 0 {
			continue
		}
		c.timed = true
		c.spread(c.inFlight, first, last, from, to, float64(length)*weight[row])
		if c.counting {
			c.events[first] = append(c.events[first], event(from-c.start(first))<<1|1)
			c.events[last] = append(c.events[last], event(to-c.start(last))<<1)
		}
	}
}

// spread shares an amount among the windows that a stretch of time touches, which lie from first to last.
func (w Windows) spread(totals []int64, first, last int, from, to request.Micros, amount float64) {
	if first == last {
		totals[first] += int64(amount + 0.5)
		return
	}
	for i := w.index(from); i <= min(last, w.Count-1); i++ {
		share := 1.0
		if to > from {
			share = float64(min(to, w.start(i+1))-max(from, w.start(i))) / float64(to-from)
		}
		totals[i] += int64(amount*share + 0.5)
	}
}

// advance goes through the windows before until, in which no more attempts will start.
func (c *clock) advance(until int) {
	var sorting sync.WaitGroup
	for _, events := range c.events[c.passed:until] {
		sorting.Go(func() { sortEvents(events) })
	}
	sorting.Wait()
	for ; c.passed < until; c.passed++ {
		var now request.Micros
		for _, e := range c.events[c.passed] {
			c.stay(request.Micros(e>>1) - now)
			if now, c.level = request.Micros(e>>1), c.level+2*int(e&1)-1; c.level == len(c.timeAt) {
				c.timeAt = append(c.timeAt, 0)
			}
		}
		c.stay(c.Width - now)
		c.events[c.passed] = nil
	}
}

// stay spends some time at the present level.
func (c *clock) stay(length request.Micros) {
	if length > 0 && c.level > 0 {
		c.timeAt[c.level] += length
		c.peaks[c.passed] = max(c.peaks[c.passed], float64(c.level))
	}
}

// sortEvents is a radix sort, which is five times as quick here as one that compares.
func sortEvents(events []event) {
	const digitBits = 11
	if len(events) < 1<<digitBits {
		slices.Sort(events)
		return
	}
	from, to := events, make([]event, len(events))
	for shift, width := 0, bits.Len64(uint64(slices.Max(events))); shift < width; shift += digitBits {
		var places [1 << digitBits]int
		for _, e := range from {
			places[e>>shift%(1<<digitBits)]++
		}
		next := 0
		for digit, count := range places {
			places[digit], next = next, next+count
		}
		for _, e := range from {
			place := &places[e>>shift%(1<<digitBits)]
			to[*place] = e
			*place++
		}
		from, to = to, from
	}
	copy(events, from)
}
