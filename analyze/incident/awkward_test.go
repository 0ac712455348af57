package incident

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/storetest"
)

// expectIncidents compares the cause, scope and length of each incident.
func expectIncidents(t *testing.T, v *Investigation, want ...string) {
	t.Helper()
	var found []string
	for row := range v.Incidents.Rows() {
		found = append(found, strings.TrimSpace(row.Text(CauseName)+" "+row.Text(Scope))+" "+timeOf(row, End).Sub(timeOf(row, Start)).String())
	}
	if !slices.Equal(found, want) {
		t.Fatalf("found %q, want %q", found, want)
	}
}

func TestAwkwardIncidents(t *testing.T) {
	between := func(c *call, from, until float64) bool { return c.second >= from*hour && c.second < until*hour }
	for name, c := range map[string]struct {
		change func(*call)
		want   []string
		says   string
	}{
		"an outage in a slow day": {func(c *call) {
			if between(c, 36, 60) {
				c.decode *= 1.6
			}
			if between(c, 50, 52) && c.model == "a" {
				c.status = 503
			}
		}, []string{"decode 24h0m0s", "errors model=a 2h0m0s"}, "count in another incident too"},
		"two at once": {func(c *call) {
			if during(c) && c.model == "a" {
				c.decode *= 2
			}
			if during(c) && c.team == "y" && int(c.second)/20%5 < 3 {
				c.status = 503
			}
		}, []string{"errors team=y 2h0m0s", "decode model=a 2h0m0s"}, "Also seen: errors"},
		"at the start, and one record from a wrong clock": {func(c *call) {
			if between(c, 0, 2) {
				c.decode *= 2
			}
			if c.second == 80*hour {
				c.second = -2000 * 24 * hour
			}
		}, []string{"decode 2h0m0s"}, "From 2026-09-07 00:00 to 02:00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := investigate(t, fourDays(t, true, c.change), Window{})
			expectIncidents(t, v, c.want...)
			storetest.CheckProse(t, fmt.Sprint(v.Findings, v.Notes), c.says)
		})
	}
}

func TestAWideWindowDoesNotDiluteAnIncident(t *testing.T) {
	view := fourDays(t, true, func(c *call) {
		if during(c) {
			c.decode *= 3
		}
	})
	expectIncidents(t, investigate(t, view, Window{at(52 * hour), at(68 * hour)}), "decode 2h0m0s")
}

func TestTimeLostLeavesOutChanceInTheMix(t *testing.T) {
	var lost float64
	v := investigate(t, fourDays(t, true, func(c *call) {
		if during(c) {
			lost += c.lead * (500 + 0.1*(c.input-c.cached)) / 1000
			c.lead, c.output = 2*c.lead, 0.85*c.output
		}
	}), Window{})
	storetest.CheckWithin(t, v.Incidents.Row(0), 0.1, storetest.Figures{"lost_s": lost})
}

// steady investigates four days with a call every 20 s. write gives the rest of each of its rows, after the time.
func steady(t *testing.T, header string, write func(c *call, i int) []string) *Investigation {
	t.Helper()
	var log strings.Builder
	log.WriteString("time," + header + "\n")
	for i := range 4 * 24 * hour / 20 {
		c := call{second: float64(20 * i)}
		for j, rest := range write(&c, i) {
			log.WriteString(storetest.At(c.second+float64(2*j)) + "," + rest + "\n")
		}
	}
	return investigate(t, storetest.View(t, log.String()), Window{})
}

func TestRequestsThatFallBackAreStillHit(t *testing.T) {
	v := steady(t, "request_id,model,status,e2e_ms", func(c *call, i int) []string {
		if during(c) && i%2 == 0 {
			return []string{fmt.Sprint(i, ",m0,503,2000"), fmt.Sprint(i, ",m1,200,1000")}
		}
		return []string{fmt.Sprintf("%d,m%d,200,1000", i, i%2)}
	})
	expectIncidents(t, v, "retries model=m0 2h0m0s")
	storetest.Check(t, v.Incidents.Row(0), storetest.Figures{"requests": 180, "lost_s": 360, "load_factor": 1})
	storetest.CheckProse(t, fmt.Sprint(v.Findings), "against a usual 0%")
}

func TestDurationsAloneNameNoPhase(t *testing.T) {
	v := steady(t, "model,e2e_ms", func(c *call, i int) []string {
		return []string{fmt.Sprint("a,", map[bool]int{false: 1000, true: 3000}[during(c)]+i%5)}
	})
	expectIncidents(t, v, "latency 2h0m0s")
	if added := partOf(v, "unexplained"); added < 1999 || added > 2001 {
		t.Errorf("%f ms are unexplained, want all 2000", added)
	}
	if said := fmt.Sprint(v.Findings); strings.Contains(said, "429") {
		t.Errorf("logs without a status say nothing of 429s: %s", said)
	}
}

// Sessions of four turns open every 20 s. The end of the logs cuts the last 150 off after their first, uncached turn.
func TestSessionsCutOffAtTheEndAreNoColdCache(t *testing.T) {
	v := steady(t, "model,session,input_tokens,cache_read_tokens,output_tokens", func(c *call, i int) (turns []string) {
		if c.second >= 96*hour-300 {
			for j := range 10 {
				turns = append(turns, fmt.Sprintf("a,s%d-%d,1000,0,10", i, j))
			}
			return turns
		}
		for turn := range 4 {
			turns = append(turns, fmt.Sprintf("a,s%d,1000,%d,10", i, min(turn, 1)*(800+i%100)))
		}
		return turns
	})
	expectIncidents(t, v)
}
