// Package metric defines every figure once, with its SQL, unit, label and
// meaning, and is the one place where aggregate SQL is generated.
//
// A Query computes any metrics by any dimensions. The SQL is written over the
// columns of store.Facts and store.Priced.
package metric

import (
	"fmt"
	"strings"

	"github.com/hindcast/hindcast/internal/table"
)

// A Metric is a figure that is computed from many attempts.
type Metric struct {
	table.Field
	aggregate string // SQL; empty for a quantile
	sample    string // SQL for the value whose quantile this is
	quantile  float64
	priced    bool
}

// New defines a metric by an SQL aggregate, which Sum, Count and the like build.
func New(field table.Field, aggregate string) Metric {
	return Metric{Field: field, aggregate: aggregate}
}

// NewPriced is New for an aggregate that uses the columns of store.Priced.
func NewPriced(field table.Field, aggregate string) Metric {
	return Metric{Field: field, aggregate: aggregate, priced: true}
}

// NewQuantile defines a metric as a quantile of an SQL value, where that is not NULL.
func NewQuantile(field table.Field, sample string, quantile float64) Metric {
	return Metric{Field: field, sample: sample, quantile: quantile}
}

// Of returns the metric's value in a row of a query's result.
func (m Metric) Of(row table.Row) float64 { return row.Number(m.Field) }

// Show is Of, as people read it.
func (m Metric) Show(row table.Row) string { return row.Format(m.Field) }

// Fields describes the metrics' columns.
func Fields(metrics ...Metric) []table.Field {
	fields := make([]table.Field, len(metrics))
	for i, m := range metrics {
		fields[i] = m.Field
	}
	return fields
}

// The aggregates below weigh each attempt by its sampling rate. They add whole
// numbers and divide last, so that a result does not vary with the order of rows.

// Sum adds up a value. It is unknown if the value always is.
func Sum(value string) string { return "weighted_sum(" + value + ", weight)" }

// Count counts the attempts that meet a condition. It is unknown if the
// condition always is.
func Count(condition string) string {
	if value, ok := strings.CutSuffix(condition, " IS NOT NULL"); ok && !strings.Contains(value, " ") {
		return "CASE WHEN count(*) > 0 THEN " + known(value) + " END" // which a mean of the value needs anyway
	}
	return "weighted_count(" + condition + ", weight)"
}

func known(value string) string { return "weighted_known(" + value + ", weight)" }

// Ratio divides two aggregates. It is unknown if the divisor is zero.
func Ratio(dividend, divisor string) string {
	return fmt.Sprintf("(%s)::DOUBLE / nullif(%s, 0)::DOUBLE", dividend, divisor)
}

// Mean averages a value where it is known.
func Mean(value string) string { return Ratio(Sum(value), known(value)) }

// Scaled divides an aggregate by a constant.
func Scaled(aggregate string, divisor float64) string {
	return fmt.Sprintf("(%s)::DOUBLE / %e", aggregate, divisor)
}

// When is an aggregate that is known only if some attempt meets a condition.
func When(condition, aggregate string) string {
	return fmt.Sprintf("CASE WHEN %s > 0 THEN %s END", Count(condition), aggregate)
}

// atLeast adds up the known part of a value. That is worth showing unless it is
// zero while other parts are unknown.
func atLeast(value string) string {
	return fmt.Sprintf("CASE WHEN %s != 0 OR count(%s) = count(*) THEN %[1]s END", Sum(value), value)
}

// tokens adds up a token count, which is zero if no attempt got an answer.
func tokens(column string) string {
	return fmt.Sprintf("CASE bool_or(counted) WHEN true THEN %s WHEN false THEN 0 END", Sum(column))
}

// Dollars converts an aggregate of picodollars.
func Dollars(aggregate string) string { return Scaled(aggregate, 1e12) }
