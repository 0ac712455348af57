package store_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
)

func TestQueryKeepsValuesExact(t *testing.T) {
	v := view(t, newStore(t, call(team("search"), tokens(100, 10))), store.Selection{})
	result, err := v.Query(t.Context(), `SELECT team, time, failed, sum(input_tokens), 1.5, 9007199254740993, [1, 2],
		DATE '2026-09-01' AS "it's", NULL::INTEGER FROM requests GROUP BY ALL; -- a comment`)
	must(t, err)
	for i, want := range []struct {
		unit  unit.Unit
		value any
	}{
		{unit.Text, "search"}, {unit.Time, float64(moment("2026-09-01T12:00:00Z").UnixMicro())}, {unit.Flag, 0},
		{unit.Exact, 100}, {unit.Exact, 1.5}, {unit.Text, "9007199254740993"}, {unit.Text, "[1, 2]"},
		{unit.Text, "2026-09-01"}, {unit.Exact, "NaN"},
	} {
		column := result.Columns[i]
		got := fmt.Sprint(column.Numbers)
		if column.Unit == unit.Text {
			got = fmt.Sprint(column.Texts)
		}
		if column.Unit != want.unit || got != fmt.Sprint([]any{want.value}) {
			t.Errorf("%s: got %s in unit %v, want %v", column.Name, got, column.Unit, want)
		}
	}
}

func TestQueryRefusesAnEndlessResult(t *testing.T) {
	v := view(t, newStore(t, call()), store.Selection{})
	for statement, want := range map[string]string{
		"SELECT " + strings.Repeat("true, ", 39) + "true FROM range(1_000_000_000_000)": "40,000,000 cells, which is 1,000,000 rows of 40 columns",
		"SELECT repeat('x', 1000) FROM range(400_001)":                                  "more than 400 MB of text",
	} {
		if _, err := v.Query(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestQueryKeepsTheOrderOfALongResult(t *testing.T) {
	const rows = 300_000 // several of DuckDB's row groups
	result, err := view(t, newStore(t, call()), store.Selection{}).Query(t.Context(),
		fmt.Sprintf("SELECT range AS rowid, repeat('é', range %% 9) || range AS rowid FROM range(%d) ORDER BY 1 DESC", rows))
	must(t, err)
	if result.Len() != rows || result.Columns[0].Name == result.Columns[1].Name {
		t.Fatalf("got %d rows of %v", result.Len(), result.Fields())
	}
	for row, number := range result.Columns[0].Numbers {
		want := rows - 1 - row
		if text := result.Columns[1].Texts[row]; number != float64(want) || text != fmt.Sprint(strings.Repeat("é", want%9), want) {
			t.Fatalf("row %d is %v, %s", row, number, text)
		}
	}
}

func TestQueryNamesLabelsThatItDoesNotMention(t *testing.T) {
	v := view(t, newStore(t, call(team("search"))), store.Selection{})
	for _, statement := range []string{
		"SELECT COLUMNS('^te') FROM requests", "SELECT try(#4) FROM attempts", "SELECT d FROM requests r(a, b, c, d)",
		"SELECT regexp_extract(r::VARCHAR, 'search') FROM requests r", "SELECT 'search' FROM requests WHERE COLUMNS('^te') IS NOT NULL",
	} {
		result, err := v.Query(t.Context(), statement)
		if must(t, err); fmt.Sprint(result.Columns[0].Texts) != "[search]" {
			t.Errorf("%s: got %q", statement, result.Columns[0].Texts)
		}
	}
}

func TestQueryRunsOneSelectOnly(t *testing.T) {
	folder := t.TempDir()
	path := duck.Quote(filepath.Join(folder, "made"))
	v := view(t, newStore(t, call()), store.Selection{})
	for _, statement := range []string{
		"", "SELEC 1", "SELECT 1; SELECT 2", "SELECT 1\x00; nonsense", "SELECT '", "SELECT 1'); DELETE FROM records; --",
		"DELETE FROM records", "DROP TABLE records", "SET threads = 1",
		"COPY records TO " + path, "ATTACH " + path, "EXPORT DATABASE " + path, "INSTALL " + path, "LOAD " + path,
	} {
		_, err := v.Query(t.Context(), statement)
		if err == nil || strings.Contains(err.Error(), "TEMP TABLE") || strings.Contains(err.Error(), "IO Error") {
			t.Errorf("%q: got %v, want it refused before it runs", statement, err)
		}
	}
	checkEntries(t, folder, 0)
	checkRows(t, v, "SELECT count(*) FROM records", "1")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := v.Query(ctx, "SELECT 1"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
}

func TestRequestsAddUpToAttempts(t *testing.T) {
	failed := ended(request.TimedOut)
	v := view(t, newStore(t,
		call(logged(1), tokens(100, 10)),
		call(in(request.AttemptRow, 1), failed, logged(2)), call(in(request.AttemptRow, 1), logged(4), tokens(200, 20)),
		call(in(request.AttemptRow, 2), failed, logged(8)), call(in(request.AttemptRow, 2), failed),
		call(in(request.AttemptRow, 3), ended(request.RateLimited)), call(in(request.AttemptRow, 3)),
	), store.Selection{})
	_, err := v.Query(t.Context(), "FROM rejected")
	must(t, err)
	checkRows(t, v, "SELECT count(*), sum(cost_usd), sum(output_tokens) FROM attempts", "7 15.0 30")
	checkRows(t, v, "SELECT attempts, cost_usd, output_tokens FROM requests ORDER BY line",
		"NULL 1.0 10", "2 6.0 20", "2 8.0 NULL", "2 NULL NULL")
}
