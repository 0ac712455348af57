package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
)

// A band is a third of the hours of the day, by how busy they are.
type band uint8

const (
	unbanded band = iota
	offPeak
	normal
	peak
)

var (
	bandNames = [...]string{offPeak: "off-peak", normal: "normal", peak: "peak"}
	hourOfDay = fmt.Sprintf("(local_us // %d %% 24 + 24) %% 24", request.Hour)
)

// An hourLoad is the traffic in one hour of the day.
type hourLoad struct {
	requests, days float64
	band           band
}

func (s *side) readHours(ctx context.Context) error {
	query := fmt.Sprintf("SELECT (%s)::BIGINT, (%s)::DOUBLE, count(DISTINCT local_us // %d)::DOUBLE FROM %s WHERE in_period AND %s GROUP BY 1",
		hourOfDay, metric.Count("is_request"), request.Day, store.Facts, s.where)
	return s.View.Scan(ctx, query, func(chunk duck.Chunk) error {
		for i, hour := range duck.Read[int64](chunk, 0).Values {
			s.hours[hour] = hourLoad{requests: duck.Read[float64](chunk, 1).Values[i], days: duck.Read[float64](chunk, 2).Values[i]}
		}
		return nil
	})
}

func (s *side) bandOf(hour int8) band {
	if hour < 0 {
		return unbanded
	}
	return s.hours[hour].band
}

// peakShare returns the part of the requests that came in peak hours.
func (s *side) peakShare() float64 {
	var busy, all float64
	for _, hour := range s.hours {
		if hour.band != unbanded {
			all += hour.requests
		}
		if hour.band == peak {
			busy += hour.requests
		}
	}
	return unit.Ratio(busy, all)
}

// rankHours sorts the hours of the day into bands, by the traffic of both sides.
func (s *study) rankHours() {
	const fewestHours = 6
	before, after := &s.sides[0].hours, &s.sides[1].hours
	load := func(hour int) float64 {
		return (before[hour].requests + after[hour].requests) / (before[hour].days + after[hour].days)
	}
	var hours []int
	for hour := range before {
		if load(hour) > 0 {
			hours = append(hours, hour)
		}
	}
	if len(hours) < fewestHours {
		return
	}
	slices.SortStableFunc(hours, func(a, b int) int { return cmp.Compare(load(a), load(b)) })
	for rank, hour := range hours {
		before[hour].band = offPeak + band(3*rank/len(hours))
		after[hour].band = before[hour].band
	}
}

// sayHours lists a band's hours as "09-12, 14-15".
func (s *study) sayHours(b band) string {
	var spans []string
	hours := s.sides[0].hours
	for hour := 0; hour < len(hours); hour++ {
		from := hour
		for hour < len(hours) && hours[hour].band == b {
			hour++
		}
		if hour > from {
			spans = append(spans, fmt.Sprintf("%02d-%02d", from, hour))
		}
	}
	return strings.Join(spans, ", ")
}

// compareHours adds the change of a measure's median within each band.
func (s *study) compareHours(m measure, points [2][]point) {
	i := slices.IndexFunc(m.statistics, isMedian)
	if i < 0 {
		return
	}
	for b := offPeak; b <= peak; b++ {
		var (
			within [2][]point
			values [2]float64
		)
		for side := range points {
			within[side] = slices.DeleteFunc(slices.Clone(points[side]), func(p point) bool { return p.band != b })
			values[side] = (&curve{points: within[side]}).weigh(nil, noBlock).at(0.5)
		}
		if !unit.Known(values[0] + values[1]) {
			continue
		}
		like, matched := matchedChanges(within, m.statistics[i:i+1])
		if matched < leastMatched {
			like[0] = unbounded(like[0].change)
		}
		s.Hours.Append(m.statistics[i].Name, m.statistics[i].Label, bandNames[b], s.sayHours(b), values[0], values[1],
			finite(values[1]/values[0]-1), finite(like[0].change), finite(like[0].low), finite(like[0].high), like[0].verdict(m.better, s.MinEffect))
	}
}
