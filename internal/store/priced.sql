{{if .Discount -}}
-- The amount is split so that no product overflows.
CREATE OR REPLACE TEMP MACRO discounted(pusd, ppm) AS pusd - (pusd // 1000000 * ppm + pusd % 1000000 * ppm // 1000000);
{{- else -}}
CREATE OR REPLACE TEMP MACRO discounted(pusd, ppm) AS pusd;
{{- end}}

-- priced adds money to facts, in whole picodollars. NULL is unknown, never free.
-- list_pusd, cache_effect_pusd and gross_pusd are before any discount.
CREATE OR REPLACE TEMP VIEW priced AS
WITH rated AS (
    SELECT facts.*, rates.rate, rates.own AS own_price, {{or .Discount 0}} AS discount_ppm,
        -- TRY leaves a call unpriced if absurd counts and rates overflow.
        TRY(coalesce(cache_read, 0)::BIGINT * (rates.cache_read_rate - rates.input_rate)
            + coalesce(cache_write, 0)::BIGINT * (rates.cache_write_rate - rates.input_rate)
            + coalesce(cache_write_1h, 0)::BIGINT * (rates.cache_write_1h_rate - rates.cache_write_rate))
            AS cache_effect_pusd,
        TRY(input * rates.input_rate + coalesce(output * rates.output_rate, CASE WHEN rates.output_rate = 0 THEN 0 END))
            + cache_effect_pusd AS list_pusd
    -- Plain comparisons keep this a hash join.
    FROM facts LEFT JOIN rates
        ON facts.model = rates.model AND facts.tier = rates.tier
        AND coalesce(time_us, {{.Undated}}) >= from_us AND coalesce(time_us, {{.Undated}}) < until_us
        {{if .Hours -}}
        AND coalesce(time_us // 60000000 % 1440, -1) >= from_minute
        AND coalesce(time_us // 60000000 % 1440, -1) < until_minute
        {{end -}}
        AND input > above AND input <= up_to
), costed AS (
    SELECT *,
        CASE
            WHEN outcome IN {{outcomes "response_cache"}} THEN {{.Free}}
            WHEN refused AND logged_pusd IS NULL THEN {{.Free}}
            WHEN own_price AND list_pusd IS NOT NULL AND NOT refused THEN {{.Own}}
            WHEN logged_pusd IS NOT NULL THEN {{.Logged}}
            WHEN list_pusd IS NOT NULL THEN {{.Book}}
        END AS cost_basis,
        CASE cost_basis WHEN {{.Free}} THEN 0 WHEN {{.Logged}} THEN logged_pusd
            ELSE list_pusd {{if .Simulated}}* markup{{end}} END AS gross_pusd,
        discounted(list_pusd, discount_ppm) AS net_list_pusd,
        {{if .Simulated -}}
        -- A replay's costs and markups come from discounted amounts.
        CASE cost_basis WHEN {{.Free}} THEN 0 WHEN {{.Logged}} THEN logged_pusd ELSE net_list_pusd * markup END
        {{- else}}discounted(gross_pusd, discount_ppm){{end}} AS cost_pusd
    FROM rated
)
SELECT *,
    CASE WHEN failed THEN cost_pusd WHEN NOT failed THEN 0 END AS wasted_pusd,
    CASE WHEN NOT counted OR cache_read = 0 AND coalesce(cache_write, 0) = 0 THEN 0
        WHEN cache_read IS NOT NULL THEN discounted(-cache_effect_pusd, discount_ppm) END AS cache_saved_pusd,
    CASE WHEN outcome IN {{outcomes "response_cache"}} THEN net_list_pusd ELSE 0 END AS replay_saved_pusd
FROM costed
