package main

import (
	"regexp"
	"slices"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) sqlCommand() *cli.Command {
	return &cli.Command{
		Name:      "sql",
		Usage:     "run a DuckDB query over the requests",
		UsageText: "hindcast sql QUERY LOGS... [OPTIONS]",
		Description: `The query is one SELECT over the views requests, attempts, sources, rejected and quota_readings.

Examples:
  hindcast sql "DESCRIBE requests" logs/
  hindcast sql "SELECT team, sum(cost_usd) FROM requests GROUP BY team" logs/
  hindcast sql "SELECT e2e_ms, source, line FROM requests ORDER BY 1 DESC LIMIT 5" logs/`,
		Flags:  slices.Concat(inputFlags(), outputFlags()),
		Action: s.sql,
	}
}

func (s *session) sql(c *cli.Context) error {
	arguments := c.Args().Slice()
	if len(arguments) == 0 {
		return usagef("give a QUERY")
	}
	// Other commands take their logs first, so people will here too.
	at := 0
	if last := len(arguments) - 1; !looksLikeQuery.MatchString(arguments[0]) && looksLikeQuery.MatchString(arguments[last]) {
		at = last
	}
	query := arguments[at]
	in, out, err := s.parseInputAndOutput(c, slices.Delete(arguments, at, at+1))
	if err != nil {
		return err
	}
	return s.withView(c.Context, in, func(view *store.View) error {
		defer collectOften()() // a small log can make a large result
		result, err := view.Query(c.Context, query)
		if err != nil {
			return err
		}
		return s.emit(c.Context, out, reports.List("sql", result, in.Zone))
	})
}

var looksLikeQuery = regexp.MustCompile(`(?i)^[\s(]*(select|from|with|describe|summarize|show)\s`)
