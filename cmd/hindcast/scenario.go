package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/planner"
	"github.com/hindcast/hindcast/planner/capacity"
	"github.com/hindcast/hindcast/planner/ratelimit"
	"github.com/hindcast/hindcast/planner/scenario"
	"github.com/urfave/cli/v2"
)

func scenarioFlags() (flags []cli.Flag) {
	for _, o := range scenario.Options() {
		flag := repeatableFlag(o.Group, o.Name, o.Usage)
		if !o.Repeats { // parseStudy refuses a second value, with better advice than flagsFirst has
			flag = &cli.GenericFlag{Name: o.Name, Usage: o.Usage, Category: o.Group, Value: new(values)}
		}
		flags = append(flags, flag)
	}
	return append(flags,
		&cli.StringFlag{Name: "scenarios", Category: scenario.ChoiceGroup, Usage: "a YAML `FILE` of scenarios to compare"},
		&cli.StringFlag{Name: "limit-rules", Category: scenario.LimitGroup, Usage: "a YAML `FILE` of how providers count"},
		repeatableFlag(scenario.ServerGroup, "server", "move to the server measured in the files at `PATH`"))
}

// studyFiles returns the paths that a study is read from.
func studyFiles(c *cli.Context) []string {
	return []string{c.String("scenarios"), c.String("limit-rules")}
}

func parseStudy(c *cli.Context, withLogs bool) (*scenario.Study, error) {
	study := planner.NewStudy()
	err := readFlagFile(c, "limit-rules", func(text []byte) (err error) {
		study.Rules, err = ratelimit.Parse(text)
		return err
	})
	if err == nil {
		err = readFlagFile(c, "scenarios", study.Read)
	}
	if err != nil {
		return nil, err
	}
	for _, o := range scenario.Options() {
		given := allOf(c, o.Name)
		if len(given) > 1 && !o.Repeats {
			return nil, usagef("--%s is given twice; compare several values in a --scenarios file", o.Name)
		}
		for _, text := range given {
			if err := study.Set(o.Name, text); err != nil {
				return nil, usagef("--%s: %w", o.Name, err)
			}
		}
	}
	if c.IsSet("server") {
		study.MoveToServer()
	}
	study.GrowAYear()
	if err := study.Check(withLogs); err != nil {
		return nil, usageError{err}
	}
	return study, nil
}

// findServer returns the measurements that --server names, which no flag selects from.
func (s *session) findServer(c *cli.Context) (server input, err error) {
	if server.Logs, server.selection.Zone = allOf(c, "server"), time.UTC; len(server.Logs) > 0 {
		server.logs, err = s.findLogs(c, server.Logs)
	}
	return server, err
}

// withStudyView is withView for a study, which it first gives the server that it needs:
// the one in some measurements of a single replica, or else the one behind the logs.
func (s *session) withStudyView(ctx context.Context, in, server input, study *scenario.Study, use func(*store.View) error) error {
	fit := func(view *store.View, replicas int) (err error) {
		s.progress.say("Fitting the server")
		study.Server, err = capacity.FitOne(ctx, view, replicas)
		return err
	}
	if len(server.Logs) > 0 {
		if err := s.withView(ctx, server, func(view *store.View) error { return fit(view, 1) }); err != nil {
			return fmt.Errorf("--server: %w", err)
		}
	}
	return s.withView(ctx, in, func(view *store.View) error {
		if study.UsesReplicas() && study.Server == nil {
			if err := fit(view, study.LoggedReplicas()); err != nil {
				return fmt.Errorf("--replicas without --server fits the server to the logs: %w", err)
			}
		}
		return use(view)
	})
}

// readFlagFile parses the file that a flag names, if it is given.
func readFlagFile(c *cli.Context, flag string, parse func([]byte) error) error {
	if !c.IsSet(flag) {
		return nil
	}
	text, err := os.ReadFile(c.String(flag))
	if err != nil {
		return err
	}
	if len(text) > 1<<20 { // parsed, YAML takes a hundred times its size
		return fmt.Errorf("%s: larger than the limit of 1 MiB for --%s", c.String(flag), flag)
	}
	if err := parse(text); err != nil {
		return fmt.Errorf("%s: %w", c.String(flag), err)
	}
	return nil
}
