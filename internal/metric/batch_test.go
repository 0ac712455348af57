package metric

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

func checkSame(t *testing.T, got, want *table.Table) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", want.Name, diff)
	}
}

// Run is checked against the truth elsewhere, on logs too small for any short cut.
func TestShortCutsChangeNoFigure(t *testing.T) {
	f := forms["otlp"]
	calls := f.story()
	user, err := ParseDimension("user")
	storetest.Must(t, err)
	for name, log := range map[string]string{
		"plain":   forms["litellm"].log(t, calls),
		"sampled": f.log(t, calls[:2000]) + strings.ReplaceAll(f.log(t, calls[2000:]), `"traceId":`, `"traceState":"ot=th:b333","traceId":`),
		"runs":    twoRuns,
	} {
		t.Run(name, func(t *testing.T) {
			view := storetest.View(t, log)
			queries := []Query{
				{Name: "failures", By: []Dimension{Outcome}, Metrics: Summary, Where: "failed"},
				{Name: "nothing", Metrics: Summary, Where: "output < 0"},
			}
			for _, by := range [][]Dimension{nil, {Model}, {Day, Team}, {user, Model}} {
				queries = append(queries, Query{Name: fmt.Sprint(len(queries)), By: by, Metrics: Summary})
			}
			together := len(queries)
			queries = append(queries, Query{Name: "some", By: []Dimension{Team}, Metrics: E2E.All(), Where: "cache_read > 0"})
			// With few cells, the last queries are taken apart, and summed in shares.
			for _, mostCells := range []int{3000, 1e9} {
				batch := NewBatch(view)
				batch.mostCells, batch.room = mostCells, 20_000 // so little that there is a pilot, and several passes
				tables, err := batch.AddTogether(t.Context(), queries[:together]...)
				storetest.Must(t, err)
				some, err := batch.Add(t.Context(), queries[together])
				storetest.Must(t, err)
				storetest.Must(t, batch.Finish(t.Context()))
				for i, got := range append(tables, some) {
					want, err := queries[i].Run(t.Context(), view)
					storetest.Must(t, err)
					checkSame(t, got, want)
				}
			}
		})
	}
}

func TestAMisleadingPilotIsOverruled(t *testing.T) {
	const n = 5001
	view := storetest.View(t, storetest.CSV("time,input_tokens,output_tokens", n, func(i int) []any { return []any{storetest.At(float64(i)), 1, 1} }))
	// A pilot sees the rows with the lowest hashes, and so only the lowest of these values.
	hashes := "hash(row_id) // 4096"
	median := NewQuantile(table.Field{Name: "median", Unit: unit.Exact}, hashes, 0.5)
	batch := NewBatch(view)
	batch.room = n
	got, err := batch.Add(t.Context(), Query{Metrics: []Metric{median}})
	storetest.Must(t, err)
	storetest.Must(t, batch.Finish(t.Context()))
	want, err := view.Integers(t.Context(), fmt.Sprintf("SELECT (%s)::BIGINT FROM facts ORDER BY 1 LIMIT 1 OFFSET %d", hashes, n/2))
	storetest.Must(t, err)
	if median.Of(got.Row(0)) != float64(want[0]) {
		t.Errorf("got %v, want %v", median.Of(got.Row(0)), want[0])
	}
}

func TestLeastKeepsTheKinOfEnoughAttempts(t *testing.T) {
	rows := [][]any{{"a", "x"}, {"a", "x"}, {"a", "y"}, {"b", "x"}, {"b", "y"}}
	view := storetest.View(t, storetest.CSV("team,model,input_tokens,output_tokens", len(rows), func(i int) []any { return append(rows[i], i, 1) }))
	batch := NewBatch(view)
	batch.mostCells = 50
	got, err := batch.Add(t.Context(), Query{By: []Dimension{Team, Model}, Metrics: []Metric{Requests}, Least: 3})
	storetest.Must(t, err)
	want := table.New("", Team.Field, Model.Field, Requests.Field)
	want.Append("a", "x", 2)
	want.Append("a", "y", 1)
	checkSame(t, got, want)
}
