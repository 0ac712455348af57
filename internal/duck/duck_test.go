package duck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"golang.org/x/sync/errgroup"
)

func open(t *testing.T, statements ...string) *DB {
	t.Helper()
	db, err := Open("", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	if err := db.Exec(t.Context(), statements...); err != nil {
		t.Fatal(err)
	}
	return db
}

func checkIntegers(t *testing.T, db *DB, query string, want ...int64) {
	t.Helper()
	if got, err := db.Integers(t.Context(), query); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %v, %v; want %v", query, got, err, want)
	}
}

func TestInsertAcrossChunks(t *testing.T) {
	db := open(t, "CREATE TABLE t (n BIGINT, even BIGINT, wide UHUGEINT)")
	rows := make([]int64, 5000)
	for i := range rows {
		rows[i] = int64(i)
	}
	err := Insert(db, "t", rows, func(chunk Chunk, rows []int64) {
		Fill(chunk, 0, rows, func(n *int64) int64 { return *n })
		even := Write[int64](chunk, 1)
		for i, n := range rows {
			if even.Values[i] = n; n%2 == 1 {
				even.SetNull(i)
			}
		}
		Fill(chunk, 2, rows, func(n *int64) Wide { return Wide{uint64(*n), 1} })
	})
	if err != nil {
		t.Fatal(err)
	}
	checkIntegers(t, db, "SELECT sum(n)::BIGINT, count(even), count(*) FILTER (wide = n + (1::UHUGEINT << 64)) FROM t",
		4999*5000/2, 2500, 5000)
	checkIntegers(t, db, "SELECT n, even FROM t WHERE n >= 4998", 4998, 4998, 4999, 0)
	if err := Insert(db, "missing", rows, nil); err == nil {
		t.Error("inserted into a table that does not exist")
	}
}

