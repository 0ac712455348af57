package jsonscan

// Keys is a map for a fixed set of names. It hashes only the length and ends of
// a key, which for such names makes it several times quicker than a built-in map.
// The zero Keys is empty.
type Keys[V any] struct {
	entries []entry[V] // an open-addressed table whose length is a power of two
	used    int
}

type entry[V any] struct {
	key   string
	value V
	used  bool
}

// Get returns the key's value, or the zero V.
func (k *Keys[V]) Get(key string) (value V) {
	if k.entries == nil {
		return value
	}
	return k.find(key).value
}

// Set gives the key a value.
func (k *Keys[V]) Set(key string, value V) {
	const sparseness = 4 // most keys that are asked for are absent, and should meet an empty entry at once
	if k.used++; k.used*sparseness > len(k.entries) {
		old := k.entries
		k.entries = make([]entry[V], max(2*len(old), 2*sparseness))
		for _, e := range old {
			if e.used {
				*k.find(e.key) = e
			}
		}
	}
	*k.find(key) = entry[V]{key, value, true}
}

// find returns the key's entry, or the empty one where it belongs.
func (k *Keys[V]) find(key string) *entry[V] {
	n := len(key)
	sample := uint64(n)
	if n >= 8 {
		sample += wordAt(key, 0) + 31*wordAt(key, n-8)
	} else if n > 0 {
		sample += uint64(key[0])<<8 | uint64(key[n/2])<<16 | uint64(key[n-1])<<24
	}
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, which spreads the sample into the high bits
	for i := int((sample ^ sample>>32) * golden >> 40); ; i++ {
		if e := &k.entries[i&(len(k.entries)-1)]; !e.used || e.key == key {
			return e
		}
	}
}
