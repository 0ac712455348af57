package main

import "runtime/debug"

// largeLog is the number of attempts from which results are worth collecting often.
const largeLog = 200_000

// collectOften has garbage collected sooner than usual, until restore is called. Tables and
// replays are large arrays with few pointers, so that costs little time and saves much memory.
func collectOften() (restore func()) {
	const percent = 15
	usual := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(usual) }
}
