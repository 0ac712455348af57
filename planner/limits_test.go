package planner

import (
	"fmt"
	"math"
	"testing"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/storetest"
	"github.com/hindcast/hindcast/internal/table"
)

// hourlyBursts is ten requests at once on each hour of a day. Each has 1,000 tokens in, 600 of them cached, and 100 out, and takes 2 s.
func hourlyBursts(t *testing.T, provider, model string) *store.View {
	t.Helper()
	const header = "time,request_id,provider,model,status,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms"
	return storetest.View(t, storetest.CSV(header, 240, func(i int) []any {
		return []any{storetest.At(float64(i / 10 * 3600)), i, provider, model, 200, 1000, 600, 100, 1000, 2000}
	}))
}

// underFixed returns the rows of a table that are for fixed demand.
func underFixed(t *table.Table) *table.Table {
	return t.Where(func(row table.Row) bool { return row.Text(Demand) == Fixed })
}

func TestThrottling(t *testing.T) {
	t.Parallel()
	checkChanges(t, hourlyBursts(t, "openai", "gpt-5"), []change{
		{"--rpm 10", figures{"throttled_per_day": 0, "e2e_mean_ms": 2000}, "10 RPM, reached at 1.00×"},
		// Six go at once, and the others as the allowance refills: after 10, 20, 30 and 40 s.
		{"--rpm 10:6", figures{"throttled_per_day": 24 * 4, "queue_mean_ms": 10000, "saved_s_per_day": -24 * 100}, "already passed with 166.7% of it used"},
		{"--tpm 10k:6k", figures{"throttled_per_day": 24 * 4, "e2e_mean_ms": 12000}, "openai rule"},
		{"--rpm 10:6 --retries 0", figures{"failure_rate": 0.4, "e2e_mean_ms": 2000}, "More requests fail"},
		{"--tpm 10k:999", figures{"failure_rate": 1, "e2e_mean_ms": nan, "cost_usd_per_day": 0}, "100% of requests fail"},
		{"--tpm 6k --prompt-size 60%", figures{"throttled_per_day": 0, "saved_s_per_day": 24 * 100}, "not the logs' own"},
		// Five rounds of two, which wait for 0, 2, 4, 6 and 8 s.
		{"--concurrency 10:2", figures{"queue_mean_ms": 4000, "e2e_mean_ms": 6000, "wall_s_per_day": 240}, "2 streams"},
		{`
rpm: 100
scenarios: [{for: model=gpt-5, tpm: 1M}]
`, figures{"throttled_per_day": 0}, "counted apart"},
	})
}

func TestTheLowEndOfALimitsUseIsWhereThrottlingStarts(t *testing.T) {
	t.Parallel()
	// A request every ten minutes, one of them of 90,000 tokens. Its copies seldom meet, but its weight is threefold.
	view := storetest.View(t, storetest.CSV("time,model,input_tokens,output_tokens,e2e_ms", 144, func(i int) []any {
		return []any{storetest.At(float64(600 * i)), "gpt-5", map[bool]int{true: 90_000, false: 1000}[i == 70], 100, 2000}
	}))
	withLimit := func(tpm float64) (low, throttled float64) {
		p := plan(t, view, fmt.Sprintf("--volume 3x --tpm %.0f", tpm))
		row := underFixed(p.Limits).Row(0)
		storetest.Check(t, row, figures{"used": 270_000})
		return row.Number(table.Field{Name: "used_low"}), underFixed(p.RateLimits).Row(0).Number(ThrottledADay)
	}
	low, throttled := withLimit(260_000)
	if low < 90_000 || low > 180_000 || throttled != 0 {
		t.Fatalf("the low end is %v, and %v are throttled", low, throttled)
	}
	for limit, throttles := range map[float64]bool{1e6: false, low: false, 0.99 * low: true} {
		if again, throttled := withLimit(limit); again != low || throttled > 0 != throttles {
			t.Errorf("under %v TPM the low end is %v, and %v are throttled", limit, again, throttled)
		}
	}
}

func TestEachProviderCountsInItsOwnWay(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		provider, model, options string
		want                     figures
	}{
		{"openai", "gpt-5", "--rpm 99", figures{"needed_rpm": 10, "needed_tpm": 10_000}},
		{"openai", "gpt-5", "--max-tokens 4000", figures{"needed_tpm": 40_000}},
		{"openai", "gpt-5", "--volume 3", figures{"needed_rpm": 30, "needed_tpm": 30_000}},
		{"anthropic", "claude-sonnet-4-5", "--rpm 99", figures{"needed_itpm": 4000, "held_tokens_mean": 400, "settled_tokens_mean": 500}},
		{"azure", "gpt-5", "--max-tokens 4000", figures{"needed_tpm": 50_000, "settled_tokens_mean": 5000}},
		// AWS's own example: 1,000 in and 100 out, under a cap of 64,000 and a burndown of 5.
		{"bedrock", "claude-sonnet-4-5", "--cache-hit 0", figures{"held_tokens_mean": 65_000, "settled_tokens_mean": 1500, "needed_tpm": 650_000}},
		{"bedrock", "claude-sonnet-4-5", "--output-cap 200", figures{"held_tokens_mean": 1200, "settled_tokens_mean": 900}},
	} {
		t.Run(c.provider+c.options, func(t *testing.T) {
			storetest.Check(t, underFixed(plan(t, hourlyBursts(t, c.provider, c.model), c.options).RateLimits).Row(0), c.want)
		})
	}
}

