//go:build !unix

package main

import "os"

// peakMemory returns 0, since the system does not keep it once a process has ended.
func peakMemory(*os.ProcessState) int64 { return 0 }
