package main

import "github.com/hindcast/hindcast/internal/synth"

var (
	ingest      = hindcast("ingest", "$LOG", "--db", "$DB")
	countStored = hindcast("sql", "--db", "$DB", "--format", "csv", "SELECT sum(stored) AS stored FROM sources")
)

func importTasks() []task {
	ours := side{timed: ingest, tally: countStored}
	load := func(name, about string, in input, script string, ratio float64) task {
		return task{
			name: name, about: about, input: in, target: target{ratio: ratio, memory: gigabyte},
			ours: ours, rival: side{timed: duckdb(script), tally: duckdb("count.sql")},
		}
	}
	// The size of the bodies decides whether the time goes on skipping text or on storing rows.
	short := writeLiteLLM(synth.LiteLLMOptions{BytesPerToken: 4, MaxText: 1500})
	long := writeLiteLLM(synth.LiteLLMOptions{BytesPerToken: 4})
	bare := writeLiteLLM(synth.LiteLLMOptions{})
	payloads := input{"short.jsonl", 290_000, toFile(short)}
	return []task{
		load("litellm", "ingest 1 GB of LiteLLM payloads with short bodies, 3 KB each", payloads, "litellm.sql", 2),
		load("litellm-long", "ingest 1 GB of them with long bodies, 75 KB each", input{"long.jsonl", 13_000, toFile(long)}, "litellm.sql", 2),
		load("otlp", "ingest 0.5 GB of OTLP/JSON", input{"otlp.jsonl", 320_000, toFile(writeOTLP)}, "otlp.sql", 3),
		load("csv", "ingest two million requests as CSV", csvTable(2_000_000), "csv.sql", 1),
		load("parquet", "ingest the same as Parquet", input{"table.parquet", 2_000_000, toParquet}, "parquet.sql", 1),
		// Filler text shrinks a hundredfold, as no real log does, so these have none.
		load("gzip", "ingest 0.5 GB of payloads without bodies, gzipped", input{"bare.jsonl.gz", 600_000, toFile(zipped(bare))}, "litellm.sql", 1),
		load("files", "ingest 10,000 small files of payloads", input{"files", 10_000 * callsPerFile, toFiles(bare)}, "litellm.sql", 1),
		{
			name: "again", about: "ingest the unchanged 1 GB again; the rival is the first time", input: payloads,
			ours: side{setUp: ingest, timed: ingest, tally: ours.tally}, rival: ours, target: target{ratio: 20},
		},
	}
}
