package store

import (
	"math/rand/v2"
	"testing"
)

func TestSieveForgetsNothingAndSeldomErrs(t *testing.T) {
	const n = 100_000
	s := newSieve(n)
	first, again := rand.NewPCG(1, 2), rand.NewPCG(1, 2)
	for range n {
		s.add(first.Uint64())
	}
	claimed := 0
	for range n {
		if hash := again.Uint64(); !s.has(hash) || !s.add(hash) {
			t.Fatalf("forgot %x", hash)
		}
		if s.has(first.Uint64()) {
			claimed++
		}
	}
	if claimed > n/150 {
		t.Errorf("claimed %d of %d hashes that it never had", claimed, n)
	}
}
