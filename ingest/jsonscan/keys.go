package jsonscan

// Keys is a map for a fixed set of names. It hashes only the length and ends of
// a key, which for such names makes it several times quicker than a built-in map.
// The zero Keys is empty.
type Keys[V any] struct {
	entries []entry[V] // an open-addressed table whose length is a power of two
	used    int
}

type entry[V any] struct {
	outline
	key   string
	value V
}

// An outline is all of a key of up to 16 bytes, and the ends of a longer one.
type outline struct {
	head, tail uint64
	length     int // plus one, so that the zero outline marks an empty entry
}

func outlineOf(key string) outline {
	switch n := len(key); {
	case n >= 8:
		return outline{wordAt(key, 0), wordAt(key, n-8), n + 1}
	case n >= 4:
		return outline{halfWordAt(key, 0), halfWordAt(key, n-4), n + 1}
	case n > 0:
		return outline{uint64(key[0]) | uint64(key[n/2])<<8, uint64(key[n-1]), n + 1}
	}
	return outline{length: 1}
}

func halfWordAt(text string, i int) uint64 {
	b := text[i : i+4]
	return uint64(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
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
			if e.length > 0 {
				*k.find(e.key) = e
			}
		}
	}
	*k.find(key) = entry[V]{outlineOf(key), key, value}
}

// find returns the key's entry, or the empty one where it belongs.
func (k *Keys[V]) find(key string) *entry[V] {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, which spreads a number into the high bits
	o := outlineOf(key)
	sample := o.head + 31*o.tail + uint64(o.length)
	for i := int((sample ^ sample>>32) * golden >> 40); ; i++ {
		e := &k.entries[i&(len(k.entries)-1)]
		if e.length == 0 || e.head == o.head && e.tail == o.tail && e.length == o.length && (len(key) <= 16 || e.key == key) {
			return e
		}
	}
}
