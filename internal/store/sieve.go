package store

import "math/bits"

// A sieve is a set of hashes that may claim to have one that it has not, but never
// the reverse. It is a Bloom filter that keeps all the bits of a hash in one word.
type sieve []uint64

// newSieve returns a sieve that errs about once in 200 times when it holds n hashes.
// Past 64 million it errs more, and does not grow.
func newSieve(n int) sieve {
	const hashesPerWord, maxWords = 4, 16 << 20
	return make(sieve, min(n/hashesPerWord+1, maxWords))
}

// add reports whether the sieve had the hash already.
func (s sieve) add(hash uint64) bool {
	word, mask := s.locate(hash)
	had := *word&mask == mask
	*word |= mask
	return had
}

func (s sieve) has(hash uint64) bool {
	word, mask := s.locate(hash)
	return *word&mask == mask
}

func (s sieve) locate(hash uint64) (word *uint64, mask uint64) {
	index, _ := bits.Mul64(hash, uint64(len(s)))
	return &s[index], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}
