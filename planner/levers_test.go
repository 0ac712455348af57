package planner

import (
	"math"
	"testing"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/unit"
)

// The dollars that one request of twoModels costs, at $1.25 and $10 or $0.25 and $2 a million tokens.
const (
	largeCost = (4000*1.25 + 501*10) / 1e6
	smallCost = (4000*0.25 + 501*2) / 1e6
	dayCost   = 120 * (largeCost + smallCost)
)

// twoModels is 240 requests of 4,000 tokens in and 501 out, shared evenly by two teams and two models.
// After a second, gpt-5 decodes for 10 s and gpt-5-mini for 5 s.
func twoModels(t *testing.T) *store.View {
	t.Helper()
	return steady(t, "model,team,status,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms", 240, func(i int) []any {
		return []any{[]string{"gpt-5", "gpt-5-mini"}[i%2], []string{"a", "b"}[i/2%2], 200, 4000, 0, 501, 1000, []int{11000, 6000}[i%2]}
	})
}

// A change is some options, the figures that they give under fixed demand, and something that the plan says.
type change struct {
	options string
	fixed   figures
	says    string
}

func checkChanges(t *testing.T, view *store.View, changes []change) {
	t.Helper()
	for _, c := range changes {
		t.Run(c.options, func(t *testing.T) {
			p := plan(t, view, c.options)
			storetest.Check(t, p.Scenarios.Row(fixedRow), c.fixed)
			checkSays(t, p, c.says)
		})
	}
}

func TestVolume(t *testing.T) {
	t.Parallel()
	checkChanges(t, twoModels(t), []change{
		{"--volume 3x", figures{"requests_per_day": 720, "cost_usd_per_day": 3 * dayCost, "e2e_mean_ms": 8500, "extrapolated": 1}, "beyond any"},
		{"--volume 50%", figures{"requests_per_day": 120, "saved_s_per_day": 0, "extrapolated": 0}, "cuts cost by 50.0%"},
		{"--growth 10% --months 6", figures{"requests_per_day": 240 * math.Pow(1.1, 6)}, "after 6 months"},
		{"--daily-tokens 501k:1002k --volume 2", figures{"requests_per_day": 4000, "output_tokens_per_day": 2004e3}, "the logs have 120,240"},
		{"--volume 3 --for model=gpt-5", figures{"requests_per_day": 480, "e2e_mean_ms": (3*11000 + 6000) / 4, "saved_s_per_day": 0}, "the mix"},
		{"--volume 3 --for team!=a --for model=gpt-5", figures{"requests_per_day": 360, "cost_usd_per_day": dayCost + 120*largeCost}, ""},
	})
}

func TestSpeedForSomeTraffic(t *testing.T) {
	t.Parallel()
	checkChanges(t, twoModels(t), []change{
		{"--tps 100 --for model=gpt-5", figures{"e2e_mean_ms": 6000, "saved_s_per_day": 120 * 5}, "gains almost nothing: a on gpt-5-mini"},
		{"--tps 50:100 --for team=a", figures{"saved_s_per_day": 60 * (5 + 2.5), "cost_usd_per_day": dayCost}, "b on gpt-5"},
		{"--tps 50:100 --for model=gpt-5 --share 25%", figures{"saved_s_per_day": 30 * 5}, "25% of model=gpt-5"},
		{"--ttft 1s:250ms --for team=b", figures{"ttft_mean_ms": 625, "saved_s_per_day": 120 * 0.75}, ""},
	})
}

func TestSwaps(t *testing.T) {
	t.Parallel()
	checkChanges(t, twoModels(t), []change{
		{"--model gpt-5-mini", figures{"e2e_mean_ms": 6000, "cost_usd_per_day": 240 * smallCost}, "quality is not modelled"},
		{"--model GPT-5 --for team=a", figures{"saved_s_per_day": -60 * 5, "cost_usd_per_day": 180*largeCost + 60*smallCost}, "50.0 tok/s over 120"},
		{"--model gpt-5-mini --for model=gpt-5 --share 25%", figures{"cost_usd_per_day": 90*largeCost + 150*smallCost, "saved_s_per_day": 150}, ""},
		{"--model gpt-5-mini --tokenizer 2", figures{"e2e_mean_ms": 1000 + 10010, "cost_usd_per_day": 480 * smallCost}, ""},
		{"--tier batch", figures{"e2e_mean_ms": nan, "cost_usd_per_day": dayCost / 2}, "Latency is unknown"},
		{"--tier priority --for model=gpt-5 --tps 125", figures{"e2e_mean_ms": 5500, "cost_usd_per_day": dayCost + 120*largeCost}, "2.50× as fast"},
		{"--model unheard-of", figures{"e2e_mean_ms": nan, "cost_usd_per_day": nan, "requests_per_day": 240}, "these logs cannot tell"},
		{"--tps 50:75 --price-factor 2.5x", figures{"e2e_mean_ms": 6000, "cost_usd_per_day": 2.5 * dayCost}, ""},
		// Two halves do not overlap.
		{"\nparts: [{share: 50%, price-factor: 0}, {share: 50%, price-factor: 0}]", figures{"cost_usd_per_day": 0}, ""},
	})
}

