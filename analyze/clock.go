package analyze

import (
	"math/bits"
	"runtime"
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

	adding  sync.Mutex
	total   *tally      // whose events are in pending instead
	pending [][][]event // by window and chunk
	spare   sync.Pool   // of empty tallies

	passed int // windows
	level  int
	peaks  []int
	timeAt []request.Micros // by level
}

// A tally is some attempts by window. Its sums are integers, so that the order of rows does not matter.
type tally struct {
	timed                 bool // some attempt has a duration
	inFlight, milliTokens []int64
	events                [][]event // the last has all that come after the windows
}

func (w *Windows) newTally() *tally {
	return &tally{inFlight: make([]int64, w.Count), milliTokens: make([]int64, w.Count), events: make([][]event, w.Count+1)}
}

// An event is twice its time into a window, plus one if it is a start. An attempt
// that starts as another ends thus sorts after it, and they do not overlap.
type event uint64

func newClock(w Windows, counting bool) *clock {
	return &clock{
		Windows: w, counting: counting, total: w.newTally(), pending: make([][][]event, w.Count+1),
		spare: sync.Pool{New: func() any { return w.newTally() }},
		peaks: make([]int, w.Count+1), timeAt: []request.Micros{0},
	}
}

// add takes rows of start, duration, first token, output and weight. Several threads may call it at once.
func (c *clock) add(chunk duck.Chunk) {
	t := c.spare.Get().(*tally)
	defer c.spare.Put(t)
	c.count(t, chunk)

	c.adding.Lock()
	defer c.adding.Unlock()
	c.total.timed = c.total.timed || t.timed
	for i := range c.Count {
		c.total.inFlight[i] += t.inFlight[i]
		c.total.milliTokens[i] += t.milliTokens[i]
	}
	clear(t.inFlight)
	clear(t.milliTokens)
	for i, events := range t.events {
		if len(events) > 0 {
			c.pending[i], t.events[i] = append(c.pending[i], slices.Clone(events)), events[:0]
		}
	}
}

func (c *clock) count(t *tally, chunk duck.Chunk) {
	start, duration := duck.Read[int64](chunk, 0).Values, duck.Read[int64](chunk, 1)
	ttft, output, weight := duck.Read[int64](chunk, 2), duck.Read[int32](chunk, 3), duck.Read[float64](chunk, 4).Values
	first := 0
	for row := range chunk.Len() {
		length, _ := duration.At(row)
		wait, _ := ttft.At(row)
		tokens, _ := output.At(row)
		from, to := request.Micros(start[row]), request.Micros(start[row]+length)
		// Most attempts lie wholly in the window of the one before, and need no division.
		if from < c.start(first) || from >= c.start(first+1) {
			first = c.index(from)
		}
		last := first
		if to >= c.start(first+1) {
			last = min(c.index(to), c.Count)
		}
		c.spread(t.milliTokens, first, last, min(from+request.Micros(wait), to), to, 1000*float64(tokens)*weight[row])
		if length <= 0 {
			continue
		}
		t.timed = true
		c.spread(t.inFlight, first, last, from, to, float64(length)*weight[row])
		if c.counting {
			t.events[first] = append(t.events[first], event(from-c.start(first))<<1|1)
			t.events[last] = append(t.events[last], event(to-c.start(last))<<1)
		}
	}
}

// spread shares an amount among the windows that a stretch of time touches, which lie from first to last.
func (c *clock) spread(totals []int64, first, last int, from, to request.Micros, amount float64) {
	if first == last {
		totals[first] += int64(amount + 0.5)
		return
	}
	for i := c.index(from); i <= min(last, c.Count-1); i++ {
		share := 1.0
		if to > from {
			share = float64(min(to, c.start(i+1))-max(from, c.start(i))) / float64(to-from)
		}
		totals[i] += int64(amount*share + 0.5)
	}
}

// advance goes through the windows before until, in which no more attempts will start.
func (c *clock) advance(until int) {
	// Windows are sorted a few ahead of the one that is being gone through.
	sorted := make(chan chan []event, runtime.GOMAXPROCS(0))
	go func(pending [][][]event) {
		defer close(sorted)
		for i, chunks := range pending {
			done := make(chan []event, 1)
			sorted <- done
			pending[i] = nil
			go func() { done <- sortEvents(slices.Concat(chunks...)) }()
		}
	}(c.pending[c.passed:until])
	for events := range sorted {
		var now request.Micros
		for _, e := range <-events {
			c.stay(request.Micros(e>>1) - now)
			if now, c.level = request.Micros(e>>1), c.level+2*int(e&1)-1; c.level == len(c.timeAt) {
				c.timeAt = append(c.timeAt, 0)
			}
		}
		c.stay(c.Width - now)
		c.passed++
	}
}

// stay spends some time at the present level.
func (c *clock) stay(length request.Micros) {
	if length > 0 && c.level > 0 {
		c.timeAt[c.level] += length
		c.peaks[c.passed] = max(c.peaks[c.passed], c.level)
	}
}

// sortEvents is a radix sort, which is five times as quick here as one that compares.
func sortEvents(events []event) []event {
	const digitBits = 11
	if len(events) < 1<<digitBits {
		slices.Sort(events)
		return events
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
	return from
}
