-- Lines are read as text and then parsed, which is several times quicker than read_json.
CREATE MACRO attribute(span, name) AS list_filter(span.attributes, lambda a: a.key = name)[1].value;
CREATE TABLE requests AS
WITH exports AS (
    SELECT from_json(line, '{"resourceSpans": [{"scopeSpans": [{"spans": [{
        "traceId": "TEXT", "spanId": "TEXT", "parentSpanId": "TEXT", "startTimeUnixNano": "BIGINT", "endTimeUnixNano": "BIGINT",
        "attributes": [{"key": "TEXT", "value": {"stringValue": "TEXT", "intValue": "BIGINT"}}]}]}]}]}') AS export
    FROM read_csv(getenv('LOG'), auto_detect = false, header = false, columns = {line: 'TEXT'}, sep = e'\x1f', quote = '', escape = '')
), resources AS (SELECT unnest(export.resourceSpans) AS resource FROM exports),
scopes AS (SELECT unnest(resource.scopeSpans) AS scope FROM resources),
spans AS (SELECT unnest(scope.spans) AS span FROM scopes)
SELECT DISTINCT ON (span.traceId, span.spanId) span.* EXCLUDE (attributes),
    attribute(span, 'gen_ai.request.model').stringValue AS model,
    attribute(span, 'gen_ai.provider.name').stringValue AS provider,
    attribute(span, 'gen_ai.response.id').stringValue AS response,
    attribute(span, 'user.id').stringValue AS "user",
    attribute(span, 'error.type').stringValue AS error,
    attribute(span, 'gen_ai.usage.input_tokens').intValue AS input_tokens,
    attribute(span, 'gen_ai.usage.cache_read.input_tokens').intValue AS cache_read_tokens,
    attribute(span, 'gen_ai.usage.output_tokens').intValue AS output_tokens
FROM spans;
