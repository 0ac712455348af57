package main

import (
	"context"
	"os"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) sourcesCommand() *cli.Command {
	return &cli.Command{
		Name:      "sources",
		Usage:     "list the files in a database and their rejected records, or remove some",
		UsageText: "hindcast sources --db FILE [OPTIONS]",
		Description: `Removing a file removes every version of it. Records that another file also holds stay.

Examples:
  hindcast sources --db traffic.duckdb
  hindcast sources --db traffic.duckdb --table rejected
  hindcast sources --db traffic.duckdb --remove FILE-OR-FOLDER`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "db", Category: inputCategory, Usage: "the database `FILE`"},
			repeatableFlag(inputCategory, "remove", "remove the file or folder at `PATH`"),
		}, outputFlags()...),
		Action: s.sources,
	}
}

func (s *session) sources(c *cli.Context) error {
	database := c.String("db")
	if database == "" || c.Args().Present() {
		return usagef("give only the database, as in: hindcast sources --db traffic.duckdb")
	}
	out, err := parseOutput(c, []string{database})
	if err != nil {
		return err
	}
	if paths := allOf(c, "remove"); len(paths) > 0 {
		if err := s.remove(c.Context, database, paths); err != nil {
			return err
		}
	}
	return s.withView(c.Context, input{database: database}, func(view *store.View) error {
		rejected, err := view.Query(c.Context, "FROM rejected")
		if err != nil {
			return err
		}
		d := reports.List("sources", analyze.Sources(view.Sources), time.UTC, analyze.SourceNotes(view)...)
		d.Tables = []*table.Table{d.Tables[0], rejected.Named("rejected")}
		return s.emit(c.Context, out, d)
	})
}

func (s *session) remove(ctx context.Context, database string, paths []string) error {
	if _, err := os.Stat(database); err != nil {
		return err
	}
	var removed int
	err := store.Update(ctx, database, func(st *store.Store) (err error) {
		removed, err = ingest.Remove(ctx, st, paths)
		return err
	})
	if err == nil {
		s.warn("removed " + unit.Plural(float64(removed), "file"))
	}
	return err
}
