-- The tables of hindcast analyze, for this one shape of log, with exact percentiles.
-- It leaves out the diagnosis, the coverage, and the vetting of decode times.
-- Grouping sets and one statement for several tables were tried, and are slower.
CREATE TEMP VIEW facts AS
SELECT *, status = 200 AS ok, CASE WHEN ok THEN duration END AS e2e, e2e + waited AS wait,
    CASE WHEN output > 1 THEN (e2e - ttft) / (output - 1) END AS tpot, 1e6 / tpot AS decode_tps,
    output * 1e6 / e2e AS e2e_tps, start // 3600000000 AS hour
FROM requests;

-- summary and phases
SELECT sum(last), sum(last AND NOT ok), count(*), sum(status = 408), sum(last AND attempt > 1), sum(NOT ok),
    sum(input * ok::INT), sum(cached * ok::INT), sum(output * ok::INT), sum(ok AND cached > 0), sum(cost),
    sum(cost * (NOT ok)::INT), sum(duration * (NOT ok)::INT), sum(input * (NOT ok)::INT), sum(output * (NOT ok)::INT),
    sum(duration), max(start + duration) - min(start),
    avg(ttft), count(ttft), quantile_cont(ttft, [0.5, 0.9, 0.95, 0.99]),
    avg(tpot), count(tpot), quantile_cont(tpot, [0.5, 0.9, 0.95, 0.99]),
    avg(e2e), count(e2e), quantile_cont(e2e, [0.5, 0.9, 0.95, 0.99]),
    avg(wait), quantile_cont(wait, [0.5, 0.9, 0.95, 0.99]),
    quantile_cont(decode_tps, [0.5, 0.1]), quantile_cont(e2e_tps, [0.5, 0.1]),
    sum(wait - e2e), sum(ttft), sum(e2e - ttft)
FROM facts;

-- models
SELECT *, cached * saving / 1e6 FROM (
    SELECT model, sum(last), sum(input * ok::INT), sum(cached * ok::INT) AS cached, sum(output * ok::INT), sum(ok AND cached > 0),
        sum(cost), sum(cost * (NOT ok)::INT), count(e2e),
        quantile_cont(ttft, 0.5), quantile_cont(e2e, [0.5, 0.99]), quantile_cont(decode_tps, [0.5, 0.1])
    FROM facts GROUP BY model)
LEFT JOIN savings USING (model);

-- teams
SELECT team, sum(n), sum(input), sum(cached), sum(output), sum(hits), sum(cost), sum(waste), sum(cached * saving) / 1e6 FROM (
    SELECT team, model, sum(last) AS n, sum(input * ok::INT) AS input, sum(cached * ok::INT) AS cached,
        sum(output * ok::INT) AS output, sum(ok AND cached > 0) AS hits, sum(cost) AS cost, sum(cost * (NOT ok)::INT) AS waste
    FROM facts GROUP BY ALL)
LEFT JOIN savings USING (model) GROUP BY team;

-- matrix
SELECT input >= 2000, output >= 200, count(*), quantile_cont(ttft, 0.5), quantile_cont(e2e, [0.5, 0.99]),
    quantile_cont(decode_tps, 0.5), quantile_cont(e2e_tps, 0.5)
FROM facts WHERE ok GROUP BY ALL;

-- ttft_fit
SELECT model, sum(n), regr_intercept(median_ttft, size), regr_slope(median_ttft, size), sum(cached) FROM (
    SELECT model, floor(2 * log2(greatest(input - cached, 1)))::TINYINT AS bin, count(*) AS n, sum(cached) AS cached,
        quantile_cont(ttft, 0.5) AS median_ttft, quantile_cont(input - cached, 0.5) AS size
    FROM facts WHERE ttft IS NOT NULL GROUP BY ALL)
WHERE n >= 10 GROUP BY model;

-- cold_starts
WITH cold AS (
    SELECT model, start, true AS cold FROM (
        SELECT model, min(start) AS start, max(start + duration) AS until FROM requests GROUP BY model, start // 60000000)
    QUALIFY start - lag(until) OVER (PARTITION BY model ORDER BY start) >= 600000000)
SELECT model, cold, count(*), quantile_cont(ttft, 0.5)
FROM requests LEFT JOIN cold USING (model, start)
WHERE ttft IS NOT NULL AND model IN (SELECT model FROM cold) GROUP BY ALL;

-- sustained
SELECT model, count(*), max(speed), median(speed), min(speed) FROM (
    SELECT model, hour, quantile_cont(decode_tps, 0.5) AS speed FROM facts GROUP BY ALL HAVING count(decode_tps) >= 10)
GROUP BY model;

-- timeline
SELECT hour, sum(last), sum(NOT ok), sum(status = 429), sum(duration), sum(output * ok::INT),
    quantile_cont(ttft, 0.5), quantile_cont(e2e, [0.5, 0.9]), quantile_cont(decode_tps, [0.5, 0.1])
FROM facts GROUP BY hour ORDER BY hour;

-- load, and the timeline's peaks. A running sum over sorted rows streams, and is quicker than a window with ORDER BY.
SELECT event // 7200000000 AS hour, max(level) FROM (
    SELECT event, sum(2 * (event & 1) - 1) OVER (ROWS UNBOUNDED PRECEDING) AS level FROM (
        SELECT 2 * start + 1 AS event FROM requests UNION ALL SELECT 2 * (start + duration) FROM requests ORDER BY event))
GROUP BY hour ORDER BY hour;

-- latency_histogram
SET VARIABLE edges = [(1e6 * s)::BIGINT FOR s IN [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500]];
SELECT histogram(ttft, getvariable('edges')), histogram(e2e, getvariable('edges')) FROM facts;

-- errors
SELECT status, count(*), sum(NOT last), sum(duration), sum(input), sum(output), sum(cost) FROM facts WHERE NOT ok GROUP BY status;

-- retry_chains
SELECT attempt, count(*), sum(NOT ok), avg(waited) FROM facts WHERE last GROUP BY attempt;
