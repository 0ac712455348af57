package main

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/synth"
)

// on returns a command that reads the stored database.
func on(command string, args ...string) side {
	return side{setUp: ingest, timed: hindcast(slices.Concat([]string{command, "--db", "$DB"}, args)...)}
}

func queryTasks() []task {
	stored := func(name, about string, ours side, within time.Duration) task {
		return task{name: name, about: about, input: csvTable(10_000_000), ours: ours, target: target{time: within, memory: 2 * gigabyte}}
	}
	analyze := stored("analyze", "analyze ten million stored requests", on("analyze", "--json"), 4*time.Second)
	analyze.ours.tally, analyze.target.ratio = countStored, 2
	analyze.rival = side{setUp: duckdb("attempts.sql"), timed: duckdb("analyze.sql"), tally: duckdb("count.sql")}
	return []task{
		{name: "store", about: "ingest ten million requests as CSV", input: analyze.input, ours: side{timed: ingest}, target: target{memory: gigabyte}},
		analyze,
		stored("report", "report on them, with a what-if", on("report", "--tps", "30:50", "-o", "$OUT"), 20*time.Second),
		stored("whatif", "replay them at another speed", on("whatif", "--tps", "30:50"), 0),
		stored("investigate", "find their incidents", on("investigate"), 10*time.Second),
		stored("cost", "charge them back, as a workbook", on("cost", "-o", "$OUT/cost.xlsx"), 3*time.Second),
		stored("compare", "compare their first days with their last", on("compare", "--at", "2026-09-10"), 0),
		stored("export", "export them as Parquet", on("export", "-o", "$OUT/requests.parquet"), 0),
		stored("sessions", "analyze them by session, of which there are 1.1 million", on("analyze", "--by", "session"), 0),
		stored("sessions-cost", "charge them back by session", on("cost", "--by", "session"), 0),
	}
}

// wholeTasks go from files to an answer.
func wholeTasks() []task {
	report := func(name, about string, in input) task {
		return task{
			name: name, about: about, input: in, target: target{time: 10 * time.Second, memory: gigabyte}, onRequest: true,
			ours: side{timed: hindcast("report", "$LOG", "--tps", "30:50", "--daily-tokens", "1M", "-o", "$OUT")},
		}
	}
	replay := func(name, about string, args ...string) task {
		return task{name: name, about: about, input: csvTable(1_000_000), ours: on("whatif", args...), onRequest: true}
	}
	tasks := []task{
		report("report-csv", "report on a million requests as CSV", csvTable(1_000_000)),
		report("report-litellm", "the same as LiteLLM payloads", input{"bare.jsonl", 1_000_000, toFile(writeLiteLLM(synth.LiteLLMOptions{}))}),
		report("report-otlp", "the same as OTLP/JSON", input{"otlp.jsonl", 1_000_000, toFile(writeOTLP)}),
		replay("replay", "replay a million stored requests at another speed", "--tps", "30:50"),
		replay("replay-five", "replay them in five scenarios", "--scenarios", "cmd/bench/five.yaml"),
		replay("replay-queue", "replay twice as many against a limit", "--volume", "2", "--tpm", "3M"),
	}
	for _, args := range [][]string{{"analyze"}, {"whatif", "--tps", "30:50"}, {"investigate"}, {"cost"}, {"ingest", "--db", "$DB"}} {
		tasks = append(tasks, task{
			name: "small-" + args[0], about: args[0] + " a file of 500 requests", input: csvTable(500),
			ours: side{timed: hindcast(append(args, "$LOG")...)}, target: target{time: 200 * time.Millisecond},
		})
	}
	return tasks
}
