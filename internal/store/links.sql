-- links pairs the traces of calls that two parties saw, with those of earlier imports.
-- The response id alone is not enough, since a response cache replays it: the
-- times must overlap too. Spans are assembled with the rest of their trace
-- anyway, but two rows of one trace are not, so that is linked to itself.
CREATE TEMP TABLE links AS
WITH calls AS NOT MATERIALIZED (
    SELECT trace, source, role, response, coalesce(start_us, 0) AS start_us,
        coalesce(start_us + coalesce(duration_us, 0), 1::BIGINT << 62) AS end_us
    FROM {{.Calls}}
)
SELECT near.trace, far.trace AS other
FROM calls near JOIN calls far
    ON near.response = far.response AND near.role > far.role
    AND near.start_us <= far.end_us + {{.Skew}} AND far.start_us <= near.end_us + {{.Skew}}
WHERE greatest(near.source, far.source) >= {{.First}}
    AND (near.trace != far.trace OR near.role != {{.ServerSpan}} AND far.role != {{.CallSpan}})
UNION ALL FROM joins;

-- At first a trace's family is the least of itself and those next to it.
CREATE TEMP TABLE kin AS
SELECT trace, least(trace, min(other)) AS family FROM (FROM links UNION ALL SELECT other, trace FROM links) GROUP BY trace
