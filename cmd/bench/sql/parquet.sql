CREATE TABLE requests AS SELECT DISTINCT * FROM read_parquet(getenv('LOG'));
