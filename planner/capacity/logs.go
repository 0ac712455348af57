package capacity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/serving"
)

// A logged request has its latencies, in milliseconds. Any may be unknown.
type logged struct {
	serving.Request
	latencies [len(latencyNames)]float64
}

func (r logged) end() request.Micros { return r.Start + request.Micros(1000*r.latencies[serving.E2E]) }

// sized is SQL for the attempts that a server worked on, and whose size is known.
const sized = "served AND input > 0 AND output > 0"

// readRequests returns some requests in order of their start, by an SQL key. join joins them to what the key needs.
func (e *evidence) readRequests(ctx context.Context, where, key, join string) (map[int64][]logged, error) {
	all := map[int64][]logged{}
	query := fmt.Sprintf(`
		SELECT (%s)::BIGINT, coalesce(start_us, 0), input, least(coalesce(cache_read, 0), input), output,
			coalesce(ttft_us / 1e3, 'NaN')::DOUBLE, coalesce(tpot_ns / 1e6, 'NaN')::DOUBLE, coalesce(e2e_us / 1e3, 'NaN')::DOUBLE
		FROM %s %s WHERE %s AND %s ORDER BY start_us, source, line, row_id`, key, store.Facts, join, sized, where)
	return all, e.view.Scan(ctx, query, func(chunk duck.Chunk) error {
		starts := duck.Read[int64](chunk, 1).Values
		input, cached, output := duck.Read[int32](chunk, 2).Values, duck.Read[int32](chunk, 3).Values, duck.Read[int32](chunk, 4).Values
		ttft, tpot, e2e := duck.Read[float64](chunk, 5).Values, duck.Read[float64](chunk, 6).Values, duck.Read[float64](chunk, 7).Values
		for i, key := range duck.Read[int64](chunk, 0).Values {
			all[key] = append(all[key], logged{
				serving.Request{Start: request.Micros(starts[i]), Prompt: input[i], Cached: cached[i], Reply: output[i]},
				[...]float64{serving.TTFT: ttft[i], serving.TPOT: tpot[i], serving.E2E: e2e[i]},
			})
		}
		return nil
	})
}

func sizesOf(requests []logged) (sizes []serving.Request) {
	for _, r := range requests {
		sizes = append(sizes, r.Request)
	}
	return sizes
}

// numbers returns the rows of a query whose columns are all numbers.
func (e *evidence) numbers(ctx context.Context, columns int, query string) ([][]float64, error) {
	t, err := e.view.Table(ctx, "", query, slices.Repeat([]table.Field{{Unit: unit.Number}}, columns)...)
	rows := make([][]float64, t.Len())
	for i := range rows {
		for _, column := range t.Columns {
			rows[i] = append(rows[i], column.Numbers[i])
		}
	}
	return rows, err
}

const (
	// timed is SQL for the logged requests that a server can be fitted to.
	timed = sized + " AND e2e_us > 0 AND start_us IS NOT NULL AND run NOT IN " + summarised
	// clock is SQL that is the same for starts that can be compared.
	clock = "CASE WHEN dated THEN 0 ELSE run END"
	// effort is SQL for roughly how much work a request is, in output tokens.
	effort = "(output + (input - least(coalesce(cache_read, 0), input)) // 10)"
)

// readStretches returns stretches of the logs of each model, from its quiet times to its busiest.
func (e *evidence) readStretches(ctx context.Context, own bool) (all []measurement, err error) {
	const mostModels, aimedAt = 20, 200 // requests in a stretch
	models, err := e.numbers(ctx, 5, fmt.Sprintf(`
		SELECT model, mode(provider), sum(n * n) / sum(n), sum(took) / sum(n), max(heaviest) FROM (
			SELECT model, mode(provider) AS provider, count(*) AS n, sum(e2e_us) AS took, max(weight) AS heaviest
			FROM %s WHERE %s GROUP BY model, %s, start_us // %d)
		GROUP BY model ORDER BY sum(n) DESC, model LIMIT %d`, store.Facts, timed, clock, request.Minute, mostModels))
	if err != nil {
		return nil, err
	}
	names, err := e.view.NamesIn(ctx, "SELECT unnest([model, provider]) FROM "+store.Facts)
	if err != nil {
		return nil, err
	}
	for _, row := range models {
		code, perMinute, took, sampled := uint32(row[0]), row[2], row[3], row[4] > 1
		model := names[code]
		if !own && looksShared(model, names[uint32(row[1])]) {
			e.shared = append(e.shared, model)
			continue
		}
		if e.notes.Add(sampled, "The logs of %s are a sample, which cannot show how full the server was.", model); sampled {
			continue
		}
		width := request.Micros(min(max(aimedAt/perMinute*float64(request.Minute), 4*took, float64(request.Second)), float64(30*request.Minute)))
		stretches, err := e.stretchesOf(ctx, code, width, min(request.Micros(4*took), 2*width))
		if err != nil {
			return nil, err
		}
		for _, m := range stretches {
			m.model = model
			all = append(all, m)
		}
	}
	return all, nil
}