func TestAScenariosProviderLeavesTheOthersAlone(t *testing.T) {
	t.Parallel()
	p := plan(t, hourlyBursts(t, "anthropic", "claude-sonnet-4-5"), "\n[{provider: bedrock}, {tps: 200}]")
	for row, held := range []float64{400, 65_000, 65_000, 400, 400} {
		storetest.Check(t, p.RateLimits.Row(row), figures{"held_tokens_mean": held})
	}
}

// Microsoft's own example: 1,000 requests a minute to gpt-5.2, of 200 tokens in and 20 out.
func TestProvisionedThroughput(t *testing.T) {
	t.Parallel()
	view := storetest.View(t, storetest.CSV("time,provider,model,input_tokens,cache_read_tokens,output_tokens,e2e_ms", 3000, func(i int) []any {
		return []any{storetest.At(0.06 * float64(i)), "azure", "gpt-5.2", 200, 0, 20, 500}
	}))
	ptu := plan(t, view, "--cache-hit 50%").PTU
	storetest.Check(t, ptu.Row(baselineRow), figures{"ptu_filled": (200e3 + 8*20e3) / 3400, "ptu": 110, "on_azure": 1})
	storetest.Check(t, ptu.Row(fixedRow), figures{"ptu_filled": (100e3 + 8*20e3) / 3400, "ptu": 80})
}

func TestQuotas(t *testing.T) {
	t.Parallel()
	view := twoModels(t)
	for options, days := range map[string]float64{
		"--quota 1202400/week":                         10,
		"--quota 960requests/week":                     4,
		"--quota 2160480total/week":                    2,
		"--quota $10/month":                            10 / dayCost,
		"--quota 1202400/week --quota 960requests/day": 4,
	} {
		// Twice the speed shortens the mean cycle from 8.5 s to 4.75 s.
		p := plan(t, view, options+" --tps 50:100")
		checkScenarios(t, p, figures{"quota_days": days}, figures{"quota_days": days}, figures{"quota_days": days * 4.75 / 8.5})
	}
	quotas := plan(t, view, "--quota 300requests/day --volume 2").Quotas
	storetest.Check(t, quotas.Row(baselineRow), figures{"busiest_share": 0.8, "windows_exhausted": 0, "lasts_s": nan})
	storetest.CheckWithin(t, quotas.Row(fixedRow), 0.01, figures{"busiest_share": 1.6, "windows_exhausted": 1, "lasts_s": 86400 / 1.6})
}

func TestDownstreamLoad(t *testing.T) {
	t.Parallel()
	view := hourlyBursts(t, "openai", "gpt-5")
	p := plan(t, view, "--volume 2 --log-bytes 2KB --db-rows 3 --db-row-bytes 500 --queue-messages 4 --retention 90d")
	storetest.Check(t, p.Load.Row(fixedRow), figures{
		"log_bytes_per_day": 480 * 2000, "log_bytes_peak_per_s": 20 * 2000, "log_bytes_retained": 480 * 2000 * 90,
		"db_rows_per_day": 480 * 3, "db_bytes_retained": 480 * 3 * 500 * 90, "queue_messages_peak_per_s": 20 * 4,
	})
	checkSays(t, plan(t, view, "--volume 2"), "of logs (the mean in these files", "1 database row", "kept for 30 days")
}

func TestWhatBreaksFirst(t *testing.T) {
	t.Parallel()
	view := hourlyBursts(t, "openai", "gpt-5")
	const limits = "--rpm 40 --quota 48k/day --db-capacity 30/s --log-bytes 1KB --log-capacity 36MB --concurrency 60 --growth 10%"
	p := plan(t, view, limits)
	for row, factor := range []float64{2, 3, 4, 5, 6} {
		storetest.Check(t, underFixed(p.Limits).Row(row), figures{"growth_factor": factor, "months_left": math.Log(factor) / math.Log(1.1)})
	}
	// Doubling takes 7.27 months of 30 days, from the last request on 2026-09-07 at 23:00.
	checkSays(t, p, "first limit to break is 48,000 output tokens a day, reached at 2.00× this traffic, around 2027-04-13")

	// Growth for some traffic dates only the limits on that traffic.
	scoped := underFixed(plan(t, view, limits+" --for model=gpt-5").Limits)
	storetest.Check(t, scoped.Row(0), figures{"growth_factor": 2, "months_left": nan})
	storetest.Check(t, scoped.Row(2), figures{"growth_factor": 4, "months_left": math.Log(4) / math.Log(1.1)})
}
