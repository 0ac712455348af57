-- A line that was half written when it was imported, or has been corrected since,
-- gives way to its new version. It is the same line if it has the same place in
-- the same file and the same time. Where that time is only a day, or missing, the
-- file must also share another line with its old self, or it may have been rotated.
{{range $part := .Parts}}
{{if $part}}INSERT INTO changes{{else}}CREATE TEMP TABLE changes AS{{end}}
WITH lines AS (
    SELECT source, file, line, first(records.rowid) AS row_id, first(start_us) AS start_us, first(dated) AS dated,
        first(trace) AS trace, first(linked) AS linked,
        first(hash(fingerprint, duration_us, first_token_us, input, cache_read, output, outcome, logged_pusd
            {{- range labels}}, "{{.}}"{{end}})) AS content
    FROM records JOIN versions USING (source)
    WHERE role IN ({{$.Rows}}) AND line % {{$.Parts}} = {{$part}}
    GROUP BY source, file, line
    HAVING count(*) = 1  -- not so in an array on one line
), pairs AS (
    SELECT old.*, new.trace AS new_trace, old.content = new.content AS unchanged
    FROM lines old JOIN lines new ON old.file = new.file AND old.line = new.line
        AND old.start_us IS NOT DISTINCT FROM new.start_us
    WHERE old.source < {{$.First}} AND new.source >= {{$.First}}
)
-- Rows without a row_id stand for all of a source's unchanged lines.
SELECT DISTINCT source, CASE WHEN NOT unchanged THEN row_id END AS row_id, CASE WHEN NOT unchanged THEN trace END AS trace,
    dated AND start_us % {{$.Day}} != 0 AS timed
FROM pairs WHERE unchanged OR NOT linked OR trace = new_trace;
{{end}}

CREATE TEMP TABLE revised AS
SELECT DISTINCT row_id, source, trace FROM changes
WHERE row_id IS NOT NULL AND (timed OR source IN (SELECT source FROM changes WHERE row_id IS NULL));

DELETE FROM records WHERE rowid IN (SELECT row_id FROM revised);
DELETE FROM assembled WHERE trace IN (SELECT trace FROM revised);
UPDATE sources SET stored = stored - n, duplicate = duplicate + n
FROM (SELECT source, count(*) AS n FROM revised GROUP BY source) counts WHERE sources.source = counts.source;
DROP TABLE revised;
DROP TABLE changes;
DROP TABLE versions