// stretchesOf reads the requests within a margin of each stretch too, since they share its batches.
func (e *evidence) stretchesOf(ctx context.Context, model uint32, width, margin request.Micros) (all []measurement, err error) {
	const least, wanted = 30, 16
	ofModel := fmt.Sprintf("%s AND model = %d", timed, model)
	// Load is judged by both the work that arrived and the time in flight. The one levels off when
	// clients wait for a full server, and the other alone would pick out outages.
	windows, err := e.numbers(ctx, 4, fmt.Sprintf(`
		SELECT %s AS clock, start_us // %d AS stretch, sqrt(sum(%s) * sum(e2e_us)) AS load, bool_or(dated)::INTEGER
		FROM %s WHERE %s GROUP BY ALL HAVING count(*) >= %d ORDER BY load, clock, stretch`, clock, width, effort, store.Facts, ofModel, least))
	if err != nil || len(windows) == 0 {
		return nil, err
	}
	windows = spreadOut(windows, wanted, func(row []float64) float64 { return row[2] })
	var spans []string
	for i, w := range windows {
		spans = append(spans, fmt.Sprintf("(%d, %.0f, %d::BIGINT)", i, w[0], request.Micros(w[1])*width))
	}
	requests, err := e.readRequests(ctx, ofModel, "stretch", fmt.Sprintf(
		"JOIN (VALUES %s) spans(stretch, clock, from_us) ON clock = %s AND start_us >= from_us - %d AND start_us < from_us + %d",
		strings.Join(spans, ", "), clock, margin, width+margin))
	if err != nil {
		return nil, err
	}
	for i, w := range windows {
		from := request.Micros(w[1]) * width
		m := measurement{Observation: observeStretch(requests[int64(i)], from, from+width), source: fmt.Sprintf("stretch %d of the logs", i+1)}
		if w[3] == 1 {
			m.source = "logs from " + unit.Time.FormatIn(float64(from-from%request.Second), e.view.Zone)
		}
		if m.Usable() {
			all = append(all, m)
		}
	}
	return all, nil
}

// spreadOut picks up to n of some sorted things, as evenly over their values as it can.
func spreadOut[T any](sorted []T, n int, value func(T) float64) (picked []T) {
	least, most, next := value(sorted[0]), value(sorted[len(sorted)-1]), len(sorted)
	for i := n - 1; i >= 0 && next > 0; i-- {
		at, _ := slices.BinarySearchFunc(sorted, least+(most-least)*float64(i)/float64(n-1), func(t T, v float64) int { return cmp.Compare(value(t), v) })
		next = min(max(at, i), next-1)
		picked = append(picked, sorted[next])
	}
	slices.Reverse(picked)
	return picked
}

func observeStretch(requests []logged, from, until request.Micros) serving.Observation {
	index := func(at request.Micros) int {
		i, _ := slices.BinarySearchFunc(requests, at, func(r logged, at request.Micros) int { return cmp.Compare(r.Start, at) })
		return i
	}
	// The logs may begin within the stretch, and the server takes a request's time to fill.
	from = max(from, requests[0].Start+request.Micros(1000*mean(requests, func(r logged) float64 { return r.latencies[serving.E2E] })))
	first, last := index(from), index(until)
	o := serving.Observation{Figures: serving.Unknown(), Load: serving.Load{
		Requests: len(requests), Recorded: sizesOf(requests), Timed: true, WarmUp: first, CoolDown: len(requests) - last,
	}}
	if last-first < 2 {
		return o
	}
	o.Input, o.Output = serving.Means(o.Recorded)
	for l := range latencyNames {
		var times []float64
		for _, r := range requests[first:last] {
			if unit.Known(r.latencies[l]) {
				times = append(times, r.latencies[l])
			}
		}
		if 2*len(times) > last-first {
			o.Latencies[l] = serving.Describe(times)
		}
	}
	if last == len(requests) { // they may end within it too
		until = requests[last-1].Start + (requests[last-1].Start-from)/request.Micros(last-first)
	}
	// A burst that is shorter than its requests shows no steady load.
	if float64(until-from) < 1000*o.Latencies[serving.E2E][serving.Mean] {
		return o
	}
	_, output := serving.Means(o.Recorded[first:last])
	rate := float64(last-first) / float64(until-from) * float64(request.Second)
	o.Throughput, o.InFlight = rate*output, rate*o.Latencies[serving.E2E][serving.Mean]/1000
	// Clients that are nearly always at their peak wait for each other, and their times of arrival are no load of their own.
	if inFlight, peak := occupancy(requests, from, until); inFlight > 0.85*float64(peak) {
		o.Timed, o.Concurrency, o.InFlight = false, peak, inFlight
		o.Throughput = inFlight * output / o.Latencies[serving.E2E][serving.Mean] * 1000
	}
	return o
}

// occupancy returns the mean and the most requests in flight over some time.
func occupancy(requests []logged, from, until request.Micros) (mean float64, peak int) {
	const slack = request.Millisecond // for times that were rounded
	ends := make([]request.Micros, len(requests))
	for i, r := range requests {
		ends[i], mean = r.end(), mean+math.Max(float64(min(r.end(), until)-max(r.Start, from)), 0)/float64(until-from)
	}
	slices.Sort(ends)
	for i, r := range requests {
		if ended, _ := slices.BinarySearch(ends, r.Start+slack+1); r.Start >= from && r.Start < until {
			peak = max(peak, i+1-ended)
		}
	}
	return mean, max(peak, 1)
}