// Columns that are NULL or 0 throughout one row group, or nearly, must not be taken for so in another.
func TestAppendInOddPiecesAcrossRowGroups(t *testing.T) {
	const total, lone = 2*RowGroupSize + 70, 2*RowGroupSize + 69
	db := open(t, "CREATE TABLE t (n BIGINT, late BIGINT, rare BIGINT, gap BIGINT)")
	appender, err := NewAppender(db, "t", func(chunk Chunk, rows []int64) {
		copy(Write[int64](chunk, 0).Values, rows)
		late, rare, gap := Write[int64](chunk, 1), Write[int64](chunk, 2), Write[int64](chunk, 3)
		for i, n := range rows {
			late.Values[i], rare.Values[i], gap.Values[i] = 7, n/lone, 0
			if n != lone {
				late.SetNull(i)
			}
			if n == RowGroupSize+5 {
				gap.SetNull(i)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	rows := make([]int64, total)
	for i := range rows {
		rows[i] = int64(i)
	}
	for piece := range slices.Chunk(rows, 777) {
		err = errors.Join(err, appender.Append(piece))
	}
	if err := errors.Join(err, appender.Close()); err != nil {
		t.Fatal(err)
	}
	checkIntegers(t, db, "SELECT count(*) FILTER (n = rowid), count(late), count(rare), count(gap) FROM t", total, 1, total, total-1)
	checkIntegers(t, db, "FROM t WHERE late = 7 OR rare != 0 OR gap IS NULL", RowGroupSize+5, 0, 0, 0, lone, 7, 1, 0)
}

func TestQueriesTakeTurnsWithAnAppender(t *testing.T) {
	db := open(t, "CREATE TABLE t (n BIGINT)")
	var inserting errgroup.Group
	inserting.Go(func() (err error) {
		for i := 0; i < 300 && err == nil; i++ {
			err = Insert(db, "t", []int64{1}, func(chunk Chunk, rows []int64) { copy(Write[int64](chunk, 0).Values, rows) })
		}
		return err
	})
	for range 300 {
		checkIntegers(t, db, "SELECT count(*) FROM t WHERE n != 1", 0)
	}
	if err := inserting.Wait(); err != nil {
		t.Fatal(err)
	}
	checkIntegers(t, db, "SELECT count(*) FROM t", 300)
}

func TestAppenderReportsAFailureInTheBackground(t *testing.T) {
	db := open(t, "CREATE TABLE t (n BIGINT CHECK (n > 0))")
	err := Insert(db, "t", make([]int64, RowGroupSize), func(chunk Chunk, rows []int64) { copy(Write[int64](chunk, 0).Values, rows) })
	if err == nil {
		t.Error("rows that break a constraint gave no error")
	}
}

func TestAnyTextIsStoredAndFound(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "it's": "it's", `a\'; --`: `a\'; --`, "模型, over 12 bytes": "模型, over 12 bytes",
		"a\x00b": "a\ufffdb", "caf\xe9": "caf\ufffd",
	} {
		db := open(t, "CREATE TABLE t (text VARCHAR)")
		err := Insert(db, "t", []string{text}, func(chunk Chunk, _ []string) {
			WriteTexts(chunk, 0, func(int) string { return text })
		})
		var got []string
		err = errors.Join(err, db.Scan(t.Context(), "FROM t WHERE text = "+Quote(text), func(chunk Chunk) error {
			got = ReadTexts(chunk, 0)
			return nil
		}))
		if err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestExecStopsAtAFault(t *testing.T) {
	db := open(t, "CREATE TABLE t AS FROM range(3)")
	for _, statements := range [][]string{{"DELETE FROM t\x00 WHERE false"}, {"nonsense", "DELETE FROM t"}} {
		if err := db.Exec(t.Context(), statements...); err == nil {
			t.Errorf("%q ran", statements)
		}
	}
	checkIntegers(t, db, "SELECT count(*) FROM t", 3)
	if err := db.Scan(t.Context(), "FROM t", func(Chunk) error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the visitor's error", err)
	}
}

func TestCancellingEndsAnEndlessQuery(t *testing.T) {
	db := open(t)
	for _, delay := range []time.Duration{0, 20 * time.Microsecond, 20 * time.Millisecond} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(delay, cancel)
		if err := db.Exec(ctx, "SELECT max(hash(range)) FROM range(1e18::BIGINT)"); !errors.Is(err, context.Canceled) {
			t.Errorf("after %v: got %v", delay, err)
		}
		checkIntegers(t, db, "SELECT 1::BIGINT", 1)
	}
}

func TestReadRefusesAnotherType(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("read an INTEGER as a BIGINT")
		}
	}()
	checkIntegers(t, open(t), "SELECT 1::INTEGER")
}

func TestTableKeepsUnknownApartFromZero(t *testing.T) {
	name, number := table.Field{Name: "name", Unit: unit.Text}, table.Field{Name: "number", Unit: unit.Exact}
	result, err := open(t).Table(t.Context(), "t", "VALUES ('a', 0), (NULL, NULL), ('c', 1 / 0)", name, number)
	if err != nil {
		t.Fatal(err)
	}
	names, numbers := result.Column(name).Texts, result.Column(number).Numbers
	if !slices.Equal(names, []string{"a", "", "c"}) || numbers[0] != 0 || !math.IsNaN(numbers[1]) || !math.IsNaN(numbers[2]) {
		t.Errorf("got %q and %v", names, numbers)
	}
}

func TestSettingsCannotEnableDownloads(t *testing.T) {
	db, err := Open("", map[string]string{"autoinstall_known_extensions": "true", "autoload_known_extensions": "true"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	checkIntegers(t, db, "SELECT count(*) FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions' AND value = 'false'", 2)
}

func TestStreamPassesEveryRowOnce(t *testing.T) {
	const n = 500_000 // several row groups, and so several threads
	db := open(t, fmt.Sprintf("CREATE TABLE t AS SELECT range AS i FROM range(%d)", n))
	var sum, sevens, nulls atomic.Int64
	err := db.Stream(t.Context(), "SELECT i, 7::BIGINT, NULL::BIGINT FROM t", func(chunk Chunk) {
		values, constant, null := Read[int64](chunk, 0), Read[int64](chunk, 1), Read[int64](chunk, 2)
		for row, value := range values.Values {
			sum.Add(value)
			sevens.Add(constant.Values[row])
			if _, known := null.At(row); !known {
				nulls.Add(1)
			}
		}
	})
	if err != nil || sum.Load() != n*(n-1)/2 || sevens.Load() != 7*n || nulls.Load() != n {
		t.Errorf("got sums of %d and %d, %d NULLs and error %v", sum.Load(), sevens.Load(), nulls.Load(), err)
	}
	if err := db.Exec(t.Context(), "SELECT hand_over(1)"); err == nil {
		t.Error("hand_over ran outside Stream")
	}
}
