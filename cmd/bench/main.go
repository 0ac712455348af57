// Bench times hindcast against hand-written DuckDB SQL on seeded synthetic logs.
// Run it from the root of the repository, with DuckDB's command line installed:
//
//	go run ./cmd/bench [flags] [task...]
//
// The two sides of a task run in turn, so that a busy machine slows both alike.
// A missed target is a result, not an error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
)

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.logs, "logs", "", "keep the logs in this `folder`, and reuse those that are there")
	flag.Float64Var(&o.scale, "scale", 1, "multiply the size of every log; the targets are for 1")
	flag.IntVar(&o.runs, "runs", 5, "how many times to run each side")
	flag.StringVar(&o.duckdb, "duckdb", "duckdb", "DuckDB's command-line `program`")
	flag.StringVar(&o.hindcast, "hindcast", "", "time this `program` instead of building one")
	flag.BoolVar(&o.alone, "alone", false, "leave the SQL out, as a scale of 10 calls for")
	flag.Usage = usage
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, flag.Args(), os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

type options struct {
	logs             string
	scale            float64
	runs             int
	duckdb, hindcast string
	alone            bool
}

func tasks() []task { return slices.Concat(importTasks(), queryTasks(), wholeTasks()) }

func usage() {
	log.Print("usage: go run ./cmd/bench [flags] [task...]\n\nFlags:")
	flag.PrintDefaults()
	log.Print("\nTasks (those with a * run only if named):")
	for _, t := range tasks() {
		if t.onRequest {
			t.name += " *"
		}
		log.Printf("  %-16s %s", t.name, t.about)
	}
}

func run(ctx context.Context, o options, names []string, out io.Writer) (err error) {
	if o.runs < 1 || !(o.scale > 0) {
		return errors.New("-runs and -scale must be more than 0")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "hindcast-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	b := &bench{options: o, scratch: scratch, databases: map[string]string{}}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	printHeader(out)
	for _, t := range chosen {
		if o.alone {
			t.rival, t.target.ratio = side{}, 0
		}
		if o.scale != 1 {
			t.target = target{}
		}
		r, err := b.measure(ctx, t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		r.print(out)
	}
	return nil
}

func choose(names []string) ([]task, error) {
	all := tasks()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(t task) bool { return t.onRequest }), nil
	}
	var chosen []task
	for _, name := range names {
		i := slices.IndexFunc(all, func(t task) bool { return t.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no task %q; -help lists them", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// prepare finds or makes both programs, and the folder of logs.
func (b *bench) prepare(ctx context.Context) (err error) {
	if b.duckdb, err = exec.LookPath(b.duckdb); err != nil {
		return fmt.Errorf("%w; install DuckDB's command line, or name it with -duckdb", err)
	}
	if b.hindcast == "" {
		b.hindcast = filepath.Join(b.scratch, "hindcast")
		if _, err := execute(exec.CommandContext(ctx, "go", "build", "-o", b.scratch, "./cmd/hindcast")); err != nil {
			return err
		}
	}
	if b.logs == "" {
		b.logs = filepath.Join(b.scratch, "logs")
	}
	return os.MkdirAll(b.logs, 0o755)
}
