package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner/capacity"
	"github.com/hindcast/hindcast/planner/serving"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) capacityCommand() *cli.Command {
	const load, sizing = "Loads to predict:", "Sizing:"
	return &cli.Command{
		Name:      "capacity",
		Usage:     "fit a server to benchmarks and logs, and find how much it takes",
		UsageText: "hindcast capacity LOGS... [OPTIONS]",
		Description: `LOGS are benchmark results at several loads, logs of your own servers, or both.
Other logs among them are the traffic to size replicas for.

Examples:
  hindcast capacity sample-traces/sweep --require 'ttft_p99_ms<=1000' -o capacity.xlsx
  hindcast capacity sample-traces/sweep --concurrency 12,24,96 --input-tokens 2k
  hindcast capacity sample-traces/sweep --peak 40 --hourly-price 3.50 --api-model gpt-5.4-mini`,
		Flags: slices.Concat(
			textFlags(load,
				"concurrency", "the clients' cap, as a `LIST` such as 8,16,32",
				"rate", "requests a second, as a `LIST`",
				"arrivals", "their `PATTERN`: poisson or even",
				"requests", "the `NUMBER` in a run; without it, the steady state",
				"input-tokens", "`TOKENS` in the mean prompt",
				"output-tokens", "`TOKENS` in the mean reply"),
			textFlags(sizing,
				"replicas", "the LOGS come from `N` replicas of your own",
				"peak", "size for this `RATE` of requests a second, not the logs' own peak",
				"volume", "a `FACTOR` on the traffic, such as 2x",
				"growth", "the traffic's growth in a month, as a `SHARE` such as 10%",
				"months", "size for the traffic after `N` months of that (default: 3)",
				"headroom", "the `SHARE` of each replica to keep free (default: 30%)",
				"spares", "the `NUMBER` of replicas beyond those needed (default: 1)",
				"hourly-price", "what one replica costs an hour, in `USD`",
				"api-model", "the `NAME` of a model to compare that cost with"),
			[]cli.Flag{requireFlag(sizing, "'ttft_p99_ms<=1s' or 'decode_tps>=30'")}, inputFlags(), outputFlags()),
		Action: s.capacity,
	}
}

func (s *session) capacity(c *cli.Context) error {
	question, err := parseCapacityQuestion(c)
	if err != nil {
		return err
	}
	in, out, err := s.parseInputAndOutput(c, c.Args().Slice())
	if err != nil {
		return err
	}
	return s.withView(c.Context, in, func(view *store.View) error {
		s.progress.say("Fitting")
		answer, err := capacity.Ask(c.Context, view, question)
		if err != nil {
			return in.blameSelection(c.Context, view, err)
		}
		s.unmet, answer.Notes = answer.Unmet, append(analyze.SourceNotes(view), answer.Notes...)
		if question.HourlyPrice > 0 { // which is set beside what the traffic cost
			notes, err := analyze.PriceNotes(c.Context, view)
			if err != nil {
				return err
			}
			answer.Notes = append(answer.Notes, notes...)
		}
		return s.emit(c.Context, out, reports.Capacity(in.Setting, answer))
	})
}

func parseCapacityQuestion(c *cli.Context) (q capacity.Question, err error) {
	const mostLoads, mostVolume = 100, 1e6
	f := &amounts{Context: c}
	q = capacity.Question{
		Replicas: f.whole("replicas", 0, 1, 1000), Spares: f.whole("spares", 1, 0, 1000), APIModel: c.String("api-model"),
		Input: f.one("input-tokens", quantity.Count, 0, 1, 1e6), Output: f.one("output-tokens", quantity.Count, 0, 2, 1e6),
		Peak: f.one("peak", quantity.Rate, 0, 1e-3, 1e6), Volume: f.one("volume", quantity.Factor, 0, 1e-3, mostVolume),
		Headroom: f.one("headroom", quantity.Factor, 0.3, 0, 0.9), HourlyPrice: f.one("hourly-price", quantity.Dollars, 0, 1e-3, 1e6),
	}
	if months := f.one("months", quantity.Count, 3, 0, 24); c.IsSet("growth") {
		growth := f.growth()
		q.Volume = cmp.Or(q.Volume, 1) * math.Pow(1+growth, months)
	} else if c.IsSet("months") {
		return q, usagef("--months needs --growth")
	}
	if q.Volume > mostVolume {
		return q, usagef("that growth multiplies the traffic by more than a million; give fewer --months")
	}
	burstiness, known := map[string]float64{"": 1, "poisson": 1, "even": serving.Even}[strings.ToLower(c.String("arrivals"))]
	if !known {
		return q, usagef("--arrivals must be poisson or even")
	}
	requests := f.whole("requests", 0, 1, 1e6)
	for _, streams := range f.list("concurrency", quantity.Count, 1, 20_000) {
		for _, rate := range f.list("rate", quantity.Rate, 1e-3, 1e5) {
			if streams+rate > 0 || requests > 0 {
				q.Loads = append(q.Loads, serving.Load{Concurrency: f.exact("concurrency", streams), Rate: rate, Burstiness: burstiness, Requests: requests})
			}
		}
	}
	if len(q.Loads) > mostLoads {
		return q, usagef("that is more than %d loads to predict", mostLoads)
	}
	if q.Require, err = parseRequirements(c, capacity.Requirable()); err != nil {
		return q, err
	}
	for _, condition := range q.Require {
		if condition.AtLeast != (condition.Field == capacity.DecodeSpeed) {
			return q, usagef("--require: bound a latency from above, or decode_tps from below")
		}
	}
	return q, f.err
}