func TestPromptsAndReplies(t *testing.T) {
	t.Parallel()
	const prompts, replies = 120 * 4000 * (1.25 + 0.25) / 1e6, 120 * 501 * (10 + 2) / 1e6
	checkChanges(t, twoModels(t), []change{
		{"--prompt-size 70%", figures{"input_tokens_per_day": 240 * 2800, "cost_usd_per_day": 0.7*prompts + replies, "e2e_mean_ms": 8500}, "quality"},
		{"--cache-hit 50%", figures{"cache_hit_rate": 0.5, "cost_usd_per_day": (0.5+0.5/10)*prompts + replies}, ""},
		{"--cache-hit 80% --for team=a --prompt-size 50%", figures{"cache_hit_rate": 1600.0 / 6000}, ""},
		{"--output-cap 101", figures{"e2e_mean_ms": 2500, "cost_usd_per_day": prompts + replies*101/501}, "cuts off 100% of the answers"},
		{"--output-cap 501", figures{"e2e_mean_ms": 8500, "cost_usd_per_day": dayCost}, "leaves mean latency as it is"},
	})
}

// Half the prompts are read from the cache, and the first token takes 200 ms and 0.1 ms for each token that is not.
func TestFirstTokenFollowsTheUncachedPrompt(t *testing.T) {
	t.Parallel()
	view := steady(t, "model,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms", 240, func(i int) []any {
		uncached := 1000 * (1 + i%5)
		return []any{"gpt-5", 2 * uncached, uncached, 101, 200 + uncached/10, 2200 + uncached/10}
	})
	checkChanges(t, view, []change{
		{"--prompt-size 50%", figures{"ttft_mean_ms": 350, "e2e_mean_ms": 2350, "cache_hit_rate": 0.5}, "follows the uncached prompt"},
		{"--cache-hit 90%", figures{"ttft_mean_ms": 260, "cache_hit_rate": 0.9}, ""},
		{"--cache-hit 0", figures{"ttft_mean_ms": 800, "cache_hit_rate": 0}, ""},
	})
}

// Each session has three turns of 10,000 tokens. The second starts 30 s after the first, and hits.
// Its reply takes 301 s, so the third, 10 s later, comes too late for a cache of five minutes.
func TestCacheLifetime(t *testing.T) {
	t.Parallel()
	view := storetest.View(t, storetest.CSV("time,session,model,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms", 72, func(i int) []any {
		turn := i % 3
		return []any{
			storetest.At(float64(i/3*3600 + []int{0, 30, 341}[turn])), i / 3, "gpt-5",
			10000, []int{0, 10000, 0}[turn], []int{571, 9001, 571}[turn], 1000, []int{20000, 301000, 20000}[turn],
		}
	}))
	checkChanges(t, view, []change{
		{"--cache-ttl 1h", figures{"cache_hit_rate": 2.0 / 3}, "lifetime runs from"},
		{"--cache-ttl 20s", figures{"cache_hit_rate": 0}, ""},
		{"--cache-ttl 5min --tps 30:31", figures{"cache_hit_rate": 1.0 / 3}, ""}, // 301.3 s apart
		{"--cache-ttl 5min --tps 30:50", figures{"cache_hit_rate": 2.0 / 3}, ""}, // 191 s apart
		{"--tps 30:50", figures{"cache_hit_rate": 1.0 / 3}, ""},                  // no lifetime is assumed unasked
	})
}

// A timeout of 8 s cuts each gpt-5 request off after 7 s of decoding, or 351 tokens.
func TestTimeouts(t *testing.T) {
	t.Parallel()
	const cutCost = (4000*1.25 + 351*10) / 1e6
	checkChanges(t, twoModels(t), []change{
		{"--timeout 60s:8s", figures{
			"timeouts_per_day": 120, "failure_rate": 0.5, "e2e_mean_ms": 6000, "output_tokens_per_day": 120 * 501,
			"cost_usd_per_day": 120 * (cutCost + smallCost),
		}, "50.0% of requests fail"},
		{"--timeout 60s:8s --retries 2 --backoff 0", figures{
			"timeouts_per_day": 360, "attempts_per_day": 480, "db_rows_per_day": 480, "saved_s_per_day": 120 * (11 - 3*8),
			"cost_usd_per_day": 120 * (3*cutCost + smallCost),
		}, "retried as --retries says"},
		{"--timeout 8s --tps 50:100", figures{"timeouts_per_day": 0, "e2e_mean_ms": 4750}, "not the logs' own"},
		{"--timeout 8s", figures{"timeouts_per_day": 120}, "every row has the same timeout"},
		{"--timeout 12s", figures{"timeouts_per_day": 0, "e2e_mean_ms": 8500}, "gives today's figures"},
	})
}

// Every tenth request is refused after 100 ms, and is answered when it tries again 900 ms later.
func TestRetryPolicy(t *testing.T) {
	t.Parallel()
	view := storetest.View(t, storetest.CSV("time,request_id,status,output_tokens,ttft_ms,e2e_ms", 480, func(i int) []any {
		id, refused := i/2, i/2%10 == 5
		switch start := 360 * float64(id); {
		case i%2 == 1:
			return []any{storetest.At(start + unit.Truth(refused)), id, 200, 101, 1000, 3000}
		case refused:
			return []any{storetest.At(start), id, 429, "", "", 100}
		}
		return nil
	}))
	checkChanges(t, view, []change{
		{"--retries 0", figures{"failure_rate": 0.1, "attempts_per_day": 240, "output_tokens_per_day": 216 * 101}, "More requests fail"},
		{"--retries 5", figures{"failure_rate": 0, "attempts_per_day": 264, "wait_mean_ms": 3100}, ""},
		{"--backoff 0", figures{"wait_mean_ms": 3010, "saved_s_per_day": 24 * 0.9}, ""},
	})
	// Jitter takes an eighth off the mean backoff.
	backoff := plan(t, view, "--backoff 8s").Scenarios.Row(fixedRow)
	storetest.CheckWithin(t, backoff, 0.05, figures{"saved_s_per_day": 24 * (0.9 - 7)})
}
