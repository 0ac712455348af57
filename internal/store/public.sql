-- The views that docs/sql.md documents. Users' queries depend on their columns.
CREATE OR REPLACE TEMP VIEW named AS
SELECT priced.* REPLACE (sources.path AS source
    {{- range $label, $_ := .Joined}}, "{{$label}}_names".name AS "{{$label}}"{{end}}
    {{- range .Left}}, error({{$.Wanted}})::VARCHAR AS "{{.}}"{{end}})
FROM priced JOIN sources USING (source)
{{range $label, $lastCode := .Joined -}}
LEFT JOIN (FROM names WHERE code <= {{$lastCode}}) "{{$label}}_names" ON "{{$label}}_names".code = priced."{{$label}}"
{{end}};

CREATE OR REPLACE TEMP VIEW attempts AS
SELECT to_timestamp(0) + to_microseconds(CASE WHEN dated THEN start_us END) AS time,
    {{range labels}}"{{.}}", {{end}}
    {{outcomeName "outcome"}} AS outcome, http_status, number AS attempt, NOT superseded AS is_last,
    input AS input_tokens, cache_read AS cache_read_tokens, output AS output_tokens,
    duration_us / 1e3 AS duration_ms, backoff_us / 1e3 AS backoff_ms, cost_pusd / 1e12 AS cost_usd,
    weight::DOUBLE AS weight, source, line
FROM named;

CREATE OR REPLACE TEMP VIEW requests AS
WITH wasted AS (
    SELECT fingerprint, sum(cost_pusd) AS earlier_pusd FROM priced WHERE superseded GROUP BY ALL
)
SELECT to_timestamp(0) + to_microseconds(time_us) AS time,
    {{range labels}}"{{.}}", {{end}}
    {{outcomeName "outcome"}} AS outcome, http_status, failed,
    CASE WHEN shows_retries THEN coalesce(number, 1) END AS attempts,
    CASE stream WHEN {{streamed}} THEN true WHEN {{notStreamed}} THEN false END AS streamed,
    {{tierName "tier"}} AS tier,
    input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reasoning_tokens,
    ttft_us / 1e3 AS ttft_ms, tpot_ns / 1e6 AS tpot_ms, e2e_us / 1e3 AS e2e_ms, wait_us / 1e3 AS wait_ms,
    decode_tps, e2e_tps,
    phase_gateway_us / 1e3 AS gateway_ms, phase_queue_us / 1e3 AS queue_ms,
    phase_prefill_us / 1e3 AS prefill_ms, phase_decode_us / 1e3 AS decode_ms,
    longest_gap_us / 1e3 AS longest_gap_ms,
    coalesce(cost_pusd + earlier_pusd, cost_pusd, nullif(earlier_pusd, 0)) / 1e12 AS cost_usd,
    weight::DOUBLE AS weight, source, line
FROM named LEFT JOIN wasted USING (fingerprint)
WHERE NOT superseded;

CREATE OR REPLACE TEMP VIEW rejected AS
SELECT path AS source, nullif(line, 0) AS line, reason FROM rejects JOIN sources USING (source) ORDER BY rejects.rowid;

CREATE OR REPLACE TEMP VIEW quota_readings AS
SELECT to_timestamp(0) + to_microseconds(time_us) AS time, nullif(allowance, '') AS allowance,
    window_us // 60000000 AS window_minutes, used AS used_share,
    to_timestamp(0) + to_microseconds(nullif(resets_us, 0)) AS resets_at, path AS source, line
FROM readings JOIN sources USING (source)
QUALIFY row_number() OVER (PARTITION BY time_us, readings.allowance, window_us, used ORDER BY readings.source, line) = 1
