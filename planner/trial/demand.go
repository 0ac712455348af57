package trial

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/workload"
)

// Fixed replays the same requests. Without a scratch, the run has no Metrics.
func (t *Trial) Fixed(ctx context.Context, scratch *store.Scratch) (*Run, error) {
	return t.replay(ctx, scratch, nil, false)
}

// replay is told whether the scratch holds the attempts that the trial has when none waits.
func (t *Trial) replay(ctx context.Context, scratch *store.Scratch, growth []float64, held bool) (*Run, error) {
	unlimited := func() *pass {
		return &pass{Trial: t, growth: growth, thorough: scratch != nil, queued: len(t.fleets) > 0}
	}
	if !t.limited() {
		return unlimited().measure(ctx, scratch, held)
	}
	first := unlimited()
	free, err := first.run(ctx)
	switch queued := err == nil && passesLimit(free, first.unit); {
	case err != nil, !queued && scratch == nil:
		return free, err
	case !queued:
		run, err := unlimited().measure(ctx, scratch, held)
		if err != nil {
			return nil, err
		}
		return run, t.gaugeCopies(ctx, run, free)
	}
	if !free.Queued {
		t.undelayed = free.Took
	}
	run, err := t.queue(ctx, scratch, growth)
	if err != nil {
		return nil, err
	}
	// What a limit would need to be shows only in traffic that it has not shaped.
	run.Pools, run.Units = free.Pools, free.Units
	for i := range run.Gates {
		run.Gates[i].Needed, run.Gates[i].Sustained = free.Gates[i].Needed, free.Gates[i].Sustained
	}
	if scratch == nil {
		return run, nil
	}
	return run, t.gaugeCopies(ctx, run, free)
}

// gaugeCopies finds what limits a run's added requests need as copies, given the same run without limits.
// Copies are spread out, so that is mostly less than weights suggest, and it decides whether any is held up.
func (t *Trial) gaugeCopies(ctx context.Context, run, free *Run) (err error) {
	if free.Load <= 1+rounding {
		return nil
	}
	if !free.Queued {
		free, err = (&pass{Trial: t, growth: free.pass.growth, queued: true}).run(ctx)
	}
	switch {
	case errors.Is(err, ErrTooMuch): // the estimate from weights will do
		return nil
	case err != nil:
		return err
	}
	for i := range run.Pools {
		run.Pools[i].Copied = free.Pools[i].Peak
	}
	for i := range run.Gates {
		run.Gates[i].Copied = free.Gates[i].Needed
	}
	return nil
}

// queue replays copies against the limits.
func (t *Trial) queue(ctx context.Context, scratch *store.Scratch, growth []float64) (*Run, error) {
	return (&pass{Trial: t, growth: growth, queued: true, limiting: true}).measure(ctx, scratch, false)
}

// fillThinned gives the requests that thinning left out the time that they take when
// nothing waits, plus the mean delay of the others.
func (p *pass) fillThinned(ctx context.Context) error {
	if !slices.Contains(p.carried, 0) {
		return nil
	}
	if p.undelayed == nil {
		run, err := (&pass{Trial: p.Trial}).run(ctx)
		if err != nil {
			return err
		}
		p.undelayed = run.Took
	}
	var delay, replayed float64
	for i, copies := range p.carried {
		delay, replayed = delay+copies*(p.Took[i]-p.undelayed[i]), replayed+copies
	}
	for i, copies := range p.carried {
		if copies == 0 {
			p.Took[i] = max(p.undelayed[i]+delay/max(replayed, 1), 0)
		}
	}
	return nil
}

func (t *Trial) sources() int { return len(t.Callers) + len(t.cohorts) }

// sourceOf returns whose demand a request is: its caller's, or else that of all
// unfollowed traffic that the scenario treats alike.
func (t *Trial) sourceOf(r *workload.Request) int {
	if r.Caller != 0 {
		return int(r.Caller)
	}
	return len(t.Callers) + int(t.TreatmentOf(r).cohort)
}

// laps returns how many times a caller gets through its run of requests in the time
// that it had. Any growth beyond that is replayed as further callers.
func (p *pass) laps(r *workload.Request) float64 {
	const most = 4 // which bounds the work of a pass
	if p.growth == nil || !r.InRun() {
		return 1
	}
	return min(max(p.growth[p.sourceOf(r)], 1), most)
}

// Growth returns how many requests a run has for each of some traffic's under fixed demand.
func (r *Run) Growth(of *workload.Request) float64 { return r.pass.growth[r.pass.sourceOf(of)] }

