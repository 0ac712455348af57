// Package trial replays a workload under a scenario, and measures the result.
//
// Make a Bench of the workload, a Trial of each scenario on it, and then a Run of
// that under each kind of demand.
//
// More traffic is first replayed as weights on the recorded requests, which is
// exact while they do not get in each other's way. Only if a limit would then be
// passed is it replayed again, with real copies that queue. Traffic on replicas
// always gets in its own way, so it is always copied.
package trial

import (
	"context"
	"slices"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/prefix"
	"github.com/hindcast/hindcast/planner/ratelimit"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/hindcast/hindcast/planner/workload"
)

// A Setting is what a Bench needs to know beside its workload.
type Setting struct {
	Conditions [][]string         // the For that each bit of Attempt.Parts stands for
	Prefills   map[string]Prefill // by model
	Prefixes   *prefix.Trace      // may be nil
	Rules      *ratelimit.Rules
	Dice       workload.Dice
	Daily      float64 // output tokens a day in them; may be unknown

	Server                *scenario.Server // nil unless some traffic goes to replicas
	MeanInput, MeanOutput float64          // tokens
}

// A Prefill is a model's first-token time as a line over uncached prompt tokens, in any unit.
type Prefill struct{ Fixed, PerToken, Margin float64 }

// A Bench is a workload that is ready for trials. Several may use it at once.
type Bench struct {
	*workload.Workload
	Setting
	Models   map[uint32]string // by the code that simulated attempts have
	Recorded *Run              // the logs as they are; without Metrics
	Crowding []Crowding        // by class

	crowds  []float32          // by attempt: others of its class in flight when it was sent
	anchors map[string]float64 // by metric: the logs' figure over a partial workload's
}

// NewBench also takes the models that scenarios may swap to.
func NewBench(ctx context.Context, w *workload.Workload, setting Setting, swaps []string) (*Bench, error) {
	b := &Bench{Workload: w, Setting: setting, Models: map[uint32]string{}, Crowding: make([]Crowding, len(w.Classes))}
	names := slices.Clone(swaps)
	for _, class := range w.Classes {
		names = append(names, class.Model)
	}
	slices.Sort(names)
	for code, name := range slices.Compact(names) {
		b.Models[uint32(code)] = name
	}
	t, err := b.Try(scenario.Scenario{}, workload.Likely)
	if err != nil {
		return nil, err
	}
	crowds := slices.Repeat([]float32{float32(unit.Unknown())}, len(w.Attempts))
	if b.Recorded, err = (&pass{Trial: t, noteCrowds: crowds}).run(ctx); err != nil {
		return nil, err
	}
	b.crowds = crowds
	if w.Clocked {
		b.findCrowding()
	}
	return b, nil
}

// Rethrown returns the bench with its nth other set of dice.
func (b *Bench) Rethrown(n int) *Bench {
	other := *b
	other.Dice = b.Dice.For(rethrowDice).For(n)
	return &other
}

// Anchor corrects a partial workload's figures from here on, so that without a
// change they are those of all the logs, which are given as Metrics.
func (b *Bench) Anchor(ctx context.Context, scratch *store.Scratch, logged table.Row) error {
	if !b.Partial {
		return nil
	}
	t, err := b.Try(scenario.Scenario{}, workload.Likely)
	if err != nil {
		return err
	}
	run, err := t.Fixed(ctx, scratch)
	if err != nil {
		return err
	}
	b.anchors = map[string]float64{}
	for _, m := range Metrics {
		if ratio := m.Of(logged) / m.Of(run.Metrics); unit.Known(ratio) && ratio > 0 {
			b.anchors[m.Name] = ratio
		}
	}
	return nil
}

// ConditionOf returns the bits of Attempt.Parts that the traffic has which meets some conditions.
func (s Setting) ConditionOf(conditions []string) uint32 {
	if i := slices.IndexFunc(s.Conditions, func(c []string) bool { return slices.Equal(c, conditions) }); i >= 0 {
		return 1 << i
	}
	return 0
}
