package capacity

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/serving"
)

// peakWidth is how long a load must last for a deployment to be sized for it.
const peakWidth = 5 * request.Minute

// traffic is the production requests that a deployment is to serve.
type traffic struct {
	scope string            // whose they are
	peak  []serving.Request // of the busiest stretch
	rate  float64           // requests a second in it
	heavy float64           // their effort over that of the mean request
	work  serving.Load      // the sizes of all the requests

	// Over all the logs. Any may be unknown.
	requestsADay, outputADay, costEach float64
}

// trafficFor returns the logged requests at a deployment's model, or else all of them. It is nil if there are none.
func (e *evidence) trafficFor(ctx context.Context, d *deployment) (*traffic, error) {
	const production = sized + " AND start_us IS NOT NULL AND run_us IS NULL AND run NOT IN " + summarised
	ofModel := " AND model IN (SELECT code FROM names WHERE name = " + duck.Quote(d.modelName) + ")"
	t, err := e.readTraffic(ctx, "the logs of "+d.modelName, production+ofModel)
	if t == nil && err == nil {
		return e.readTraffic(ctx, "all the logs", production)
	}
	return t, err
}

func (e *evidence) readTraffic(ctx context.Context, scope, where string) (*traffic, error) {
	const mostReplayed, mixed = 50_000, 3000
	busiest, err := e.numbers(ctx, 6, fmt.Sprintf(`
		SELECT %s AS clock, start_us // %d AS stretch, sum(weight), min(min(start_us)) OVER own, max(max(start_us)) OVER own,
			sum(weight * %[5]s) AS effort
		FROM %[3]s WHERE %[4]s AND in_period = dated GROUP BY 1, 2 WINDOW own AS (PARTITION BY %[1]s)
		ORDER BY effort DESC, 1, 2 LIMIT 1`, clock, peakWidth, store.Facts, where, effort))
	if err != nil || len(busiest) == 0 {
		return nil, err
	}
	row := busiest[0]
	from := request.Micros(row[1]) * peakWidth
	inPeak := fmt.Sprintf("%s AND %s = %.0f AND start_us >= %d AND start_us < %d", where, clock, row[0], from, from+peakWidth)
	requests, err := e.readRequests(ctx, inPeak, "0", "")
	width := min(row[4], float64(from+peakWidth)) - max(row[3], float64(from))
	if err != nil || len(requests[0]) < 2 || width <= 0 {
		return nil, err
	}
	t := &traffic{scope: scope, peak: sizesOf(requests[0]), rate: row[2] / width * float64(request.Second)}
	t.peak = t.peak[:min(len(t.peak), mostReplayed)]
	totals, err := e.numbers(ctx, 6, fmt.Sprintf(`
		SELECT count(*), sum(weight), sum(weight * input), sum(weight * output), sum(weight * %s),
			CASE WHEN count(cost_pusd) = count(*) THEN sum(weight * cost_pusd) / 1e12 END
		FROM %s WHERE %s`, effort, store.Priced, where))
	if err != nil {
		return nil, err
	}
	all, n := totals[0], totals[0][1]
	some, err := e.readRequests(ctx, fmt.Sprintf("%s AND hash(start_us, input, output) %% %d = 0", where, max(int(all[0])/mixed, 1)), "0", "")
	if err != nil {
		return nil, err
	}
	t.work = mixOf(sizesOf(some[0]))
	t.work.Input, t.work.Output, t.heavy, t.costEach = all[2]/n, all[3]/n, (row[5]/row[2])/(all[4]/n), all[5]/n
	period, err := analyze.FindPeriod(ctx, e.view)
	t.requestsADay, t.outputADay = n/period.Days, all[3]/period.Days
	if t.costEach == 0 {
		t.costEach = unit.Unknown() // a gateway's price for a model that it does not know
	}
	return t, err
}

// peakRate is the requests of mean size a second to size for. It is unknown without traffic.
func (s *study) peakRate() float64 {
	switch {
	case s.Peak > 0:
		return s.Peak * s.volume()
	case s.traffic != nil:
		return s.traffic.rate * s.traffic.heavy * s.volume()
	}
	return unit.Unknown()
}

func (s *study) volume() float64 {
	if s.Volume > 0 {
		return s.Volume
	}
	return 1
}

// peakLoad is the peak on some replicas. Recorded arrivals are sped up, which keeps
// their bursts, and come round again until a server would have settled.
func (s *study) peakLoad(replicas int) serving.Load {
	const mostRequests = 200_000
	l := s.work
	if l.Replicas, l.Rate = replicas, s.peakRate(); s.traffic == nil {
		return l
	}
	peak := s.traffic.peak
	l.Input, l.Output = serving.Means(peak)
	l.Rate, l.Input, l.Output = l.Rate/s.traffic.heavy, l.Input*s.work.Input/s.traffic.work.Input, l.Output*s.work.Output/s.traffic.work.Output
	n := float64(len(peak))
	lap := n / l.Rate * float64(request.Second)
	recorded := max(float64(peak[len(peak)-1].Start-peak[0].Start)*n/(n-1), 1)
	wanted := min(max(l.Rate*float64(peakWidth/request.Second), n), mostRequests)
	l.Recorded = slices.Repeat(peak, int(wanted/n+0.5)+1)
	for i := range l.Recorded {
		l.Recorded[i].Start = request.Micros(lap * (float64(i/len(peak)) + float64(peak[i%len(peak)].Start-peak[0].Start)/recorded))
	}
	settling := max(len(l.Recorded)/len(peak)/5, 1) * len(peak) // whole laps, so that the rest are too
	l.Timed, l.Requests, l.WarmUp, l.CoolDown = true, len(l.Recorded), settling-len(peak)/2, len(peak)/2
	return l
}
