package metric

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Dimension is something to group attempts by.
type Dimension struct {
	table.Field
	key   string // SQL
	join  string // SQL that adds to each attempt a column that the key needs; mostly empty
	names string // SQL for a relation of codes and names, if the key is a code; groups then sort by name
	shown string // or SQL for what a key stands for, with theKey in its place; empty for the key itself
	local bool   // the key is a reading of the local clock, which is made an instant afterwards
}

const theKey = "$key"

// NewDimension defines a dimension by an SQL value.
func NewDimension(field table.Field, key string) Dimension { return Dimension{Field: field, key: key} }

// NewBins defines a dimension that sorts an SQL value into bins. Bin i holds
// values from edges[i-1] to just under edges[i], and is called names[i].
func NewBins(field table.Field, value string, edges []int64, names []string) Dimension {
	terms := make([]string, len(edges))
	for i, edge := range edges {
		terms[i] = fmt.Sprintf("(%s >= %d)::INTEGER", value, edge)
	}
	return NewChoice(field, strings.Join(terms, " + "), names)
}

// NewChoice defines a dimension whose SQL key is an index into names.
func NewChoice(field table.Field, key string, names []string) Dimension {
	return Dimension{Field: field, key: key, shown: store.NameOf(theKey, names)}
}

// Among defines a dimension that tells a few of the groups of some others apart, as Query.Groups
// gives them. Its value is the Tell of an attempt's group, and is unknown for any other group.
func Among(field table.Field, by []Dimension, groups []uint64) Dimension {
	listed := make([]string, len(groups))
	for i, group := range groups {
		listed[i] = fmt.Sprintf("%d::UBIGINT", group)
	}
	group := groupOf(Query{By: by}.keySQL())
	return Dimension{
		Field: field, join: joins(by),
		key: fmt.Sprintf("CASE WHEN %s IN (%s) THEN %[1]s >> %[3]d END", group, strings.Join(listed, ", "), spareBits),
	}
}

// spareBits are those of a group that a table's number has no room for.
const spareBits = 11

// Tell is what stands for a group in a dimension made by Among.
func Tell(group uint64) float64 { return float64(group >> spareBits) }

func labelDimension(label request.Label) Dimension {
	name := request.LabelNames[label]
	return Dimension{
		Field: Field(name, strings.ToUpper(name[:1])+name[1:], unit.Text, "", "the logs name no "+name),
		key:   fmt.Sprintf("%q", name),
		names: "names",
	}
}

// tagDimension groups by the value of the tags that are written KEY:VALUE or KEY=VALUE.
func tagDimension(key string) Dimension {
	values := store.TagTable(key)
	return Dimension{
		Field: Field(store.TagPrefix+key, "Tag "+key, unit.Text, "", "the request has no such tag"),
		key:   "coalesce(" + values + "_value, 0)",
		join:  fmt.Sprintf("LEFT JOIN (SELECT code AS tag, least_code AS %s_value FROM %[1]s) USING (tag)", values),
		names: fmt.Sprintf("(FROM %s WHERE code = least_code)", values),
	}
}

// joins returns all that some dimensions add to each attempt. As subqueries in
// their keys, these would have DuckDB hold every attempt at once.
func joins(by []Dimension) (sql string) {
	for _, dimension := range by {
		sql += " " + dimension.join
	}
	return sql
}

// prepare makes the tables that some dimensions' SQL reads.
func prepare(ctx context.Context, view *store.View, by []Dimension) error {
	for _, dimension := range by {
		if key, isTag := strings.CutPrefix(dimension.Name, store.TagPrefix); isTag {
			if err := view.DefineTag(ctx, key); err != nil {
				return err
			}
		}
	}
	return nil
}

const undated = "the logs have no dates"

// Dimensions that code refers to.
var (
	Model    = labelDimension(request.Model)
	Provider = labelDimension(request.Provider)
	Team     = labelDimension(request.Team)
	Tag      = labelDimension(request.Tag)
	Outcome  = NewChoice(Field("outcome", "Outcome", unit.Text, "", ""), "outcome", request.OutcomeNames[:])

	// Hour is keyed by instant, so that the hour which repeats in autumn is two.
	Hour = Dimension{Field: Field("hour", "Hour", unit.Time, "", undated),
		key: fmt.Sprintf("time_us - local_us %% %d", request.Hour)}
	Day = Dimension{Field: Field("day", "Day", unit.Date, "", undated), local: true,
		key: fmt.Sprintf("local_us - local_us %% %d", request.Day)}
	Month = Dimension{Field: Field("month", "Month", unit.Month, "", undated), local: true,
		key: "epoch_us(date_trunc('month', make_timestamp(local_us)))"}
)

// Dimensions returns those that users may group and filter by.
func Dimensions() []Dimension {
	var dimensions []Dimension
	for label := range request.LabelNames {
		dimensions = append(dimensions, labelDimension(request.Label(label)))
	}
	source := Dimension{
		Field: Field("source", "Source", unit.Text, "", ""),
		// A file that grew has been imported as several sources.
		key:   "first_source",
		join:  "LEFT JOIN (SELECT source, min(source) OVER (PARTITION BY path) AS first_source FROM sources) USING (source)",
		names: "(SELECT source AS code, path AS name FROM sources)",
	}
	return append(dimensions, source, Hour, Day, Month)
}

// ParseDimension returns the dimension of that name.
func ParseDimension(name string) (Dimension, error) {
	if label, key, _ := strings.Cut(name, ":"); strings.EqualFold(strings.TrimSpace(label), Tag.Name) && strings.TrimSpace(key) != "" {
		return tagDimension(strings.TrimSpace(key)), nil
	}
	var names []string
	for _, dimension := range Dimensions() {
		if strings.EqualFold(dimension.Name, strings.TrimSpace(name)) {
			return dimension, nil
		}
		names = append(names, dimension.Name)
	}
	return Dimension{}, fmt.Errorf("no dimension %q; there are %s", name, strings.Join(names, ", "))
}

// With returns by, followed by those of more that it lacks.
func With(by []Dimension, more ...Dimension) []Dimension {
	by = slices.Clone(by)
	for _, dimension := range more {
		if !slices.Contains(by, dimension) {
			by = append(by, dimension)
		}
	}
	return by
}

// DimensionFields describes the dimensions' columns.
func DimensionFields(dimensions []Dimension) []table.Field {
	fields := make([]table.Field, len(dimensions))
	for i, dimension := range dimensions {
		fields[i] = dimension.Field
	}
	return fields
}

// PeriodAt returns the hour, day or month that holds t, in t's zone.
func (d Dimension) PeriodAt(t time.Time) store.Period {
	year, month, day := t.Date()
	switch d.Unit {
	case unit.Month:
		return store.Period{From: midnight(year, month, 1, t.Location()), Until: midnight(year, month+1, 1, t.Location())}
	case unit.Date:
		return store.Period{From: midnight(year, month, day, t.Location()), Until: midnight(year, month, day+1, t.Location())}
	default:
		from := t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute)
		return store.Period{From: from, Until: from.Add(time.Hour)}
	}
}

// startOfDay returns the first instant in zone of the day that a local clock reading falls on.
func startOfDay(local float64, zone *time.Location) float64 {
	if !unit.Known(local) {
		return local
	}
	year, month, day := unit.Instant(local, time.UTC).Date()
	return float64(midnight(year, month, day, zone).UnixMicro())
}

func midnight(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() > 12 { // clocks skipped midnight, and Date fell back to the evening before
		_, start = start.ZoneBounds()
	}
	return start
}
