package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest/jsonscan"
)

var plainTiming = []rule{
	ttft.in(milliseconds, "ttft_ms", "time_to_first_token_ms"),
	ttft.in(seconds, "ttft_s", "ttft_seconds", "time_to_first_token_s"),
	duration.in(milliseconds, "e2e_ms", "latency_ms", "duration_ms"),
	duration.in(seconds, "e2e_s", "latency_s", "duration_s", "e2e_seconds", "latency_seconds", "duration_seconds"),
	start.from("time", "start_time", "started_at", "start", "timestamp", "datetime", "created_at", "date"),
	end.from("end_time", "ended_at"),
}

var plainLabels = []rule{
	requestID.from("request_id"),
	model.from("model", "model_name"),
	provider.from("provider"),
	team.from("team", "team_id"),
	user.from("user", "user_id"),
	keyAlias.from("key", "key_alias"),
	keySecret.from("api_key"),
	session.from("session", "session_id", "conversation_id"),
	service.from("service"),
	run.from("run"),
	tags.from("tag", "tags"),
}

func tables() []*Format { return []*Format{plainTable(), exportTable()} }

func plainTable() *Format {
	measures := []rule{
		input.from("input_tokens", "prompt_tokens"),
		output.from("output_tokens", "completion_tokens"),
		cost.in(dollars, "cost_usd"),
	}
	// A duration alone is in every web server's log, and a cost alone in every bill.
	keys := []string{"e2e_ms"}
	for _, r := range slices.Concat(measures, plainTiming) {
		if r.field == input || r.field == output || r.field == ttft {
			keys = append(keys, r.paths...)
		}
	}
	telling := strings.Join(keys, "|")
	const anthropicRead, anthropicWrite = "cache_read_input_tokens", "cache_creation_input_tokens"
	return &Format{
		Name:      "table",
		Title:     "Any CSV, TSV or JSON table with common column names",
		Export:    "Save a row for each request or attempt",
		Tells:     "whatever its columns hold; retries, where rows share a request_id",
		Lacks:     "a split of TTFT, unless it has queue_ms and prefill_ms",
		signature: []string{telling + "|cost_usd", telling + "|model|model_name"},
		// Each row of a usage report sums many requests, and would be counted as one.
		unless: []string{
			"requests", "request_count", "num_requests", "n_requests", "num_model_requests", "total_requests", "api_requests",
		},
		generic: true,
		rules: slices.Concat(measures, plainTiming, plainLabels, []rule{
			entryID.from("id"),
			attempt.from("attempt", "attempts"),
			status.from("status", "outcome", "status_code"),
			httpStatus.from("http_status", "status_code"),
			errorText.from("error", "error_type"),
			replayed.from("response_cache_hit"),
			stream.from("stream", "streamed"),
			tier.from("tier", "service_tier"),
			cacheRead.from("cache_read_tokens", "cached_tokens", "cached_input_tokens", anthropicRead),
			cacheWrite.from("cache_write_tokens", anthropicWrite),
			cacheWrite1h.from("cache_write_1h_tokens"),
			reasoning.from("reasoning_tokens"),
			total.from("total_tokens"),
			gateway.in(milliseconds, "gateway_ms"),
			queue.in(milliseconds, "queue_ms"),
			prefill.in(milliseconds, "prefill_ms"),
		}),
		unread: []unreadColumn{
			unitless("ttft"), unitless("e2e"), unitless("latency"), unitless("duration"),
			{"cost", "the column cost names no currency and was left out; if it is in US dollars, call it cost_usd"},
		},
		uses:    []string{"success"},
		prepare: joinDateAndClock,
		refine: func(d *draft, r *row) {
			// Anthropic's names come with Anthropic's convention.
			if r.hasAny([]string{anthropicRead, anthropicWrite}) && r.text("input_tokens") != "" {
				d.excludeCache()
			}
			d.setSuccess(r.text("success"))
			// A program that logs the same keys for every event leaves them empty for most.
			d.notAttempt = !d.hasAny(input, output, ttft, duration, end, cost, model, status, httpStatus, errorText)
		},
	}
}

// joinDateAndClock makes one instant of a date column and a time column such as 9:05:00.
func joinDateAndClock(r *row) {
	if date := r.text("date"); date != "" {
		clock := r.text("time")
		if colon := strings.IndexByte(clock, ':'); colon == 1 || colon == 2 {
			r.values[r.slot("time")] = jsonscan.StringValue(date + " " + clock)
		}
	}
}

func unitless(key string) unreadColumn {
	return unreadColumn{key, fmt.Sprintf("the column %s names no unit and was left out; call it %[1]s_ms or %[1]s_s", key)}
}
