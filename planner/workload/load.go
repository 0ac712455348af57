package workload

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
)

// MostConditions is how many fit in Attempt.Parts.
const MostConditions = 32

// Options say what to load.
type Options struct {
	Period     analyze.Period
	Conditions []string // SQL, for Attempt.Parts
	By         []metric.Dimension
	Origins    bool
	Budget     int // about the most attempts to hold
	Dice       Dice
}

// A row is what is needed of an attempt only until it has its request.
type row struct {
	began, waited request.Micros // the request's start, and the attempt's after that
	key           uint64         // shared by the attempts of a request
	caller        int64
	attempt       int32 // where it was read to
	group         int32
	weight        float32
	dated         bool
}

// A Reading is a workload as it comes from the database.
type Reading struct {
	*Workload
	options   Options
	stretches stretches
	sampled   bool
	reading   sync.Mutex // guards what follows, and Attempts
	rows      []row
	groups    map[uint64]int32
	classes   map[classKey]int32
}

type classKey struct {
	model, provider uint32
	tier            request.Tier
}

// Read reads the traffic of a view.
func Read(ctx context.Context, view *store.View, options Options) (*Reading, error) {
	l := &Reading{Workload: &Workload{}, options: options, sampled: view.Sampled, groups: map[uint64]int32{}, classes: map[classKey]int32{}}
	query := metric.Query{Name: "groups", By: options.By}
	groups, ids, err := query.Groups(ctx, view)
	if err != nil {
		return nil, err
	}
	l.Groups = groups
	for i, id := range ids {
		l.groups[id] = int32(i)
	}
	stretches, err := chooseStretches(ctx, view, options)
	if err != nil {
		return nil, err
	}
	l.Clocked, l.Partial, query.Where = stretches.clocked, stretches.condition != "", stretches.condition
	const roomToImagine = 1.05
	l.rows, l.Attempts = make([]row, 0, stretches.attempts), make([]Attempt, 0, int(roomToImagine*float64(stretches.attempts)))
	if err := view.Stream(ctx, l.sql(query), l.read); err != nil {
		return nil, fmt.Errorf("load the requests: %w", err)
	}
	l.stretches = stretches
	return l, l.nameClasses(ctx, view)
}

// Arrange makes the workload, and uses the reading up.
func (l *Reading) Arrange() *Workload {
	l.sortClasses()
	l.sortAttempts()
	callers := l.makeRequests()
	if l.Clocked && !l.sampled { // a sample has gaps where there were none
		l.followCallers(callers)
	} else {
		l.Callers = make([]Caller, 1)
	}
	l.describeClasses()
	l.imagineWholes(l.options.Dice.For(0))
	l.imagineRetries(l.options.Dice.For(1))
	return l.Workload
}

func (l *Reading) sql(query metric.Query) string {
	parts := []string{"0"}
	for bit, condition := range l.options.Conditions {
		parts = append(parts, fmt.Sprintf("CASE WHEN %s THEN %d ELSE 0 END", condition, uint32(1)<<bit))
	}
	return fmt.Sprintf(`
		SELECT duration_us, CASE WHEN served THEN ttft_us ELSE first_token_us END,
			CASE WHEN e2e_us IS NULL THEN NULL WHEN output IS NULL THEN streaming_us ELSE decode_us END,
			cost_pusd, net_list_pusd, input, cache_read, cache_write, cache_write_1h, output,
			coalesce(start_us, 0), waited_us, backoff_us, CASE WHEN session != 0 THEN session::BIGINT ELSE -"user"::BIGINT END,
			superseded, dated, outcome, tier, model, provider, (%s)::UINTEGER, fingerprint, %s, weight::DOUBLE, source, line
		FROM %s`, strings.Join(parts, " + "), query.GroupSQL(), query.From(store.Priced, "true"))
}

func optional[T ~int32 | ~int64, V int32 | int64](vector duck.Vector[V], row int) request.Optional[T] {
	if value, known := vector.At(row); known {
		return request.Some(T(value))
	}
	return request.Optional[T]{}
}

