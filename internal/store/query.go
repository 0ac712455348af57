package store

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

var (
	integerType  = regexp.MustCompile(`^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$`)
	fractionType = regexp.MustCompile(`^(FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$`)
)

// A query's result is held in memory, at up to 16 bytes for each cell and then its text.
const (
	mostResultCells = 40_000_000
	mostResultBytes = 400_000_000
)

// Query runs a user's SELECT statement over the documented views.
func (v *View) Query(ctx context.Context, statement string) (*table.Table, error) {
	// DuckDB joins names to a label even if nothing reads it, which takes seconds where there are millions.
	// So at first only the labels that the statement mentions have names, and to read another is an error.
	lower := strings.ToLower(statement)
	t, err := v.query(ctx, statement, func(label string) bool { return strings.Contains(lower, label) })
	if err != nil && strings.Contains(err.Error(), namesWanted) {
		return v.query(ctx, statement, func(string) bool { return true })
	}
	return t, err
}

const namesWanted = "this label has no names yet"

func (v *View) query(ctx context.Context, statement string, named func(label string) bool) (*table.Table, error) {
	if err := v.definePublic(ctx, named); err != nil {
		return nil, err
	}
	names, types, err := v.storeResult(ctx, statement)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n\nLINE ") // which would show the wrapping
		return nil, fmt.Errorf("run the query: %s", message)
	}
	return v.readResult(ctx, names, types)
}

func (v *View) definePublic(ctx context.Context, named func(label string) bool) error {
	joined, left := map[string]int64{}, []string(nil)
	for _, label := range request.LabelNames {
		if !named(label) {
			left = append(left, label)
			continue
		}
		lastCode, err := v.Integers(ctx, fmt.Sprintf("SELECT max(%q)::BIGINT FROM %s", label, Everything))
		if err != nil {
			return err
		}
		joined[label] = lastCode[0]
	}
	return define(ctx, v.DB, "public.sql", map[string]any{"Joined": joined, "Left": left, "Wanted": duck.Quote(namesWanted)})
}

// storeResult runs a statement into the table result, up to a row past the limit, and describes its columns.
func (v *View) storeResult(ctx context.Context, statement string) (names, types []string, err error) {
	if err := v.Exec(ctx, "SET TimeZone = "+duck.Quote(v.Zone.String())); err != nil {
		return nil, nil, err
	}
	// DuckDB's query function takes one statement, and none that writes.
	query := fmt.Sprintf("FROM query(%s)", duck.Quote(statement))
	err = v.Scan(ctx, "SELECT column_name, column_type FROM (DESCRIBE "+query+")", func(chunk duck.Chunk) error {
		names, types = append(names, duck.ReadTexts(chunk, 0)...), append(types, duck.ReadTexts(chunk, 1)...)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	columns := make([]string, len(names))
	for i := range columns {
		columns[i] = resultColumn(i)
	}
	return names, types, v.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP TABLE result (%s) AS %s LIMIT %d",
		strings.Join(columns, ", "), query, mostResultCells/len(names)+1))
}

// resultColumn takes the place of the user's name for a column, which might hide rowid.
func resultColumn(i int) string { return fmt.Sprintf("column%d", i) }

func (v *View) readResult(ctx context.Context, names, types []string) (*table.Table, error) {
	const advice = "select fewer columns, add a LIMIT, or use hindcast export"
	rows, err := v.Integers(ctx, "SELECT count(*) FROM result")
	if err != nil {
		return nil, err
	}
	if most := mostResultCells / len(names); rows[0] > int64(most) {
		return nil, fmt.Errorf("the result has more than %s cells, which is %s of %s; %s",
			unit.Count.Format(mostResultCells), unit.Plural(float64(most), "row"), unit.Plural(float64(len(names)), "column"), advice)
	}
	fields, values, lengths := make([]table.Field, len(names)), make([]string, len(names)), []string{"0::BIGINT"}
	for i, name := range names {
		fields[i], values[i] = table.Field{Name: name, Label: name}, resultColumn(i)
		if fields[i].Unit, err = v.unitOf(ctx, values[i], types[i]); err != nil {
			return nil, err
		}
		switch fields[i].Unit {
		case unit.Time:
			values[i] = "epoch_us(" + values[i] + ")"
		case unit.Text:
			lengths = append(lengths, "sum(strlen("+values[i]+"::VARCHAR))::BIGINT")
		default:
		}
	}
	sizes, err := v.Integers(ctx, "SELECT "+strings.Join(lengths, ", ")+" FROM result GROUP BY ()")
	if err != nil {
		return nil, err
	}
	var size int64
	for _, column := range sizes {
		size += column
	}
	if size > mostResultBytes {
		return nil, fmt.Errorf("the result has more than %s of text; %s", unit.Bytes.Format(mostResultBytes), advice)
	}
	if err := v.MakeRoom(ctx, UsualRoom); err != nil {
		return nil, err
	}
	t, err := v.Numbered(ctx, "result", "SELECT "+strings.Join(values, ", ")+", rowid FROM result", int(rows[0]), fields...)
	if err != nil {
		return nil, err
	}
	return t, v.Exec(ctx, "DROP TABLE result")
}

// unitOf says how to show a column of the result without changing its values.
func (v *View) unitOf(ctx context.Context, column, sqlType string) (unit.Unit, error) {
	switch {
	case sqlType == "BOOLEAN":
		return unit.Flag, nil
	case sqlType == "TIMESTAMP WITH TIME ZONE":
		return unit.Time, nil
	case fractionType.MatchString(sqlType):
		return unit.Exact, nil
	case integerType.MatchString(sqlType):
		inexact, err := v.Integers(ctx,
			fmt.Sprintf("SELECT count(*) FROM result WHERE abs(%s::DOUBLE) >= %.0f", column, math.Exp2(53)))
		if slices.Equal(inexact, []int64{0}) {
			return unit.Exact, nil
		}
		return unit.Text, err
	}
	return unit.Text, nil
}
