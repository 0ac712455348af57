package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/serving"
)

// A figure is a column that is read from serving.Figures.
type figure struct {
	table.Field
	of func(*serving.Figures) float64
}

const overloaded = "the server cannot keep up, so latency grows for as long as the load lasts"

func latency(l serving.Latency, statistic int) figure {
	d := [...]metric.Distribution{serving.TTFT: metric.TTFT, serving.TPOT: metric.TPOT, serving.E2E: metric.E2E}[l]
	field := d.All()[statistic].Field
	field.Missing = overloaded
	return figure{field, func(f *serving.Figures) float64 { return f.Latencies[l][statistic] }}
}

var (
	throughput = figure{metric.Field("output_tps", "Throughput", unit.TPS, "Output tokens a second, over all streams.", ""),
		func(f *serving.Figures) float64 { return f.Throughput }}
	inFlight = figure{metric.Field("in_flight", "Requests in flight", unit.Number, "In the mean.", overloaded),
		func(f *serving.Figures) float64 { return f.InFlight }}
	decodeSpeed = figure{metric.Field("decode_tps", "Decode speed", unit.TPS, "Of one stream: the inverse of mean TPOT.", overloaded),
		func(f *serving.Figures) float64 { return 1000 / f.Latencies[serving.TPOT][serving.Mean] }}

	means = []figure{throughput, latency(serving.TTFT, serving.Mean), latency(serving.TPOT, serving.Mean), latency(serving.E2E, serving.Mean)}
	tails = []figure{latency(serving.TTFT, serving.P99), latency(serving.E2E, serving.P99)}
	keys  = slices.Concat(means, tails)

	// requirable figures all get worse as the load rises.
	requirable = func() []figure {
		all := []figure{decodeSpeed}
		for l := range latencyNames {
			for statistic := range serving.Deviation {
				all = append(all, latency(serving.Latency(l), statistic))
			}
		}
		return all
	}()
	everything = slices.Concat([]figure{throughput, inFlight}, requirable)
)

// Requirable returns the figures that a requirement may bound.
func Requirable() []table.Field { return fieldsOf(requirable) }

func figureNamed(name string) figure {
	return everything[slices.IndexFunc(everything, func(f figure) bool { return f.Name == name })]
}

func fieldsOf(figures []figure) (fields []table.Field) {
	for _, f := range figures {
		fields = append(fields, f.Field)
	}
	return fields
}

func valuesOf(figures []figure, of serving.Figures) (values []any) {
	for _, f := range figures {
		values = append(values, f.of(&of))
	}
	return values
}

// variants describes columns that hold another kind of value of some figures.
func variants(figures []figure, prefix, label string, measure func(unit.Unit) unit.Unit, missing string) []table.Field {
	fields := fieldsOf(figures)
	for i, f := range fields {
		fields[i] = metric.Field(prefix+f.Name, fmt.Sprintf(label, f.Label), measure(f.Unit), "", missing)
	}
	return fields
}

func sameUnit(u unit.Unit) unit.Unit { return u }

const (
	notSet     = "none was set"
	notReached = "it lies beyond the loads that were measured"
	noLoad     = "no load meets the requirements"
	noPrice    = "no --hourly-price was given"
	noAPI      = "that takes --hourly-price, and --api-model or logs with costs"
	noDays     = "that takes --hourly-price, and logs with dates"
)

// The columns that reports lay out.
var (
	Deployment   = metric.Field("deployment", "Deployment", unit.Text, "", "")
	LoadName     = metric.Field("load", "Load", unit.Text, "", "")
	Streams      = metric.Field("concurrency", "Streams", unit.Count, "The clients' cap on requests in flight.", notSet)
	Extrapolated = metric.Field("extrapolated", "Beyond the data", unit.Flag, "Outside the loads or the sizes of request that were measured.", "")
	Meets        = metric.Field("meets", "Meets the requirements", unit.Flag, "", "there are none")
	InFlight     = inFlight.Field
	DecodeSpeed  = decodeSpeed.Field
	Means        = fieldsOf(means)
	Keys         = fieldsOf(keys)
	lows         = variants(keys, "low_", "%s, low", sameUnit, overloaded)
	highs        = variants(keys, "high_", "%s, high", sameUnit, "the server may not keep up")
	Fits         = variants(means, "fitted_", "%s, fitted", sameUnit, "")
	Steadies     = variants(means, "steady_", "%s, steady", sameUnit, "")
	Bound        = metric.Field("bound", "End", unit.Text, "", "")
	Source       = metric.Field("source", "Measured in", unit.Text, "", "")

	sizeFields = []table.Field{
		metric.Field("input_tokens", "Input tokens", unit.Count, "Of the mean request.", ""),
		metric.Field("output_tokens", "Output tokens", unit.Count, "Of the mean request.", ""),
	}
	loadFields = slices.Concat([]table.Field{
		LoadName, Streams,
		metric.Field("rate_rps", "Requests a second", unit.Number, "That are offered.", notSet),
		metric.Field("requests", "Requests", unit.Count, "In the run.", "it is the steady state"),
	}, sizeFields)
)

