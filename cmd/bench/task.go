package main

import (
	"embed"
	"time"
)

// A task is one piece of work, and one row of the results.
type task struct {
	name, about string
	input       input
	ours, rival side // a task need not have a rival
	target      target
	onRequest   bool // it takes too long to run unless it is named
}

// A side is one way to do a task.
type side struct {
	// setUp makes the database, untimed and once for all the tasks with the same input
	// and set-up. Without one, each run begins with no database.
	setUp command
	timed command
	// tally prints what must be equal for the two sides to have done the same work.
	tally command
}

// A command runs one of the two programs. In hindcast's arguments $LOG is the
// input, $DB the database and $OUT an empty folder; a script has getenv for the same.
type command struct {
	args   []string // for hindcast
	script string   // or else the name of a file in scripts, for DuckDB, which opens $DB
}

//go:embed sql
var scripts embed.FS

func hindcast(args ...string) command { return command{args: args} }
func duckdb(script string) command    { return command{script: script} }

func (c command) exists() bool { return c.args != nil || c.script != "" }

// A target is what our side must reach. A zero field asks nothing.
type target struct {
	ratio  float64 // the rival's time over ours, at least
	time   time.Duration
	memory int64 // bytes at the peak
}

const gigabyte = 1e9
