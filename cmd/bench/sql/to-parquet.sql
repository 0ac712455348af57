SET VARIABLE target = getenv('OUT');
COPY (FROM read_csv(getenv('LOG'))) TO (getvariable('target')) (FORMAT parquet);
