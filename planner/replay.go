package planner

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/trial"
	"github.com/hindcast/hindcast/planner/workload"
	"golang.org/x/sync/errgroup"
)

// A Replay is a study with the requests that it needs. It no longer needs their
// store, which may be closed to make room.
type Replay struct{ *draft }

// Load reads the requests for a study. Savings will be by some dimensions, or by team
// and model. If propose is set and the study names no change, the planner chooses some.
func Load(ctx context.Context, view *store.View, study *scenario.Study, by []metric.Dimension, propose bool) (_ *Replay, err error) {
	d, budget := newDraft(study), mostReplayed
	if d.logs, err = surveyLogs(ctx, view); err != nil {
		return nil, err
	}
	if d.Period, d.Proposed = d.logs.period, propose && study.Open() && !study.UsesReplicas(); d.Proposed {
		if study.Scenarios, err = candidates(ctx, view, d.logs.logged); err != nil {
			return nil, err
		}
		budget = mostProposed
	}
	if len(by) == 0 {
		by = []metric.Dimension{metric.Team, metric.Model}
	}
	if err := view.MakeRoom(ctx, store.UsualRoom); err != nil {
		return nil, err
	}
	if err := d.logs.load(ctx, study, by, budget); err != nil {
		return nil, err
	}
	return &Replay{d}, d.logs.complete(study)
}

// Plan answers the study.
func (r *Replay) Plan(ctx context.Context) (p *Plan, err error) {
	d, study := r.draft, r.study
	lab := newLab(ctx, d.logs, study.Baseline())
	lab.single = len(study.Scenarios) < 2
	defer func() { err = cmp.Or(err, lab.close()) }()
	if err := lab.with(ctx, func(scratch *store.Scratch) error { return d.logs.bench.Anchor(ctx, scratch, d.logs.whole) }); err != nil {
		return nil, err
	}
	if d.Proposed {
		if study.Scenarios, err = lab.shortlist(ctx, study); err != nil {
			return nil, err
		}
	}
	if d.baseline, d.results, err = lab.tryAll(ctx, study.Alternatives(), lab.try); err != nil {
		return nil, err
	}
	d.enliven()
	return d.finish(), nil
}

// A lab runs replays side by side, as many as it has scratch stores.
type lab struct {
	*logs
	today     scenario.Scenario
	single    bool                // there is one scenario, whose speed a workbook may change
	scratches chan *store.Scratch // nil stands for one that is not opened yet

	baseline, sketchBaseline func() (*trial.Run, error)
}

func newLab(ctx context.Context, l *logs, today scenario.Scenario) *lab {
	const mostAtOnce = 4 // each holds a copy of the traffic
	b := &lab{logs: l, today: today, scratches: make(chan *store.Scratch, min(runtime.GOMAXPROCS(0), mostAtOnce))}
	for range cap(b.scratches) {
		b.scratches <- nil
	}
	baselineOn := func(bench *trial.Bench) func() (*trial.Run, error) {
		return sync.OnceValues(func() (*trial.Run, error) {
			_, run, err := b.fixed(ctx, bench, scenario.Scenario{}, workload.Likely)
			return run, err
		})
	}
	b.baseline = baselineOn(l.bench)
	if b.sketchBaseline = b.baseline; l.sketch != l.bench {
		b.sketchBaseline = baselineOn(l.sketch)
	}
	return b
}

// with lends use a scratch store. use must not wait for another replay.
func (b *lab) with(ctx context.Context, use func(*store.Scratch) error) (err error) {
	scratch := <-b.scratches
	defer func() { b.scratches <- scratch }()
	if scratch == nil {
		if scratch, err = store.NewScratch(ctx, b.bench.Models, b.view.Prices); err != nil {
			return err
		}
	}
	return use(scratch)
}

func (b *lab) close() (err error) {
	for range cap(b.scratches) {
		if scratch := <-b.scratches; scratch != nil {
			err = errors.Join(err, scratch.Close())
		}
	}
	return err
}

func (b *lab) fixed(ctx context.Context, bench *trial.Bench, s scenario.Scenario, lean workload.Lean) (t *trial.Trial, run *trial.Run, err error) {
	err = b.with(ctx, func(scratch *store.Scratch) error {
		if t, err = bench.Try(s, lean, b.today.Parts...); err == nil {
			run, err = t.Fixed(ctx, scratch)
		}
		return err
	})
	return t, run, err
}

