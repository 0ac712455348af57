package trial

import (
	"maps"
	"slices"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/ratelimit"
	"github.com/hindcast/hindcast/planner/workload"
)

// A Run is how a trial went under one kind of demand.
type Run struct {
	Summary
	Took     []float64 // seconds by request: from its start to its end, retries and queues included
	Decoding []float32 // seconds by request, unless the run is Queued
	pass     *pass
}

// A Summary is all of a run that is small. Its totals are over the whole period
// of the logs, and its times are in seconds.
type Summary struct {
	Metrics table.Row
	Totals
	Queued bool // requests were copied, and limits or replicas could hold them up

	Load     float64 // the mean number of requests for each recorded one
	Waiting  float64 // that callers did
	Cycles   float64 // the same, with their pauses
	Flow     Rate    // of attempts a second, as they end
	InFlight float64 // the most attempts at once
	Pools    []Pool
	Gates    []Gate
	Units    []Units

	Fleets      []Fleet
	AllOnFleets bool // no traffic stays with a provider
}

// Totals are what a replay knows and a log would not show.
type Totals struct {
	Busy       float64 // in attempts that were sent
	Answering  float64 // in answers that have a duration, apart from queues
	Answers    float64 // that have a duration
	Decode     float64
	Estimated  float64 // the part of Decode that comes from an assumed speed
	Untimed    float64 // the part of Estimated that is in answers without a duration
	AllDecode  float64 // the part of Decode in answers that were too quick for the assumed speed
	Unexplored float64 // answers whose decode time cannot even be estimated
	Capped     float64 // answers that the output cap cut off
	Rescued    float64 // recorded timeouts that were answered
	Stopped    float64 // attempts that the replay refused or timed out, and the logs did not
	Queueing   float64 // for a slot or a limiter
	Longest    float64 // that one attempt queued, or waited for a replica's first token
}

// A Pool is the use of a concurrency limit.
type Pool struct {
	poolSpec
	Rate // of attempts in flight, had none waited

	Copied float64 // the same peak among copies; 0 if none were replayed
}

// A Gate is the use of some rate limits.
type Gate struct {
	gateSpec
	Needed, Sustained ratelimit.Amounts // a minute, had none waited
	Copied            ratelimit.Amounts // what copies needed; 0 if none were replayed
	Held, Settled     ratelimit.Amounts // in all
	Throttled, Waited float64           // attempts, and their wait
}

// Units is the provisioned throughput that a model's traffic fills.
type Units struct {
	ratelimit.PTUModel
	Azure bool // the traffic goes there today
	Rate       // in the mean over a minute
}

type tally struct {
	Run
	carried  []float64   // by request: the weight behind Took
	inFlight []float64   // by pool
	occupied []rateMeter // by pool: seconds of attempts that end in a second
	all      float64
	crowd    []float64 // by class
	attempts rateMeter
	gauges   []*ratelimit.Gauge
	units    map[string]*unitMeter // by model
	unitsOf  []*unitMeter          // by treatment
}

type unitMeter struct {
	Units
	meter rateMeter
}

func seconds[T request.Micros | float64](micros T) float64 {
	return float64(micros) / float64(request.Second)
}

func (p *pass) startTally() {
	p.tally = tally{
		inFlight: make([]float64, len(p.pools)), crowd: make([]float64, len(p.Classes)),
		attempts: newRateMeter(request.Second), units: map[string]*unitMeter{},
		Run: Run{Took: make([]float64, len(p.Requests)), Summary: Summary{Queued: p.queued}, pass: p},
	}
	p.Fleets, p.AllOnFleets = slices.Clone(p.fleets), !slices.ContainsFunc(p.Treatments, func(t *Treatment) bool { return !t.OnFleet() })
	if p.queued {
		p.carried = make([]float64, len(p.Requests))
	} else {
		p.Decoding = make([]float32, len(p.Requests))
	}
	for _, spec := range p.pools {
		p.Pools, p.occupied = append(p.Pools, Pool{poolSpec: spec}), append(p.occupied, newRateMeter(request.Second))
	}
	for _, spec := range p.gates {
		var gauge *ratelimit.Gauge
		if spec.Rule != nil && p.Clocked && !p.limiting && (p.thorough || spec.limited()) {
			gauge = ratelimit.NewGauge(spec.Rule)
		}
		p.Gates, p.gauges = append(p.Gates, Gate{gateSpec: spec}), append(p.gauges, gauge)
	}
	for _, tr := range p.Treatments {
		model, sold := p.Rules.PTU(tr.Target.Model)
		if sold && p.Clocked && p.thorough && p.units[model.Name] == nil {
			p.units[model.Name] = &unitMeter{Units{PTUModel: model}, newRateMeter(request.Minute)}
		}
		meter := p.units[model.Name]
		if p.unitsOf = append(p.unitsOf, meter); meter != nil && tr.Rule.Name == "azure" {
			meter.Azure = true
		}
	}
}

