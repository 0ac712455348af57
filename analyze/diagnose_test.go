package analyze

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/synth"
)

// A call is a row of a made-up log. Times are in seconds.
type call struct {
	id, status, cached, output   int
	team                         string
	start, ttft, queue, perToken float64
	cost                         float64
}

// A flaw changes the ith call of a healthy log, and returns any attempts that come before it.
type flaw func(i int, c *call) []call

// traffic returns 1,500 calls that arrive at random. Reply lengths have a heavy tail, but nothing is wrong.
func traffic(seed uint64, spoil flaw) string {
	random := rand.New(rand.NewPCG(seed, 1))
	around := func(median, sigma float64) float64 { return median * math.Exp(sigma*random.NormFloat64()) }
	var (
		calls []call
		now   float64
	)
	for i := range 1500 {
		now += 5 * random.ExpFloat64()
		c := call{
			id: i, status: 200, cached: 3000, output: 2 + int(around(200, 1)), team: "web",
			start: now, ttft: around(0.5, 0.3), queue: 0.01, perToken: around(0.02, 0.1), cost: 0.01,
		}
		if spoil != nil {
			calls = append(calls, spoil(i, &c)...)
		}
		calls = append(calls, c)
	}
	const header = "time,request_id,model,team,status,stream,input_tokens,cache_read_tokens,output_tokens," +
		"queue_ms,ttft_ms,e2e_ms,cost_usd"
	return storetest.CSV(header, len(calls), func(i int) []any {
		c := calls[i]
		return []any{
			at(c.start), c.id, "ours", c.team, c.status, true, 4000, c.cached, c.output,
			1e3 * c.queue, 1e3 * c.ttft, 1e3 * (c.ttft + c.perToken*float64(c.output)), c.cost,
		}
	})
}

// oneIn changes every nth call.
func oneIn(n int, change func(*call)) flaw {
	return func(i int, c *call) []call {
		if i%n == 0 {
			change(c)
		}
		return nil
	}
}

func refuse(status int) func(*call) {
	return func(c *call) { c.status, c.output, c.cost = status, 0, 0 }
}

// retryOneIn puts a failed attempt before every nth call.
func retryOneIn(n int, fail func(*call)) flaw {
	return func(i int, c *call) []call {
		if i%n != 0 {
			return nil
		}
		first := *c
		fail(&first)
		first.start -= first.ttft + first.perToken*float64(first.output) + 1
		return []call{first}
	}
}

func both(a, b flaw) flaw { return func(i int, c *call) []call { return append(a(i, c), b(i, c)...) } }

// problems lists the topics of the diagnosis, the binding one first.
func problems(a *Analysis) []string {
	var topics []string
	for _, f := range a.Findings {
		if f.Severity != finding.Info && f.Topic != "cost" {
			topics = append(topics, f.Topic)
		}
	}
	return topics
}

func checkSays(t *testing.T, a *Analysis, phrases ...string) {
	t.Helper()
	storetest.CheckProse(t, fmt.Sprint(a.Findings, a.Notes), phrases...)
}

func TestHealthyTrafficRaisesNothing(t *testing.T) {
	for seed := range uint64(4) {
		a := analyse(t, traffic(seed, nil))
		if got := problems(a); got != nil {
			t.Errorf("seed %d: found %v", seed, got)
		}
		checkSays(t, a, "No binding problem", "that is mostly size")
	}
}