// DecodeShares returns, by request, the share of its source's cycles that is decoding.
func (r *Run) DecodeShares() []float64 {
	t := r.pass.Trial
	decode, cycles := make([]float64, t.sources()), make([]float64, t.sources())
	for i := range t.Requests {
		of := &t.Requests[i]
		source, weight := t.sourceOf(of), r.Weight(of)
		decode[source], cycles[source] = decode[source]+weight*float64(r.Decoding[i]), cycles[source]+weight*(r.Took[i]+seconds(of.Pause))
	}
	shares := make([]float64, len(t.Requests))
	for i := range shares {
		if source := t.sourceOf(&t.Requests[i]); cycles[source] > 0 {
			shares[i] = decode[source] / cycles[source]
		}
	}
	return shares
}

// Elastic lets callers fill the time that a fixed run saves on the baseline's.
// Each makes as many more requests as its cycle is shorter. A scratch must be
// the one that has just measured the fixed run.
func (t *Trial) Elastic(ctx context.Context, scratch *store.Scratch, baseline, fixed *Run) (*Run, error) {
	sources := t.sources()
	growth, after := make([]float64, sources), make([]float64, sources)
	var budget float64 // the time that callers have
	for i := range t.Requests {
		r := &t.Requests[i]
		source, weight, pause := t.sourceOf(r), fixed.Weight(r), seconds(r.Pause)
		had := weight * (baseline.Took[i] + pause) * t.streams(t.TreatmentOf(r))
		growth[source], after[source], budget = growth[source]+had, after[source]+weight*(fixed.Took[i]+pause), budget+had
	}
	for source := range growth {
		if growth[source] /= after[source]; !(growth[source] > 0) || math.IsInf(growth[source], 0) {
			growth[source] = 1
		}
	}
	crowded := slices.ContainsFunc(t.Crowding, Crowding.Shown)
	if t.limited() || crowded || fixed.Queued {
		var err error
		if growth, err = t.balance(ctx, growth, budget, baseline, fixed); err != nil {
			return nil, err
		}
	}
	return t.replay(ctx, scratch, growth, !fixed.Queued && !crowded)
}

// streams is the factor on callers' time that a higher concurrency limit gives.
// A replay cannot see demand that the recorded client's own limit held back.
func (t *Trial) streams(tr *Treatment) float64 {
	limit := tr.Levers[scenario.Concurrency]
	heldBack := limit.To > limit.From && math.Abs(t.Recorded.InFlight-limit.From) <= 0.05*limit.From+1
	if limit.From > 0 && (heldBack || !t.Clocked) {
		return limit.To / limit.From
	}
	return 1
}

// balance scales the growth until the queues that it causes leave callers just
// the time that they had. That time rises at least in proportion to the scale, so
// a first guess brackets the answer, and the Illinois method closes in on it.
//
// Relief from a long queue, or a quick idle server, suggests a growth far beyond what
// gets through, and too large to replay. It is approached from below, by doubling.
func (t *Trial) balance(ctx context.Context, growth []float64, budget float64, baseline, fixed *Run) ([]float64, error) {
	const tolerance, mostSteps = 0.005, 12
	type guess struct{ scale, excess float64 } // logarithms
	var (
		scaled     []float64
		last, kept guess
		queued     = fixed.Queued
	)
	var scale float64
	if baseline.Queued || len(t.fleets) > 0 {
		guessed := &Run{Took: fixed.Took, pass: &pass{Trial: t, growth: growth}}
		guessed.addUp()
		scale = min(math.Log(2*fixed.Load/guessed.Load), 0)
	}
	for range mostSteps {
		before := scaled
		scaled = slices.Clone(growth)
		for i := range scaled {
			scaled[i] *= math.Exp(scale)
		}
		replay := func() (*Run, error) { return t.replay(ctx, nil, scaled, false) }
		if queued {
			replay = func() (*Run, error) { return t.queue(ctx, nil, scaled) }
		}
		run, err := replay()
		if err != nil {
			return nil, err
		}
		now := guess{scale, math.Log(run.Cycles / budget)}
		if !(math.Abs(now.excess) > tolerance) || math.IsInf(now.excess, 0) {
			break
		}
		// What a limit refuses takes no time, so no amount of it would fill any.
		if kept.excess == 0 && max(now.excess, last.excess) < 0 && now.excess-last.excess < (now.scale-last.scale)/2 {
			return before, nil
		}
		if now.excess*last.excess < 0 {
			kept = last
		} else {
			kept.excess /= 2
		}
		longestStep := max(math.Ln2, math.Log(fixed.Load/run.Load)) // a load that was replayed is not too large
		if last, queued, scale = now, run.Queued, now.scale+min(-now.excess, longestStep); kept.excess != 0 {
			scale = now.scale - now.excess*(now.scale-kept.scale)/(now.excess-kept.excess)
		}
		if kept.excess != 0 && math.Abs(now.scale-kept.scale) < tolerance {
			break
		}
	}
	return scaled, nil
}
