-- Whatever another file has too is handed over to that file. The rest goes.
DELETE FROM copies WHERE source IN ({{.Sources}});

CREATE TEMP TABLE heirs AS
WITH slots AS (
    SELECT rowid AS row_id, source, role, fingerprint, row_number() OVER (PARTITION BY fingerprint ORDER BY rowid) AS nth
    FROM records WHERE fingerprint IN (SELECT fingerprint FROM copies)
    UNION ALL
    SELECT DISTINCT NULL, source, NULL, fingerprint::UHUGEINT, {{.Benchmark}} FROM benchmarks
)
SELECT row_id, role, fingerprint, copies.rowid AS copy_id, copies.source, copies.line
FROM slots JOIN copies USING (fingerprint, nth)
WHERE slots.source IN ({{.Sources}})
QUALIFY row_number() OVER (PARTITION BY fingerprint, nth ORDER BY copies.source, copies.line) = 1;

UPDATE records SET source = heirs.source, line = heirs.line FROM heirs WHERE records.rowid = row_id;
UPDATE benchmarks SET source = heirs.source, line = heirs.line FROM heirs
WHERE row_id IS NULL AND benchmarks.fingerprint = heirs.fingerprint;
UPDATE prefix_blocks SET source = heirs.source FROM heirs WHERE prefix_blocks.fingerprint = heirs.fingerprint;
UPDATE sources SET stored = stored + n, duplicate = duplicate - n
FROM (SELECT source, count(*) AS n FROM heirs WHERE role IS DISTINCT FROM {{.OtherSpan}} GROUP BY source) counts
WHERE sources.source = counts.source;
DELETE FROM copies WHERE rowid IN (SELECT copy_id FROM heirs);
DROP TABLE heirs;

{{range .Tables}}DELETE FROM {{.}} WHERE source IN ({{$.Sources}});
{{end}}
-- Codes must stay in order, so a name that nothing has any more is blanked out.
UPDATE names SET name = '(removed ' || code || ')'
WHERE code NOT IN (SELECT unnest([{{range labels}}"{{.}}", {{end}}0]) FROM records WHERE source NOT IN ({{.Sources}}));

-- Any request may have lost a part, so all are assembled anew.
CREATE OR REPLACE TABLE assembled AS FROM records LIMIT 0;
DELETE FROM suspected_overlaps;
CREATE OR REPLACE TABLE joins AS FROM joins LIMIT 0