func newAnswer() *Answer {
	newTable := func(name string, fields ...[]table.Field) *table.Table {
		return table.New(name, append([]table.Field{Deployment}, slices.Concat(fields...)...)...)
	}
	field := func(name, label string, measure unit.Unit, help, missing string) []table.Field {
		return []table.Field{metric.Field(name, label, measure, help, missing)}
	}
	errorFields := variants(slices.Concat(means, tails), "", "%s", func(unit.Unit) unit.Unit { return unit.Share }, "fewer than three levels measure it")
	for i := range errorFields {
		errorFields[i].Name, errorFields[i].Help = strings.TrimSuffix(errorFields[i].Name, "_ms")+"_error", "Its median error."
	}
	measured := fieldsOf(keys)
	for i := range measured {
		measured[i].Missing = "it was not recorded"
	}
	return &Answer{
		Predictions: newTable("predictions", loadFields, fieldsOf(everything), lows, highs, []table.Field{Extrapolated, Meets}),
		Ranges:      newTable("ranges", []table.Field{LoadName, Bound}, Keys),
		Capacity: newTable("capacity", sizeFields,
			field("measured_concurrency", "Most streams measured", unit.Count, "On one replica.", ""),
			field("knee_concurrency", "Streams at the knee", unit.Count, "Beyond it, latency grows faster than throughput.", notReached),
			field("saturation_concurrency", "Streams at saturation", unit.Count, "Twice as many add less than a tenth to throughput.", notReached),
			field("fall_share", "Fall in throughput past it", unit.Share, "As measured.", "none was measured"),
			field("best_concurrency", "Best concurrency", unit.Count, "The most that still help, were measured and meet the requirements.", noLoad),
			field("best_output_tps", "Throughput there", unit.TPS, "", noLoad),
			field("max_rate_rps", "Highest requests a second", unit.Number, "For one replica, arriving at random.", noLoad),
			field("low_max_rate_rps", "That rate, low", unit.Number, "", noLoad),
			field("high_max_rate_rps", "That rate, high", unit.Number, "", noLoad),
			field("limited_by", "Limited by", unit.Text, "A requirement, a fall in throughput, saturation, or the measurements.", noLoad),
			field("cost_usd_per_million", "Cost of a million output tokens", unit.USD, "At that rate, around the clock.", noPrice),
			field("api_usd_per_million", "The same from the API", unit.USD, "Their input included.", noAPI),
			field("break_even_requests_per_day", "Break-even requests a day", unit.Count, "At which one replica costs what the API does.", noAPI),
			field("break_even_share", "Break-even use of a replica", unit.Share, "", noAPI)),
		Sizing: newTable("sizing",
			field("peak_rate_rps", "Requests a second at the peak", unit.Number, "", ""),
			field("replicas", "Replicas, with spares", unit.Count, "", noLoad),
			field("low_replicas", "Replicas, low", unit.Count, "", noLoad), field("high_replicas", "Replicas, high", unit.Count, "", noLoad),
			field("spares", "Spares", unit.Count, "", ""),
			variants(keys, "", "%s at the peak", sameUnit, "it was not simulated"),
			field("cost_usd_per_day", "Cost a day", unit.USD, "", noPrice),
			field("cost_usd_per_million", "Cost of a million output tokens", unit.USD, "Idle hours and spares included.", noDays),
			field("api_usd_per_day", "The API's cost a day", unit.USD, "", "that takes logs with dates, and their cost or --api-model")),
		Errors:   newTable("errors", field("held_out", "Hidden from the fit", unit.Text, "", ""), errorFields),
		Curve:    newTable("curve", []table.Field{Streams, DecodeSpeed}, Keys, []table.Field{Extrapolated}),
		Measured: newTable("measured", []table.Field{Source}, loadFields, []table.Field{InFlight}, measured, Fits),
		Plotted:  newTable("plotted", []table.Field{InFlight}, Means, Fits, Steadies),
		Servers:  newTable("servers", serverFields),
	}
}

func loadValues(l serving.Load) []any {
	return []any{describe(l), unit.UnlessZero(l.Concurrency), unit.UnlessZero(l.Rate), unit.UnlessZero(l.Requests - l.WarmUp - l.CoolDown), l.Input, l.Output}
}

