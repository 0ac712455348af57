package store_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/ingest/assemble"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
)

func TestEveryFieldComesBack(t *testing.T) {
	micros := request.Some[request.Micros]
	full := record{
		Attempt: request.Attempt{
			Labels: request.LabelNames,
			Timing: request.Timing{
				Start: micros(1 << 50), Dated: true, Rough: true, Duration: micros(2), FirstToken: micros(3), LongestGap: micros(4),
				RunLength: micros(5), Gateway: micros(6), Queue: micros(7), Prefill: micros(8), Decode: micros(0),
			},
			Usage: request.Usage{
				Input: count(10), CacheRead: count(11), CacheWrite: count(12), CacheWrite1h: count(13),
				Output: count(14), Reasoning: count(0),
			},
			Position: request.Position{Number: count(16), Waited: 17, Backoff: 18, Superseded: true, Inferred: true},
			Outcome:  request.TimedOut, HTTPStatus: count(408), Stream: request.NotStreamed, Tier: request.Priority,
			Cost: request.Some[request.Picodollars](1 << 60), Weight: 2.5,
		},
		Origin: request.Origin{Source: 1, Line: 1 << 40},
		Key:    [2]uint64{19, 1 << 63}, Anonymous: true,
		Role: request.ServerSpan, Trace: 1<<64 - 1, Span: 21, Parent: 22, Response: 23,
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[record]()) {
		if reflect.ValueOf(full).FieldByIndex(field.Index).IsZero() {
			t.Errorf("the test leaves out %s", field.Name)
		}
	}
	want := []record{full, {Origin: request.Origin{Source: 1}, Trace: full.Trace}}
	var got []record
	_, err := importFiles(t.Context(), newStore(t), func(attempts, records []record) []record {
		got = append(got, records...)
		return attempts
	}, want)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestRepeats(t *testing.T) {
	a, b, c := call(), call(), call()
	x := call(func(r *record) { r.Anonymous = true })
	type files = [][]record
	for name, test := range map[string]struct {
		imports []files
		counts  []string // stored+duplicate, for each file of each import
		total   string
	}{
		"an id in one file":          {[]files{{{a, b, a}}}, []string{"2+1"}, "2"},
		"two ids again and again":    {[]files{{slices.Repeat([]record{a, b}, 200), {b, b, c}}}, []string{"2+398 1+2"}, "3"},
		"overlapping files":          {[]files{{{a, b}, {b, c}}}, []string{"2+0 1+1"}, "3"},
		"equal lines in one file":    {[]files{{{x, x, x}}}, []string{"3+0"}, "3"},
		"equal lines in three files": {[]files{{{x, x}, {x, x, x}, {x}}}, []string{"2+0 1+2 0+1"}, "3"},
		"a growing log": {
			[]files{{{a, x}}, {{a, x, x, b}}, {{a, x, x, b, x, c}}}, []string{"2+0", "2+2", "2+4"}, "6",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			for i, files := range test.imports {
				if got := add(t, s, files...); got != test.counts[i] {
					t.Errorf("import %d: got %s, want %s", i+1, got, test.counts[i])
				}
			}
			checkRows(t, view(t, s, store.Selection{}), "SELECT count(*) FROM facts", test.total)
		})
	}
}

func TestTheFullestOfNeighbouringCopiesIsKept(t *testing.T) {
	snapshot := call(tokens(10, 1))
	whole := snapshot
	whole.Output = count(9)
	s := newStore(t, snapshot, snapshot, whole, whole, snapshot)
	checkRows(t, view(t, s, store.Selection{}), "SELECT output_tokens FROM facts", "9")
}

func TestOddNamesDoNotDisplaceOthers(t *testing.T) {
	s := newStore(t, call(team("caf\xe9")), call(team("caf\xe8")), call(team("a\x00b")), call(team("a")), call(team("z")))
	add(t, s, []record{call(team("z")), call(team("new"))})
	checkRows(t, view(t, s, store.Selection{}), "SELECT name, count(*) FROM facts JOIN names ON code = team GROUP BY 1 ORDER BY 1",
		"a 1", "a\ufffdb 1", "caf\ufffd 2", "new 1", "z 2")
}