func TestDiagnosis(t *testing.T) {
	var free [4]float64 // when each worker of a pool can next start a call
	for name, test := range map[string]struct {
		spoil      flaw
		want, says string
	}{
		"429s":           {retryOneIn(20, refuse(429)), "rate_limit", "ours got 75 of the 75"},
		"429s that fail": {oneIn(20, refuse(429)), "rate_limit errors", "5.0% of attempts got a 429"},
		"failures":       {oneIn(20, refuse(500)), "errors", "5.0% of requests failed: 75 of 1,500"},
		"failures of which too few are 429s": {
			both(oneIn(151, refuse(500)), oneIn(125, refuse(429))), "errors", "1.4% of requests failed: 21 of 1,500",
		},
		"failures among 429s that were retried": {
			both(retryOneIn(19, refuse(429)), oneIn(50, refuse(500))), "rate_limit errors", "error is server error",
		},
		"empty answers": {oneIn(20, func(c *call) { c.output = 0 }), "empty_answers", "these 75"},
		"late starts":   {oneIn(30, func(c *call) { c.ttft += 60 }), "long_tail", "a late first token"},
		"slow streams":  {oneIn(30, func(c *call) { c.perToken *= 8 }), "long_tail", "slow decoding"},
		"a queue":       {oneIn(1, func(c *call) { c.queue, c.ttft = 5, c.ttft+5 }), "concurrency_limit", "That is 5.00 s"},
		"a pool of workers": {oneIn(1, func(c *call) {
			worker := slices.Index(free[:], slices.Min(free[:]))
			c.start, free[worker] = free[worker], free[worker]+c.ttft+c.perToken*float64(c.output)+0.01
		}), "concurrency_limit", "capped at 4"},
		"billed timeouts": {retryOneIn(10, func(c *call) { c.status = 408 }), "retry_waste", "9.1% of the cost"},
		"longer replies":  {oneIn(1, func(c *call) { c.output *= 1 + c.id/750 }), "output_growth", "getting longer"},
		"a cold cache":    {oneIn(1, func(c *call) { c.cached = 200 }), "cache", "this traffic: 5.0%"},
		"one team's cold cache": {
			oneIn(4, func(c *call) { c.team, c.cached = "search", 0 }), "cache", "team search: 0% of input tokens hit it. " +
				"Those prompts average 4,000",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := analyse(t, traffic(1, test.spoil))
			if got := strings.Join(problems(a), " "); got != test.want || a.Findings[0].Severity != finding.Problem {
				t.Errorf("found %q, the first as a %s; want %q", got, a.Findings[0].Severity, test.want)
			}
			checkSays(t, a, test.says)
		})
	}
}

func TestATailNeedsKnownSizes(t *testing.T) {
	a := analyse(t, storetest.CSV("request_id,e2e_ms", 200, func(i int) []any { return []any{i, 1000 + i/190*9000} }))
	if got := problems(a); got != nil {
		t.Errorf("found %v without knowing any reply's length", got)
	}
	checkSays(t, a, "P99 is 10.0× the median; too few requests are known to be like-sized")
}

func TestWeightsAreNotEvidence(t *testing.T) {
	calls := slices.Collect(synth.Story{Seed: 1, Start: storetest.Monday, Days: 1, Requests: 10}.Calls())
	calls = slices.DeleteFunc(calls, func(c synth.Call) bool { return c.CacheHit })[:5]
	calls[0].Attempts[len(calls[0].Attempts)-1].Status = 429
	log := storetest.Written(t, func(w io.Writer) error { return synth.WriteOTLP(w, slices.Values(calls), synth.OTLPOptions{}) })
	a := analyse(t, strings.ReplaceAll(log, `"traceId":`, `"traceState":"ot=th:f","traceId":`)) // one in 16
	checkSays(t, a, "Too little traffic to diagnose: 5 recorded requests", "estimates for 80 requests, from 5 recorded")
	checkRows(t, a.Load, figures{"concurrency_peak": unknown})
}

func TestThinLogsClaimLittle(t *testing.T) {
	a := analyse(t, "time,output_tokens,ttft_ms,e2e_ms,cost_usd\n"+at(0)+",101,2000,4000,0.5\n")
	checkSays(t, a, "Too little traffic", "The only timed answer took 4.00 s", "decoded at 50.0 tok/s", "The request cost $0.50")
	checkRows(t, a.Load)

	a = analyse(t, storetest.CSV("time,input_tokens,output_tokens", 100, func(i int) []any { return []any{at(float64(i)), 70, 9} }))
	checkSays(t, a, "Speed and errors cannot be diagnosed", "70 input and 9 output tokens", "Cost is unknown: 100 requests")
}
