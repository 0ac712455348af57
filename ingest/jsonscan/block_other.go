//go:build !amd64

package jsonscan

const canClassify = false

func classify(*byte, *classes) { panic("jsonscan: classify needs amd64") }