func TestManyNamesKeepTheirRecords(t *testing.T) {
	var records []record
	for n := range int32(6000) {
		records = append(records, call(team(fmt.Sprint("team ", n%3000)), tokens(n%3000, 1)))
	}
	s := newStore(t, records[:4000]...)
	add(t, s, records[4000:])
	checkRows(t, view(t, s, store.Selection{}), "SELECT count(*) FILTER (name = 'team ' || input_tokens), max(code) FROM facts JOIN names ON code = team",
		"6000 3000")
}

func TestPartiesAreJoinedInAnyOrderOfImport(t *testing.T) {
	var clients, gateway, servers []record
	for i, start := range []string{"2026-09-01T12:00:00Z", "2026-09-01T12:00:10Z", "2026-09-01T12:00:20Z"} {
		n := uint64(i + 1)
		saw := func(r *record) { at(start)(r); r.Response, r.Span = n, n }
		clients = append(clients, call(saw, in(request.CallSpan, 10+n)))
		gateway = append(gateway, call(saw, in(request.TracedAttempt, 1), team("search"))) // one conversation
		servers = append(servers, call(saw, in(request.ServerSpan, 20+n), tokens(100, 10)))
	}
	parties := [][]record{clients, gateway, servers}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		s := newStore(t)
		for _, party := range order {
			add(t, s, parties[party])
			checkRows(t, view(t, s, store.Selection{}), "SELECT count(*) FROM facts", "3")
		}
		checkRows(t, view(t, s, store.Selection{}), "SELECT sum(input_tokens), count(*) FILTER (team > 0) FROM facts", "300 3")
	}
}

func TestALongChainOfTracesIsOneFamily(t *testing.T) {
	const traces = 2000
	var records []record
	order := rand.New(rand.NewPCG(1, 2)).Perm(traces)
	for i := range traces - 1 {
		saw := func(r *record) { r.Response = uint64(i + 1) }
		records = append(records,
			call(saw, in(request.AttemptRow, uint64(order[i]+1))), call(saw, in(request.TracedAttempt, uint64(order[i+1]+1))))
	}
	checkRows(t, view(t, newStore(t, records...), store.Selection{}),
		"SELECT count(*), min(family) >> 32, max(family) >> 32, (SELECT count(*) FROM facts) FROM joins", "2000 1 1 1999")
}

func TestRowsWithOneTraceAreJoined(t *testing.T) {
	saw := func(r *record) { r.Response = 1 }
	s := newStore(t, call(saw, in(request.AttemptRow, 1)), call(saw, in(request.TracedAttempt, 1)))
	checkRows(t, view(t, s, store.Selection{}), "SELECT count(*) FROM facts", "1")
}

func TestSourcesAndBenchmarksAreKept(t *testing.T) {
	s := newStore(t)
	file := store.Source{Path: "p", Format: "f", Signature: "signature", Note: "n", Bytes: 9, Stored: 1, Skipped: 2, Rejected: 3}
	run := request.Benchmark{Key: 1, Name: "run", Figures: map[string]float64{"requests": 5}}
	for i := range 2 {
		must(t, s.Import(t.Context(), assemble.Attempts, func(im *store.Import) error {
			if _, seen := im.Earlier("signature"); seen != (i > 0) {
				t.Errorf("import %d: Earlier reports %t", i+1, seen)
			}
			source := new(file)
			im.Register(source)
			return im.Add(source, &request.Contents{Benchmarks: []request.Benchmark{run}}, []store.Reject{{Reason: "bad"}})
		}))
	}
	v := view(t, s, store.Selection{})
	want := file
	want.ID, want.Stored, want.Duplicate = 2, 0, 1
	if len(v.Sources) != 2 || v.Sources[1] != want {
		t.Errorf("got %+v, want the second to be %+v", v.Sources, want)
	}
	checkRows(t, v, "SELECT source, run, figure, value FROM benchmarks", "1 run requests 5.0")
	checkRows(t, v, "SELECT source, reason FROM rejects", "2 bad") // the same fault in the same file counts once
}
