-- DISTINCT is as quick as loading every row and then deleting the repeats, and quicker than DISTINCT ON.
CREATE TABLE requests AS
SELECT DISTINCT * FROM read_csv(getenv('LOG'), header = true, auto_detect = false, columns = {
    time: 'TIMESTAMP', request_id: 'TEXT', model: 'TEXT', provider: 'TEXT', team: 'TEXT', user: 'TEXT', session: 'TEXT',
    status: 'SMALLINT', input_tokens: 'INT', cache_read_tokens: 'INT', output_tokens: 'INT',
    ttft_ms: 'DOUBLE', e2e_ms: 'DOUBLE', cost_usd: 'DOUBLE'});
