package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// largeLog is the number of attempts from which results are worth collecting often.
const largeLog = 200_000

// collectOften has garbage collected once there is 150 MB of it, or 15% of a heap that is larger
// than 1 GB, until restore is called. Go's usual 100% would double the memory of a large result,
// and a fixed 15% would spend half the time collecting while the heap is small.
func collectOften() (restore func()) {
	const spare, leastPercent, usualPercent = 150e6, 15, 100
	var (
		tuning   sync.Mutex
		restored bool
		tune     func(struct{})
	)
	usual := debug.SetGCPercent(usualPercent)
	tune = func(struct{}) {
		tuning.Lock()
		defer tuning.Unlock()
		if restored {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(max(leastPercent, min(int(100*spare/(live[0].Value.Uint64()+1)), usualPercent)))
		runtime.AddCleanup(new(*byte), tune, struct{}{}) // which the next collection frees
	}
	tune(struct{}{})
	return func() {
		tuning.Lock()
		defer tuning.Unlock()
		restored = true
		debug.SetGCPercent(usual)
	}
}
