package planner

import (
	"context"
	"slices"

	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/trial"
	"github.com/hindcast/hindcast/planner/workload"
)

// estimates reports whether the result rests on anything that the logs do not measure.
// On replicas, a range of those would hide the fit's error, which is larger.
func (r *result) estimates(timeouts workload.Timeouts) bool {
	return !r.unmeasured() && !r.fixed.onFleet() && r.Changes() != "" && (timeouts.Estimated > 0 || r.fixed.run.Estimated+r.fixed.run.AllDecode > 0 ||
		slices.ContainsFunc(r.treatments, func(t *trial.Treatment) bool { return t.Swapped() || t.Prefilled }))
}

// sketchOut returns a result's fixed outcome at one end of its estimates, with the elastic one's growth.
func (b *lab) sketchOut(ctx context.Context, r *result, lean workload.Lean) (*outcome, error) {
	t, fixed, err := b.fixed(ctx, b.sketch, r.Scenario, lean)
	if err != nil {
		return nil, err
	}
	baseline, err := b.sketchBaseline()
	if err != nil {
		return nil, err
	}
	elastic, err := t.Elastic(ctx, nil, baseline, fixed)
	if err != nil {
		return nil, err
	}
	o := newOutcome(r.name, Fixed, r.fixed.settings)
	b.read(o, fixed, timeSaved(t, baseline, fixed), baseline)
	o.set(Growth, number(elastic.Load/fixed.Load-1))
	return o, nil
}

// leavesToChance reports whether a result depends on where added requests happened to land. A long log evens that out.
func (b *lab) leavesToChance(r *result, baseline *trial.Run) bool {
	return r.fixed.run.Queued && r.fixed.run.Load != baseline.Load && b.sketch == b.bench && !r.fixed.onFleet() && !r.unmeasured()
}

// rethrow returns a result's fixed outcome with other dice. Of nine throws in all, a tenth falls outside one time in five.
func (b *lab) rethrow(ctx context.Context, r *result, baseline *trial.Run) (outcomes []*outcome, err error) {
	const throws, mostRequests = 8, 200_000
	for n := range min(throws, mostRequests/len(b.bench.Requests)) {
		t, fixed, err := b.fixed(ctx, b.bench.Rethrown(n), r.Scenario, workload.Likely)
		if err != nil {
			return nil, err
		}
		o := newOutcome(r.name, Fixed, r.fixed.settings)
		b.read(o, fixed, timeSaved(t, baseline, fixed), baseline)
		o.set(Growth, number(unit.Unknown()))
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// setRange moves the result's figures by as much as some other outcomes differ from
// their middle. If that is nil, they are of the same workload as the result.
func (r *result) setRange(likely *outcome, others []*outcome) {
	low, high, differs := map[string]float64{}, map[string]float64{}, false
	for _, field := range rangeFigures {
		value := r.fixed.number(field)
		if field == Growth {
			value = r.elastic.number(field)
		}
		var shift float64
		if likely != nil {
			shift = value - likely.number(field)
		}
		least, most := value, value
		for _, other := range others {
			if figure := other.number(field) + shift; unit.Known(figure) {
				least, most = min(least, figure), max(most, figure)
			}
		}
		if field == TimeoutsADay {
			least = max(least, 0)
		}
		low[field.Name], high[field.Name] = least, most
		differs = differs || unit.Known(value) && !alike(least, most, 1e-4)
	}
	if differs {
		r.low, r.high = low, high
	}
}
