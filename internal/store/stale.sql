-- stale lists the traces whose attempts must be assembled anew. A family is a
-- trace with any that are joined to it, and is named by its first record's rowid.
-- Most lie within one page of records, and are read from there.
CREATE TEMP TABLE stale AS
WITH members AS NOT MATERIALIZED (
    SELECT records.rowid AS row_id, coalesce(joins.family, trace) AS family, source,
        joins.family IS NOT NULL OR linked AND role IN ({{.Rows}}) OR number > 1 OR role IN ({{.Calls}})
            OR role IN ({{.Retriable}}) AND outcome >= {{firstFailure}} AS partial
    FROM records LEFT JOIN joins USING (trace)
    WHERE role != {{exported}}
), families AS (
    SELECT family, min(row_id) AS first_row, count(*) AS size,
        CASE WHEN min(row_id) // {{.Page}} = max(row_id) // {{.Page}} THEN min(row_id) // {{.Page}} END AS page
    FROM members
    WHERE family IN (SELECT family FROM members WHERE partial)
    GROUP BY family
    HAVING max(source) >= {{.First}}
)
SELECT coalesce(trace, family) AS trace, first_row, size, page FROM families LEFT JOIN joins USING (family)
ORDER BY page;

UPDATE records SET linked = true WHERE NOT linked AND role IN ({{.Rows}}) AND trace IN (SELECT trace FROM stale);

-- scattered gathers the records of the other families into pages of their own.
CREATE TEMP TABLE scattered AS
WITH pages AS (
    SELECT first_row, (sum(size) OVER (ORDER BY first_row))::BIGINT // {{.Page}} AS page
    FROM (SELECT DISTINCT first_row, size FROM stale WHERE page IS NULL)
)
SELECT records.*, first_row, records.rowid AS row_id, page
FROM records JOIN (SELECT trace, pages.* FROM stale JOIN pages USING (first_row)) USING (trace)
ORDER BY page
