-- The untimed set-up for analyze.sql. It does all that can be done ahead: retries
-- are chained, labels become enumerations, and times become integers.
CREATE TEMP TABLE logged AS
SELECT DISTINCT * FROM read_csv(getenv('LOG'), header = true, types = {time: 'TIMESTAMP', request_id: 'TEXT'});
CREATE TYPE model AS ENUM (SELECT DISTINCT model FROM logged);
CREATE TYPE team AS ENUM (SELECT DISTINCT team FROM logged);

CREATE TABLE requests AS
SELECT epoch_us(time) AS start, model::model AS model, team::team AS team, status::SMALLINT AS status,
    input_tokens::INT AS input, cache_read_tokens::INT AS cached, output_tokens::INT AS output,
    round(ttft_ms * 1000)::BIGINT AS ttft, round(e2e_ms * 1000)::BIGINT AS duration, cost_usd AS cost,
    (row_number() OVER chain)::TINYINT AS attempt, lead(time) OVER chain IS NULL AS last,
    epoch_us(time - first(time) OVER chain) AS waited
FROM logged WINDOW chain AS (PARTITION BY request_id ORDER BY time)
ORDER BY time;

-- What a cached token saves, in dollars a million.
CREATE TABLE savings AS
SELECT model::model AS model, saving::DOUBLE AS saving
FROM (VALUES ('claude-sonnet-4-6', 2.7), ('gpt-5.4', 2.25), ('gpt-5.4-mini', 0.675), ('gemini-2.5-flash', 0.27)) t(model, saving);