func (l *Reading) read(chunk duck.Chunk) {
	long := func(column int) duck.Vector[int64] { return duck.Read[int64](chunk, column) }
	short := func(column int) duck.Vector[int32] { return duck.Read[int32](chunk, column) }
	var (
		duration, firstToken, decode, cost, list      = long(0), long(1), long(2), long(3), long(4)
		input, cacheRead, cacheWrite, write1h, output = short(5), short(6), short(7), short(8), short(9)
		start, waited, backoff, caller                = long(10).Values, long(11).Values, long(12).Values, long(13).Values

		superseded, dated = duck.Read[bool](chunk, 14).Values, duck.Read[bool](chunk, 15).Values
		outcome, tier     = duck.Read[uint8](chunk, 16).Values, duck.Read[uint8](chunk, 17).Values
		model, provider   = duck.Read[uint32](chunk, 18).Values, duck.Read[uint32](chunk, 19).Values
		parts, key        = duck.Read[uint32](chunk, 20).Values, duck.Read[duck.Wide](chunk, 21).Values
		group, weight     = duck.Read[uint64](chunk, 22).Values, duck.Read[float64](chunk, 23).Values
		source, line      = duck.Read[uint32](chunk, 24).Values, long(25).Values
	)
	l.reading.Lock()
	defer l.reading.Unlock()
	for i := range chunk.Len() {
		l.rows = append(l.rows, row{
			began: request.Micros(start[i] - waited[i]), waited: request.Micros(waited[i]), key: key[i][0] ^ key[i][1],
			caller: caller[i], attempt: int32(len(l.Attempts)), group: l.groups[group[i]], weight: float32(weight[i]),
			dated: dated[i],
		})
		l.Attempts = append(l.Attempts, Attempt{
			Duration: optional[request.Micros](duration, i), FirstToken: optional[request.Micros](firstToken, i),
			Decode: optional[request.Micros](decode, i), Backoff: request.Micros(backoff[i]),
			Cost: optional[request.Picodollars](cost, i), List: optional[request.Picodollars](list, i),
			Usage: request.Usage{
				Input: optional[int32](input, i), CacheRead: optional[int32](cacheRead, i), CacheWrite: optional[int32](cacheWrite, i),
				CacheWrite1h: optional[int32](write1h, i), Output: optional[int32](output, i),
			},
			Then: None, Whole: None, Parts: parts[i], Class: l.class(classKey{model[i], provider[i], request.Tier(tier[i])}),
			Outcome: request.Outcome(outcome[i]), Superseded: superseded[i],
		})
		if l.options.Origins {
			l.Origins = append(l.Origins, request.Origin{Source: source[i], Line: line[i]})
		}
	}
}

func (l *Reading) class(key classKey) int32 {
	index, seen := l.classes[key]
	if !seen {
		index = int32(len(l.classes))
		l.classes[key] = index
	}
	return index
}

func (l *Reading) nameClasses(ctx context.Context, view *store.View) error {
	var codes []uint32
	for key := range l.classes {
		codes = append(codes, key.model, key.provider)
	}
	names, err := view.Names(ctx, codes)
	l.Classes = make([]Class, len(l.classes))
	for key, index := range l.classes {
		l.Classes[index] = Class{Model: names[key.model], Provider: names[key.provider], Tier: key.tier}
	}
	return err
}

// makeRequests chains the attempts of each request, and returns each request's caller.
func (l *Reading) makeRequests() (callers []int64) {
	l.Requests, callers = make([]Request, 0, len(l.rows)), make([]int64, 0, len(l.rows))
	for i, r := range l.rows {
		if i > 0 && r.key == l.rows[i-1].key && r.began == l.rows[i-1].began && l.Attempts[i-1].Superseded {
			earlier := &l.Attempts[i-1]
			earlier.Then, earlier.Backoff = int32(i), max(r.waited-l.rows[i-1].waited-earlier.Duration.OrZero(), 0)
			l.Requests[len(l.Requests)-1].Group = r.group
			continue
		}
		l.Requests, callers = append(l.Requests, Request{
			Start: r.began, Waited: r.waited, Weight: r.weight, Stands: l.stretches.stands(r.began),
			First: int32(i), Previous: None, Next: None, Group: r.group, Dated: r.dated,
		}), append(callers, r.caller)
	}
	l.rows = nil
	return callers
}
