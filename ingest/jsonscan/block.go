package jsonscan

import (
	"math/bits"
	"unsafe"
)

const blockSize = 64

// classes has a bit in each field for each byte of a block, the first byte lowest.
type classes struct {
	quote, backslash, u, control uint64
	unescapable                  uint64 // it may not follow a backslash
	notHex                       uint64
}

// skipBlocks passes over a string's content from i, which is not inside an
// escape, many bytes at a time. It returns such a place again: the closing quote,
// or else somewhere before a fault or near the end of text. Escapes are
// found without a branch for each, as simdjson finds them (Langdale and Lemire,
// "Parsing gigabytes of JSON per second").
func skipBlocks(text string, i int) (end int, hasEscape bool) {
	// Blocks overlap, so an escape that one cuts short lies whole in the next.
	const odd, stride = 0xaaaaaaaaaaaaaaaa, blockSize - len(`\u0000`)
	var (
		c                classes
		inside, anywhere uint64 // bytes that continue an escape of the last block; backslashes so far
	)
	for ; i+blockSize <= len(text); i += stride {
		classify(unsafe.StringData(text[i:]), &c)
		// In a run of backslashes, the subtraction carries to its end and marks every other byte.
		runs := c.backslash &^ inside
		marks := ((runs<<1 | odd) - runs) ^ odd
		escaped := marks ^ runs
		u := escaped & c.u
		digits := u<<1 | u<<2 | u<<3 | u<<4
		faults := c.control | escaped&c.unescapable | digits&c.notHex
		closing := c.quote &^ (escaped | inside)
		if stops := closing | faults; stops != 0 {
			first := stops & -stops
			if first&faults != 0 {
				break
			}
			return i + bits.TrailingZeros64(first), anywhere|runs&(first-1) != 0
		}
		inside, anywhere = (escaped|digits)>>stride, anywhere|runs
		inside &^= inside + 1 // only those of an escape that began before the next block
	}
	return i + bits.OnesCount64(inside), anywhere != 0
}