func (a *Answer) add(ctx context.Context, s *study) error {
	a.Deployments = append(a.Deployments, s.name)
	row := func(t *table.Table, values ...[]any) { t.Append(append([]any{s.name}, slices.Concat(values...)...)...) }
	for _, p := range s.predictions {
		meets := unit.Unknown()
		if len(s.Require) > 0 {
			meets = unit.Truth(s.missed(p.Figures) == nil)
		}
		row(a.Predictions, loadValues(p.load), valuesOf(everything, p.Figures), valuesOf(keys, p.Low), valuesOf(keys, p.High),
			[]any{unit.Truth(p.Beyond.Any()), meets})
		row(a.Ranges, []any{describe(p.load), "low"}, valuesOf(keys, p.Low))
		row(a.Ranges, []any{describe(p.load), "high"}, valuesOf(keys, p.High))
	}
	a.Unmet = a.Unmet || len(s.failing()) > 0 || !(s.rate.likely > 0) && len(s.Require) > 0
	drop := unit.Unknown()
	if s.fall != nil {
		drop = s.fall.share()
	}
	row(a.Capacity, []any{
		s.work.Input, s.work.Output, s.highest(), s.knee, s.saturation, drop, unit.UnlessZero(s.best.streams), s.best.Throughput,
		unit.UnlessZero(s.rate.likely), unit.UnlessZero(s.rate.low), unit.UnlessZero(s.rate.high), string(s.limitedBy),
		s.costAtFull(), 1e6 * s.apiEach / s.work.Output, s.breakEven(), unit.Ratio(s.breakEven(), s.rate.likely*secondsAnHour*hoursADay),
	})
	if requests, output := s.daily(); unit.Known(s.peakRate()) {
		spares := float64(s.Spares)
		row(a.Sizing, []any{s.peakRate(), s.replicas(), s.fewest + spares, s.most + spares, spares}, valuesOf(keys, s.atPeak),
			[]any{s.fleetADay(), 1e6 * s.fleetADay() / output, requests * s.apiEach})
	}
	row(a.Errors, []any{"inner levels"}, valuesOf(keys, s.model.Errors.Between))
	row(a.Errors, []any{"highest level"}, valuesOf(keys, s.model.Errors.Beyond))
	for _, p := range s.curve {
		beyond := float64(p.streams) > s.proven(s.levels...)+0.5 || s.otherSize()
		row(a.Curve, []any{p.streams, decodeSpeed.of(&p.Figures)}, valuesOf(keys, p.Figures), []any{unit.Truth(beyond)})
	}
	row(a.Servers, serverValues(s.model.Server()))
	fitted := s.model.Fitted()
	for i, o := range s.observations {
		row(a.Measured, []any{s.sources[i]}, loadValues(o.Load), []any{o.InFlight}, valuesOf(keys, o.Figures), valuesOf(means, fitted[i]))
	}
	points, err := s.plot(ctx, fitted)
	for _, p := range points {
		row(a.Plotted, []any{p.inFlight}, valuesOf(means, p.measured), valuesOf(means, p.fitted), valuesOf(means, p.steady))
	}
	return err
}

// otherSize reports whether the advice is for requests unlike any that were measured.
func (s *study) otherSize() bool {
	return !slices.ContainsFunc(s.observations, func(o serving.Observation) bool { return sameSize(o.Load, s.work) })
}

// A plotted point has one kind of figures, for one replica.
type plotted struct {
	inFlight                 float64
	measured, fitted, steady serving.Figures
}

// plot returns the measurements, the fit at each of their levels, and the steady state for their usual size.
func (s *study) plot(ctx context.Context, fitted []serving.Figures) (points []plotted, err error) {
	none, curve := serving.Unknown(), s.curve
	if usual := s.usualWork(); usual.Input != s.work.Input || usual.Output != s.work.Output {
		if curve, err = s.trace(ctx, usual); err != nil {
			return nil, err
		}
	}
	for _, p := range curve {
		points = append(points, plotted{float64(p.streams), none, none, p.Figures})
	}
	replicas := float64(max(s.Replicas, 1))
	for _, l := range s.levels {
		fit := serving.Average(fitted[:len(l)])
		fit.Throughput, fitted = fit.Throughput/replicas, fitted[len(l):]
		points = append(points, plotted{l.inFlight(), none, fit, none})
		for _, o := range l {
			o.Throughput /= replicas
			points = append(points, plotted{o.InFlight / replicas, o.Figures, none, none})
		}
	}
	slices.SortStableFunc(points, func(a, b plotted) int { return cmp.Compare(a.inFlight, b.inFlight) })
	return points, nil
}
