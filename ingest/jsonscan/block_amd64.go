package jsonscan

import "golang.org/x/sys/cpu"

var canClassify = cpu.X86.HasAVX2

// classify fills in the classes of a block's bytes.
//
//go:noescape
func classify(block *byte, c *classes)
