package analyze

import (
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// ErrorClass is the dimension of the errors table.
var ErrorClass = func() metric.Dimension {
	class := metric.Outcome
	class.Field = field("error_class", "Error class", unit.Text, "")
	return class
}()

var (
	followed = metric.New(metric.Field("retried_attempts", "Retried", unit.Count, "Those that another attempt followed.",
		metric.Attempts.Missing),
		metric.When("shows_retries", metric.Count("superseded")))
	chainLength = metric.NewDimension(field("attempts", "Attempts made", unit.Count, ""), "coalesce(number, 1)")
	inferred    = metric.New(field("inferred", "Inferred", unit.Count,
		"Requests whose attempts share no id, and were linked because one followed another's failure."),
		metric.Count("is_request AND inferred"))
	retryWait = metric.New(field("retry_wait_mean_ms", "Mean wait before the last", unit.Milliseconds, ""),
		metric.Scaled(metric.Mean("retry_us"), 1e3))
)

// errorsQuery sums what each class of error wasted.
func errorsQuery(by []metric.Dimension) metric.Query {
	return metric.Query{
		Name: "errors", By: metric.With(by, ErrorClass), Where: "failed",
		Metrics: []metric.Metric{
			metric.FailedAttempts, followed, metric.WastedTime, metric.WastedInput, metric.WastedOutput,
			metric.WastedMoney, metric.UnpricedFailures,
		},
	}
}

// chainsQuery counts requests by how many attempts they took.
func chainsQuery(by []metric.Dimension) metric.Query {
	return metric.Query{
		Name: "retry_chains", By: metric.With(by, chainLength), Where: "is_request AND shows_retries",
		Metrics: []metric.Metric{metric.Requests, metric.Failed, retryWait, inferred},
	}
}

// worstError names the class that ended most requests. Attempts that were retried ended none.
func (a *analyst) worstError() string {
	counts, worst := map[string]float64{}, ""
	for row := range a.Errors.Rows() {
		class := row.Text(ErrorClass.Field)
		counts[class] += metric.FailedAttempts.Of(row)
		if retried := followed.Of(row); unit.Known(retried) {
			counts[class] -= retried
		}
		if counts[class] > counts[worst] {
			worst = class
		}
	}
	return worst
}

// top returns the row with the most of something. t must have rows.
func top(t *table.Table, m metric.Metric) table.Row { return t.Descending(m.Field).Row(0) }
