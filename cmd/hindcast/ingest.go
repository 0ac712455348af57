package main

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) ingestCommand() *cli.Command {
	return &cli.Command{
		Name:      "ingest",
		Usage:     "load logs into a database, for quick analysis later",
		UsageText: "hindcast ingest LOGS... --db FILE [OPTIONS]",
		Description: `Creates the database if need be. Loading a record again adds nothing, and an import that
fails or is interrupted leaves the database as it was.

Examples:
  hindcast ingest logs/ --db traffic.duckdb
  zcat old.jsonl.gz | hindcast ingest - --db traffic.duckdb`,
		Flags:  slices.Concat(textFlags(outputCategory, "db", "the database `FILE` to load into"), outputFlags(), readingFlags()),
		Action: s.ingest,
	}
}

func (s *session) ingest(c *cli.Context) error {
	database := c.String("db")
	if database == "" || !c.Args().Present() {
		return usagef("give the LOGS to load and the database, as in: hindcast ingest logs/ --db traffic.duckdb")
	}
	logs, err := s.findLogs(c, c.Args().Slice())
	if err != nil {
		return err
	}
	// Opening the database as a log, were it among them, would release its lock.
	logs.leaveOut(database, database+".wal")
	out, err := parseOutput(c, append(logs.paths(), database))
	if err != nil {
		return err
	}
	if out.writes(database) {
		return usagef("-o and --db name the same file")
	}
	var result *ingest.Result
	err = store.Update(c.Context, database, func(st *store.Store) (err error) {
		result, err = s.load(c.Context, st, logs)
		return err
	})
	if err != nil {
		return err
	}
	return s.emit(c.Context, out, reports.List("ingest", analyze.Sources(result.Sources), time.UTC, analyze.FileNotes(result.Sources)...))
}
