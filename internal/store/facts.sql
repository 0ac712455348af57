-- Most logs are not sampled, and are summed far quicker without the weights.
{{if .Sampled -}}
CREATE OR REPLACE TEMP MACRO weighted_sum(value, w) AS sum(value * w);
CREATE OR REPLACE TEMP MACRO weighted_count(condition, w) AS sum(condition::INTEGER * w);
CREATE OR REPLACE TEMP MACRO weighted_known(value, w) AS sum((value IS NOT NULL)::INTEGER * w);
{{- else -}}
CREATE OR REPLACE TEMP MACRO weighted_sum(value, w) AS sum(value);
CREATE OR REPLACE TEMP MACRO weighted_count(condition, w) AS sum(condition);
CREATE OR REPLACE TEMP MACRO weighted_known(value, w) AS count(value);
{{- end}}

-- Nor do most time the gateway or the server.
CREATE OR REPLACE TEMP MACRO or_zero(far_side_us) AS {{if .FarSide}}coalesce(far_side_us, 0){{else}}0::BIGINT{{end}};

-- facts has a row for each selected attempt, and says what that attempt adds to
-- each metric. A column is NULL where the attempt has no part in the metric or
-- the log cannot tell. Times are whole microseconds, so that sums are exact.
CREATE OR REPLACE TEMP VIEW facts AS
WITH classified AS (
    SELECT *,
        start_us - waited_us AS began_us,  -- when the request began, on whatever clock
        CASE WHEN dated THEN began_us END AS time_us,
        {{.InPeriod}} AS in_period,  -- dated, and not far from the rest
        {{if .Simulated}}sample_weight{{else if .Sampled}}greatest(sample_weight, 1)::DECIMAL(18, 6){{else}}1{{end}} AS weight,
        -- A multiple of 2^-20, so that floating-point sums of it are the same in any order.
        {{if .Simulated}}weight{{else if .Sampled}}round(weight::DOUBLE * 1048576) / 1048576{{else}}1::DOUBLE{{end}} AS exact_weight,
        NOT superseded AND outcome NOT IN {{outcomes "usage_only"}} AS is_request,
        outcome NOT IN {{outcomes "usage_only"}} AS is_attempt,
        outcome IN {{outcomes "unstated" "answered"}} AS served,  -- succeeded, at a provider
        outcome IN {{outcomes "unstated" "answered" "usage_only"}} AS counted,  -- in token sums
        CASE WHEN outcome NOT IN {{outcomes "unstated"}} THEN outcome >= {{firstFailure}} END AS failed,
        outcome IN {{refusals}} AND coalesce(output, 0) = 0 AS refused,  -- and so not billed
        -- A table with request ids has proved that it lists retries only if one repeats.
        number IS NOT NULL OR {{.RowsShowRetries}} AND role = {{attemptRow}} AS shows_retries
    FROM {{.Everything}}
), timed AS (
    SELECT *,
        time_us + {{.Offset}} AS local_us,
        CASE WHEN served THEN duration_us END AS e2e_us,
        CASE WHEN served AND stream != {{notStreamed}} THEN first_token_us END AS ttft_us,
        coalesce(e2e_us - ttft_us, CASE WHEN served THEN server_decode_us END) AS streaming_us
    FROM classified
    WHERE {{.Condition}}
), vetted AS (
    SELECT *,
        -- The time after the first token is decode time unless tokens were held back
        -- and flushed. Then the speed is beyond any server's, or far beyond most
        -- after a long wait, or the wait was long enough to hide the reasoning.
        -- Rough times tell the speed only of long replies.
        CASE WHEN reasoning > output // 4
            AND ttft_us::DOUBLE * (output - reasoning) >= 0.8::DOUBLE * reasoning * streaming_us THEN NULL
        WHEN output > CASE WHEN rough THEN 250 ELSE 1 END
            AND streaming_us >= (output - 1)::BIGINT * CASE WHEN 20 * streaming_us < e2e_us THEN 1000 ELSE 200 END
        THEN streaming_us END AS decode_us,

        -- A counter can prove earlier attempts without saying how long they took.
        CASE WHEN waited_us > 0 OR coalesce(number, 1) = 1 THEN waited_us END AS retry_us,
        CASE WHEN e2e_us IS NOT NULL THEN retry_us END AS phase_retry_us,
        CASE WHEN gateway_us <= e2e_us THEN gateway_us END AS phase_gateway_us,
        CASE WHEN queue_us <= e2e_us THEN queue_us END AS phase_queue_us,
        CASE WHEN prefill_us <= e2e_us THEN prefill_us END AS phase_prefill_us,
        CASE WHEN prefill_us IS NULL AND ttft_us <= e2e_us
            THEN greatest(ttft_us - or_zero(gateway_us) - or_zero(queue_us), 0) END AS phase_first_token_us,
        CASE WHEN e2e_us IS NOT NULL THEN coalesce(server_decode_us, streaming_us) END AS phase_decode_us
    FROM timed
)
SELECT *,
    waited_us + e2e_us AS wait_us,
    decode_us * 1000 // (output - 1) AS tpot_ns,
    (output - 1) * 1e6 / decode_us AS decode_tps,
    CASE WHEN output > 0 AND e2e_us > 0 THEN output * 1e6 / e2e_us END AS e2e_tps,
    e2e_us - or_zero(phase_gateway_us) - or_zero(phase_queue_us) - or_zero(phase_prefill_us)
        - coalesce(phase_first_token_us, 0) - coalesce(phase_decode_us, 0) AS phase_other_us,

    CASE WHEN counted THEN input END AS input_tokens,
    CASE WHEN counted THEN cache_read END AS cache_read_tokens,
    CASE WHEN counted THEN cache_write END AS cache_write_tokens,
    CASE WHEN counted THEN output END AS output_tokens,
    CASE WHEN counted THEN reasoning END AS reasoning_tokens,

    CASE WHEN failed THEN duration_us + backoff_us WHEN NOT failed THEN 0 END AS wasted_us,
    CASE WHEN failed AND NOT refused THEN input WHEN refused OR NOT failed THEN 0 END AS wasted_input_tokens,
    CASE WHEN failed AND NOT refused THEN output WHEN refused OR NOT failed THEN 0 END AS wasted_output_tokens
FROM vetted
