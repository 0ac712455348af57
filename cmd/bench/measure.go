package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A bench runs tasks.
type bench struct {
	options
	scratch   string
	databases map[string]string // that have been set up, by input and command
}

// places are the paths that a command is given.
type places struct{ log, db, out string }

// A sample is one run of a command.
type sample struct {
	wall, cpu time.Duration
	peak      int64 // bytes; 0 where the system does not say
	output    []byte
}

func (b *bench) measure(ctx context.Context, t task) (r result, err error) {
	r.task = t
	log, err := b.generate(ctx, t.input)
	if err != nil {
		return r, err
	}
	if r.size, err = sizeOf(log); err != nil {
		return r, err
	}
	var tallies [2]string
	for run := range b.runs {
		for i, s := range [...]side{t.ours, t.rival} {
			if !s.timed.exists() {
				continue
			}
			at, err := b.setUp(ctx, s, log)
			if err != nil {
				return r, err
			}
			timed, err := b.run(ctx, s.timed, at)
			if err != nil {
				return r, err
			}
			if r.samples[i] = append(r.samples[i], timed); run == 0 && s.tally.exists() {
				tally, err := b.run(ctx, s.tally, at)
				if err != nil {
					return r, err
				}
				tallies[i] = string(tally.output)
			}
		}
		if tallies[0] != tallies[1] && t.rival.tally.exists() {
			return r, fmt.Errorf("the sides did different work: ours has %q, and the rival %q", tallies[0], tallies[1])
		}
	}
	return r, nil
}

// setUp clears away what the last run left, and returns the places for the next.
func (b *bench) setUp(ctx context.Context, s side, log string) (places, error) {
	work := filepath.Join(b.scratch, "run")
	at := places{log: log, db: filepath.Join(work, "new.duckdb"), out: filepath.Join(work, "out")}
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(at.out, 0o755)); err != nil || !s.setUp.exists() {
		return at, err
	}
	key := fmt.Sprint(log, s.setUp)
	if at.db = b.databases[key]; at.db != "" {
		return at, nil
	}
	at.db = filepath.Join(b.scratch, fmt.Sprintf("stored%d.duckdb", len(b.databases)))
	b.databases[key] = at.db
	_, err := b.run(ctx, s.setUp, at)
	return at, err
}

func (b *bench) run(ctx context.Context, c command, at places) (sample, error) {
	variables := map[string]string{"LOG": at.log, "DB": at.db, "OUT": at.out}
	if c.script == "" {
		process := exec.CommandContext(ctx, b.hindcast)
		for _, arg := range c.args {
			process.Args = append(process.Args, os.Expand(arg, func(name string) string { return variables[name] }))
		}
		return execute(process)
	}
	script, err := scripts.ReadFile("sql/" + c.script)
	if err != nil {
		return sample{}, err
	}
	process := exec.CommandContext(ctx, b.duckdb, "-init", os.DevNull, "-bail", "-csv", at.db)
	process.Stdin, process.Env = bytes.NewReader(script), os.Environ()
	for name, value := range variables {
		process.Env = append(process.Env, name+"="+value)
	}
	return execute(process)
}

func execute(process *exec.Cmd) (sample, error) {
	var stdout, stderr bytes.Buffer
	process.Stdout, process.Stderr = &stdout, &stderr
	start := time.Now()
	if err := process.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", process, err, &stderr)
	}
	state := process.ProcessState
	return sample{time.Since(start), state.UserTime() + state.SystemTime(), peakMemory(state), stdout.Bytes()}, nil
}
