package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// A Filter keeps the attempts that have any of some values in one dimension.
type Filter struct {
	Dimension string   // a label's name, TagPrefix and a key, or "source"; unused with Periods
	Values    []string // "" matches attempts that have none
	Periods   []Period // instead of Values, for a dimension of time
	Exclude   bool     // keep all others instead
}

// A Period is a half-open stretch of time.
type Period struct{ From, Until time.Time }

// SQL returns a condition for the requests that began in the period. The zero Period holds all, dated or not.
func (p Period) SQL() string {
	if p.Until.IsZero() {
		return "true"
	}
	return fmt.Sprintf("time_us >= %d AND time_us < %d", p.From.UnixMicro(), p.Until.UnixMicro())
}

// Backdrop returns SQL for the dated attempts of the selection's time and files,
// whoever made them. A team that called once in a month was quiet for the rest.
func (v *View) Backdrop(ctx context.Context) (string, error) {
	condition, err := v.Condition(ctx, slices.DeleteFunc(slices.Clone(v.Filters), func(f Filter) bool {
		return len(f.Periods) == 0 && f.Dimension != "source" && f.Dimension != "run"
	}))
	return fmt.Sprintf("(SELECT *, start_us - waited_us AS time_us FROM %s WHERE dated AND %s)", Everything, condition), err
}

// Times returns Since and Until as SQL.
func (s Selection) Times() string {
	condition := "true"
	if !s.Since.IsZero() {
		condition += fmt.Sprintf(" AND time_us >= %d", s.Since.UnixMicro())
	}
	if !s.Until.IsZero() {
		condition += fmt.Sprintf(" AND time_us < %d", s.Until.UnixMicro())
	}
	return condition
}

// Condition returns the selection's times, and some filters, as SQL.
func (v *View) Condition(ctx context.Context, filters []Filter) (string, error) {
	conditions := []string{v.Times()}
	for _, filter := range filters {
		alternatives := []string{"false"}
		for _, period := range filter.Periods {
			alternatives = append(alternatives, period.SQL())
		}
		for _, value := range filter.Values {
			codes, err := v.codes(ctx, filter.Dimension, value)
			if err != nil {
				return "", err
			}
			set, err := v.setOf(ctx, codes)
			if err != nil {
				return "", err
			}
			column, _, _ := strings.Cut(filter.Dimension, ":")
			alternatives = append(alternatives, fmt.Sprintf("%q IN (%s)", column, set))
		}
		condition := "(" + strings.Join(alternatives, " OR ") + ")"
		if filter.Exclude {
			condition += " IS NOT TRUE"
		}
		conditions = append(conditions, condition)
	}
	return strings.Join(conditions, " AND "), nil
}

// setOf returns SQL for IN. One tag may be in a million sets, which are too many to parse for each query.
func (v *View) setOf(ctx context.Context, codes []uint32) (string, error) {
	const mostListed = 1000
	if len(codes) <= mostListed {
		return list(codes...), nil
	}
	name := "codes_" + rand.Text()
	return "FROM " + name, v.Exec(ctx, fmt.Sprintf(
		"CREATE TEMP TABLE %s AS SELECT unnest(string_split('%s', ','))::UINTEGER", name, list(codes...)))
}

// codes returns what a value is stored as. One that no attempt has is an error,
// because a misspelt name would otherwise pass for a team with no traffic.
func (v *View) codes(ctx context.Context, dimension, value string) ([]uint32, error) {
	column, key, keyed := strings.Cut(dimension, ":")
	if value == "" && !keyed {
		return []uint32{0}, nil
	}
	known := fmt.Sprintf("(SELECT code, name FROM names WHERE code IN (SELECT %q FROM %s))", column, Everything)
	switch dimension {
	case TagPrefix + key:
		known = fmt.Sprintf("(SELECT code, coalesce(name, '') AS name FROM (SELECT DISTINCT tag AS code FROM %s) LEFT JOIN %s USING (code))",
			Everything, TagValues(key))
	case "tag": // one tag finds its attempts whatever others they have
		known = fmt.Sprintf("(%s UNION SELECT code, unnest(string_split(name, '%s')) FROM %[1]s)", known, request.TagSeparator)
	case "source":
		known = "(SELECT source AS code, path AS name FROM sources)"
	case "model", "run": // which a benchmark's summary has too, though it has no attempts
		known = fmt.Sprintf("(%s UNION SELECT %d::UINTEGER, %s FROM benchmarks)", known, uint32(math.MaxUint32), dimension)
	}
	var codes []uint32
	err := v.Scan(ctx, fmt.Sprintf("SELECT code FROM %s WHERE name = %s", known, duck.Quote(value)),
		func(chunk duck.Chunk) error {
			codes = append(codes, duck.Read[uint32](chunk, 0).Values...)
			return nil
		})
	if err != nil || len(codes) > 0 {
		return codes, err
	}
	var nearest []string
	err = v.Scan(ctx, fmt.Sprintf(`SELECT name FROM %s WHERE name != '' GROUP BY name
		ORDER BY jaro_winkler_similarity(lower(name), lower(%s)) DESC, name LIMIT 5`, known, duck.Quote(value)),
		func(chunk duck.Chunk) error {
			nearest = slices.Concat(nearest, duck.ReadTexts(chunk, 0))
			return nil
		})
	switch {
	case err != nil:
		return nil, err
	case len(nearest) == 0:
		return nil, fmt.Errorf("no request has %s=%s: these logs name no %[1]s", dimension, value)
	}
	return nil, fmt.Errorf("no request has %s=%s; the nearest are: %s", dimension, value, strings.Join(nearest, ", "))
}