// tryAll returns the baseline, and what try makes of each scenario.
func (b *lab) tryAll(ctx context.Context, scenarios []scenario.Scenario, try func(context.Context, *result) error) (*outcome, []*result, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(b.scratches))
	baseline, results := newOutcome(Baseline, Baseline, b.today), make([]*result, len(scenarios))
	group.Go(func() error {
		run, err := b.baseline()
		if err == nil {
			b.read(baseline, run, 0, run)
		}
		return err
	})
	for i, s := range scenarios {
		name, settings := s.Title(), scenario.Scenario{Parts: slices.Concat(b.today.Parts, s.Parts)}
		results[i] = &result{Scenario: s, name: name, fixed: newOutcome(name, Fixed, settings), elastic: newOutcome(name, Elastic, settings)}
		group.Go(func() error { return try(ctx, results[i]) })
	}
	return baseline, results, group.Wait()
}

// tryFixed fills in a result under fixed demand. The scratch may be held while
// the baseline is awaited, because tryAll has started that first.
func (b *lab) tryFixed(ctx context.Context, scratch *store.Scratch, r *result) (t *trial.Trial, baseline, fixed *trial.Run, err error) {
	if t, err = b.bench.Try(r.Scenario, workload.Likely, b.today.Parts...); err != nil {
		return nil, nil, nil, err
	}
	if fixed, err = t.Fixed(ctx, scratch); err != nil {
		return nil, nil, nil, err
	}
	if baseline, err = b.baseline(); err != nil {
		return nil, nil, nil, err
	}
	r.treatments = t.Treatments
	b.read(r.fixed, fixed, timeSaved(t, baseline, fixed), baseline)
	return t, baseline, fixed, nil
}

// try fills in all of a result.
func (b *lab) try(ctx context.Context, r *result) error {
	group, ctx := errgroup.WithContext(ctx)
	var (
		leaning [3]*outcome // by lean
		chances []*outcome
	)
	group.Go(func() error {
		return b.with(ctx, func(scratch *store.Scratch) error {
			t, baseline, fixed, err := b.tryFixed(ctx, scratch, r)
			if err != nil {
				return err
			}
			if r.incomparable = r.fixed.onFleet() && baseline.Cycles == 0; r.incomparable {
				return nil
			}
			for lean := workload.Hopeful; lean <= workload.Fearful && r.estimates(b.bench.Timeouts); lean++ {
				if lean != workload.Likely || b.sketch != b.bench {
					group.Go(func() (err error) {
						leaning[lean-workload.Hopeful], err = b.sketchOut(ctx, r, lean)
						return err
					})
				}
			}
			if b.leavesToChance(r, baseline) {
				group.Go(func() (err error) {
					chances, err = b.rethrow(ctx, r, baseline)
					return err
				})
			}
			return b.tryElastic(ctx, scratch, r, t, baseline, fixed)
		})
	})
	if err := group.Wait(); err != nil {
		return err
	}
	switch {
	case r.unmeasured():
		r.forgetTimes()
	case leaning[0] != nil:
		r.setRange(leaning[1], append(chances, leaning[0], leaning[2]))
	default:
		r.setRange(nil, chances)
	}
	return nil
}

func (b *lab) tryElastic(ctx context.Context, scratch *store.Scratch, r *result, t *trial.Trial, baseline, fixed *trial.Run) error {
	elastic, err := t.Elastic(ctx, scratch, baseline, fixed)
	if err != nil {
		return err
	}
	b.read(r.elastic, elastic, 0, baseline)
	r.savings = measureSavings(t, baseline, fixed, elastic)
	r.elastic.set(Growth, number(elastic.Load/fixed.Load-1))
	r.elastic.set(LikelyGrowth, number(r.likelyGrowth))
	if b.single && len(t.Callers) > 1 && !elastic.Queued {
		r.spreads = measureSpreads(t, elastic)
	}
	return nil
}

func (r *result) unmeasured() bool {
	return slices.ContainsFunc(r.treatments, func(t *trial.Treatment) bool { return t.Unmeasured })
}