func (p *pass) sent(c *call) {
	s := &c.State
	p.inFlight[c.Pool], p.all = p.inFlight[c.Pool]+s.present, p.all+s.present
	p.Pools[c.Pool].Peak, p.InFlight = max(p.Pools[c.Pool].Peak, p.inFlight[c.Pool]), max(p.InFlight, p.all)
	if class := s.treatment.targetClass; class != workload.None {
		p.crowd[class] += s.present
	}
	if gauge := p.gauges[c.Gate]; gauge != nil {
		gauge.Take(c.Sent, c.Held, s.present)
	}
	if u, w := p.unitsOf[p.treatmentOf[s.attempt]], &s.work; u != nil && c.Gate != 0 && !s.treatment.OnFleet() {
		u.meter.add(c.Sent, s.present*u.Units.Units(float64(w.Input.OrZero()), float64(w.CacheRead.OrZero()), float64(w.Output.OrZero())))
	}
}

func (p *pass) ended(c *call) {
	s, gate := &c.State, &p.Gates[c.Gate]
	if s.outcome != request.UsageOnly {
		p.attempts.add(c.Ended, s.present)
	}
	if c.Sent > c.Ready || c.Refused {
		queued := seconds(c.Sent - c.Ready)
		p.Queueing, p.Longest = p.Queueing+s.weight*queued, max(p.Longest, queued)
		if c.Sent > c.Seated || c.Refused {
			gate.Throttled, gate.Waited = gate.Throttled+s.weight, gate.Waited+s.weight*seconds(c.Sent-c.Seated)
		}
	}
	if s.outcome.Failed() && !p.Attempts[s.attempt].Outcome.Failed() {
		p.Stopped += s.weight
	}
	if c.Refused {
		return
	}
	p.inFlight[c.Pool], p.all = p.inFlight[c.Pool]-s.present, p.all-s.present
	if class := s.treatment.targetClass; class != workload.None {
		p.crowd[class] -= s.present
	}
	if gauge := p.gauges[c.Gate]; gauge != nil {
		gauge.Settle(c.Ended, c.Sent, c.Held, c.Settled, s.present)
	}
	for meter := range gate.Held {
		gate.Held[meter] += s.weight * c.Held[meter]
		gate.Settled[meter] += s.weight * c.Settled[meter]
	}
	if c.Pool != 0 {
		p.occupied[c.Pool].add(c.Ended, s.present*seconds(c.Ended-c.Sent))
	}
	p.Busy += s.weight * seconds(c.Ended-c.Sent)
	if s.outcome <= request.Answered {
		p.addAnswer(s)
	}
}

func (p *pass) addAnswer(s *caller) {
	w, a := &s.work, &p.Attempts[s.work.from]
	decode := s.weight * seconds(w.decode)
	if p.Decode += decode; !p.queued {
		p.Decoding[s.request] = float32(seconds(w.decode))
	}
	switch {
	case w.modelled:
	case w.estimated && !a.Duration.Known():
		p.Estimated, p.Untimed = p.Estimated+decode, p.Untimed+decode
	case w.estimated:
		p.Estimated += decode
	case !a.Decode.Known() && w.decode > 0:
		p.AllDecode += decode
	case !a.Decode.Known() && a.Output.OrZero() > 1:
		p.Unexplored += s.weight
	}
	if a.Duration.Known() || !p.Timed || w.modelled {
		p.Answers, p.Answering = p.Answers+s.weight, p.Answering+s.weight*seconds(w.lead+w.decode)
	}
	if w.capped {
		p.Capped += s.weight
	}
	if w.from != s.attempt {
		p.Rescued += s.weight
	}
}

func (p *pass) answered(s *caller, took request.Micros) {
	if !p.queued {
		p.Took[s.request] = seconds(took)
		return
	}
	p.carried[s.request]++
	p.Took[s.request] += (seconds(took) - p.Took[s.request]) / p.carried[s.request]
}

func (p *pass) result() *Run {
	run := &p.Run
	run.Flow = p.attempts.rate()
	for i, gauge := range p.gauges {
		if gauge != nil {
			run.Gates[i].Needed, run.Gates[i].Sustained = gauge.Needed(), gauge.Sustained()
		}
	}
	for i := range run.Pools {
		run.Pools[i].Sustained = min(p.occupied[i].rate().Sustained, run.Pools[i].Peak) // by Little's law
	}
	run.Pools, run.Gates = run.Pools[1:], run.Gates[1:]
	for _, name := range slices.Sorted(maps.Keys(p.units)) {
		u := p.units[name]
		u.Rate = u.meter.rate()
		run.Units = append(run.Units, u.Units)
	}
	if run.addUp(); !p.Clocked {
		run.Flow, run.InFlight = Rate{unit.Unknown(), unit.Unknown()}, unit.Unknown()
	}
	return run
}

func (r *Run) addUp() {
	var recorded, replayed float64
	r.Waiting, r.Cycles = 0, 0
	for i := range r.pass.Requests {
		of := &r.pass.Requests[i]
		weight := r.Weight(of)
		recorded, replayed = recorded+float64(of.Weight*of.Stands), replayed+weight
		r.Waiting, r.Cycles = r.Waiting+weight*r.Took[i], r.Cycles+weight*(r.Took[i]+seconds(of.Pause))
	}
	r.Load = replayed / recorded
}

// Weight returns how many requests of the run a recorded one stands for.
func (r *Run) Weight(of *workload.Request) float64 {
	return float64(of.Weight*of.Stands) * r.pass.load(of)
}
