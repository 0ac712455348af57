package analyze

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// A Phase is one part of the wait for an answer.
type Phase struct {
	Name           string
	Mean, Coverage metric.Metric
	basis          string
}

// How a phase's time is known.
const (
	measured  = "measured"
	remainder = "remainder" // what the measured phases leave
)

// Phases lists the phases in the order in which they pass. Their means are over
// the same requests, so they add up to the mean wait.
var Phases = []Phase{
	newPhase("retry", "Retry and backoff", measured, "shows_retries", "Earlier attempts and the pauses between them."),
	newPhase("gateway", "Gateway", measured, "", "Time in gateways and on the network."),
	newPhase("queue", "Queue", measured, "", "Waiting for the model server."),
	newPhase("prefill", "Prefill", measured, "", "The server reading the prompt."),
	newPhase("first_token", "First token", measured, "",
		"Network, queue and prefill together, which client timing cannot separate."),
	newPhase("decode", "Decode", measured, "", "From the first token to the last."),
	newPhase("other", "Other", remainder, "phase_other_us != 0", "The rest, and all of a call that was not streamed."),
}

// newPhase defines a phase that is known where its column is and condition, if any, holds.
func newPhase(name, label, basis, condition, help string) Phase {
	column := "phase_" + name + "_us"
	known := column + " IS NOT NULL"
	if condition != "" {
		known += " AND " + condition
	}
	timed := metric.Count("e2e_us IS NOT NULL")
	return Phase{
		Name: name, basis: basis,
		Mean: metric.New(field(name+"_ms", label, unit.Milliseconds, help),
			metric.When(known, metric.Scaled(metric.Ratio(metric.Sum(column), timed), 1e3))),
		Coverage: metric.New(field(name+"_coverage", label, unit.Share, ""), metric.Ratio(metric.Count(known), timed)),
	}
}

// PhaseNamed returns one of Phases.
func PhaseNamed(name string) Phase {
	return Phases[slices.IndexFunc(Phases, func(p Phase) bool { return p.Name == name })]
}

// Share returns the phase's part of the wait, in a row that has its metrics.
func (p Phase) Share(row table.Row) float64 {
	return unit.Ratio(p.Mean.Of(row), metric.Wait.Mean.Of(row))
}

var roughAnswers = metric.New(field("rough_answers", "", unit.Count, ""), metric.Count("rough AND e2e_us IS NOT NULL"))

func phaseMetrics() []metric.Metric {
	metrics := []metric.Metric{roughAnswers}
	for _, phase := range Phases {
		metrics = append(metrics, phase.Mean, phase.Coverage)
	}
	return metrics
}

// The columns of the phases table.
var (
	PhaseName     = field("phase", "Phase", unit.Text, "")
	PhaseMean     = field("mean_ms", "Mean", unit.Milliseconds, "Averaged over every timed answer, so that the phases add up.")
	PhaseShare    = field("share", "Share", unit.Share, "Of the whole wait.")
	PhaseBasis    = field("basis", "Basis", unit.Text, "")
	PhaseCoverage = field("coverage", "Seen in", unit.Share, "The answers whose log shows this phase.")
	PhaseMeaning  = field("meaning", "What it is", unit.Text, "")
)

// listPhases gives each known phase of each row of summary a row of its own.
func listPhases(summary *table.Table, keys []table.Field) *table.Table {
	t := table.New("phases",
		append(slices.Clone(keys), PhaseName, PhaseMean, PhaseShare, PhaseBasis, PhaseCoverage, PhaseMeaning)...)
	// Columns are looked up once, because there may be a million rows.
	numbers := func(m metric.Metric) []float64 { return summary.Column(m.Field).Numbers }
	var (
		wait, rough      = numbers(metric.Wait.Mean), numbers(roughAnswers)
		means, coverages [][]float64
		known            int
	)
	for _, phase := range Phases {
		means, coverages = append(means, numbers(phase.Mean)), append(coverages, numbers(phase.Coverage))
		known += floats.Count(unit.Known, numbers(phase.Mean))
	}
	t.Grow(known)
	for row := range summary.Rows() {
		values := slices.Grow(row.Values(keys...), len(t.Columns))
		for i, phase := range Phases {
			if mean := means[i][row.Index]; unit.Known(mean) {
				basis := phase.basis
				if basis == measured && rough[row.Index] > 0 {
					basis = "estimated"
				}
				t.Append(append(values, phase.Name, mean, unit.Ratio(mean, wait[row.Index]), basis, coverages[i][row.Index], phase.Mean.Help)...)
			}
		}
	}
	return t
}

// Traffic names a bar of the PhaseBars table.
var Traffic = field("traffic", "Traffic", unit.Text, "")

func phaseBars(total table.Row, models *table.Table) *table.Table {
	const mostModels = 8
	var means []table.Field
	for _, phase := range Phases {
		if unit.Known(phase.Mean.Of(total)) {
			means = append(means, phase.Mean.Field)
		}
	}
	t := table.New("phase_bars", append([]table.Field{Traffic}, means...)...)
	if len(means) == 0 {
		return t
	}
	t.Append(append([]any{"All traffic"}, total.Values(means...)...)...)
	timed := models.Where(func(row table.Row) bool { return metric.E2E.Samples.Of(row) > 0 })
	if timed.Len() > 1 {
		for row := range timed.Head(mostModels).Rows() {
			t.Append(append([]any{modelOf(row)}, row.Values(means...)...)...)
		}
	}
	return t
}
