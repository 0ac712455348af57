-- Naming the fields spares DuckDB from building the bodies, and from guessing types. LOG is a file or a folder.
CREATE TABLE requests AS
SELECT DISTINCT ON (id) * EXCLUDE (metadata, error_information), error_information.error_code,
    metadata.user_api_key_team_alias AS team, metadata.user_api_key_user_id AS "user", metadata.user_api_key_alias AS "key",
    metadata.usage_object.prompt_tokens_details.cached_tokens
FROM read_ndjson(if(getenv('LOG') LIKE '%.jsonl%', getenv('LOG'), getenv('LOG') || '/*'), columns = {
    id: 'TEXT', trace_id: 'TEXT', model: 'TEXT', custom_llm_provider: 'TEXT', status: 'TEXT', stream: 'BOOL', cache_hit: 'BOOL',
    startTime: 'DOUBLE', completionStartTime: 'DOUBLE', endTime: 'DOUBLE',
    prompt_tokens: 'INT', completion_tokens: 'INT', response_cost: 'DOUBLE',
    error_information: 'STRUCT(error_code TEXT)',
    metadata: 'STRUCT(user_api_key_team_alias TEXT, user_api_key_user_id TEXT, user_api_key_alias TEXT,
        usage_object STRUCT(prompt_tokens_details STRUCT(cached_tokens INT)))'});
