-- repeats lists the records that copy another. Of a set of copies, the one with
-- the most output is kept, since the others may be snapshots of a stream; then
-- the earliest, since a fork restamps the history that it copies.
--
-- Records without an id are copies only of those in other files: the nth equal
-- line of one file repeats the nth of another. Earlier imports have had their
-- repeats removed, so together they count as one file.
--
-- Exported attempts give way to a log that has their request.
--
-- Copies share a hash, so they can be sought in parts that fit in memory.
CREATE TEMP TABLE repeats (row_id BIGINT);

{{range $part := .Parts}}
CREATE TEMP TABLE found AS
WITH suspects AS (
    SELECT rowid AS row_id, source, line, role, fingerprint, output, start_us, duration_us,
        CASE WHEN role = {{exported}} THEN coalesce(number, 1) ELSE 0 END AS position,
        min(source) FILTER (role != {{exported}}) OVER (PARTITION BY fingerprint) AS log_source,
        CASE WHEN anonymous
            THEN row_number() OVER (PARTITION BY fingerprint, position, greatest(source, {{$.First}} - 1) ORDER BY rowid)
            ELSE 1 END AS nth
    FROM records
    WHERE hash(fingerprint) IN (FROM echoes WHERE hash % {{$.Parts}} = {{$part}})
)
SELECT row_id, source, line, role, fingerprint, nth,
    CASE WHEN position > 0 AND log_source IS NOT NULL THEN log_source ELSE first(source) OVER copies END AS kept_source
FROM suspects
WINDOW copies AS (PARTITION BY fingerprint, position, nth ORDER BY output DESC NULLS LAST, duration_us IS NULL, start_us, source, row_id)
QUALIFY row_number() OVER copies > 1 OR position > 0 AND log_source IS NOT NULL;

INSERT INTO repeats SELECT row_id FROM found;

UPDATE sources SET stored = stored - n, duplicate = duplicate + n
FROM (SELECT source, count(*) AS n FROM found WHERE role != {{$.OtherSpan}} GROUP BY source) counts
WHERE sources.source = counts.source;

-- A record must outlive its file if another has it too. Versions of one file are
-- removed together, so a log that grows leaves nothing here.
INSERT INTO copies
SELECT found.source, line, fingerprint, nth
FROM found JOIN sources own USING (source) JOIN sources kept ON kept.source = kept_source
WHERE own.location != kept.location;

DROP TABLE found;
{{end}}
DROP TABLE echoes;

{{if .Extras}}
-- A prompt goes with its record.
DELETE FROM prefix_blocks WHERE source >= {{.First}} AND NOT EXISTS (
    FROM records WHERE records.fingerprint = prefix_blocks.fingerprint AND records.source = prefix_blocks.source
        AND records.rowid NOT IN (SELECT row_id FROM repeats));

DELETE FROM readings WHERE rowid IN (
    SELECT readings.rowid FROM readings JOIN sources USING (source)
    QUALIFY row_number() OVER (PARTITION BY location, time_us, allowance, window_us, used ORDER BY source, line) > 1);
{{end}}

{{if gt .First 1}}
-- A fault that is met again in a later version of its file counts there only.
CREATE TEMP TABLE outdated AS
SELECT rejects.rowid AS row_id, source FROM rejects JOIN sources USING (source)
QUALIFY source < max(source) OVER (PARTITION BY location, line, reason) AND location != '-';
UPDATE sources SET rejected = rejected - n, duplicate = duplicate + n
FROM (SELECT source, count(*) AS n FROM outdated GROUP BY source) counts WHERE sources.source = counts.source;
DELETE FROM rejects WHERE rowid IN (SELECT row_id FROM outdated);
DROP TABLE outdated
{{end}}
