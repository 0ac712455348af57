package store

import (
	"context"
	"unsafe"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/zeebo/xxh3"
)

// A dictionary gives each label's text a small number. It mirrors the names table.
// Code 0 is "", the unknown name.
//
// A log may have millions of sessions. So that they are small, and nothing to the
// garbage collector, names lie end to end and are found through a table of numbers.
type dictionary struct {
	text  []byte
	ends  []int  // of each name in text, by code
	slots []slot // open-addressed; its length is a power of two
	saved uint32 // how many names the table has, counting code 0
}

type slot struct{ hash, code uint32 }

func loadDictionary(ctx context.Context, db *duck.DB) (*dictionary, error) {
	d := new(dictionary)
	return d, d.load(ctx, db)
}

func (d *dictionary) load(ctx context.Context, db *duck.DB) error {
	*d = dictionary{ends: []int{0}, slots: make([]slot, 1024)}
	err := db.Scan(ctx, "SELECT name FROM names ORDER BY code", func(chunk duck.Chunk) error {
		for _, name := range duck.ReadTexts(chunk, 0) {
			d.code(name)
		}
		return nil
	})
	d.saved = d.size()
	return err
}

func (d *dictionary) size() uint32 { return uint32(len(d.ends)) }

func (d *dictionary) name(code uint32) string {
	if code == 0 {
		return ""
	}
	name := d.text[d.ends[code-1]:d.ends[code]]
	return unsafe.String(unsafe.SliceData(name), len(name)) // text is only ever added to
}

func (d *dictionary) code(name string) uint32 {
	if name == "" {
		return 0
	}
	hash := uint32(xxh3.HashString(name))
	s := d.slotAt(hash)
	for i := hash + 1; s.code != 0; i, s = i+1, d.slotAt(i) {
		if s.hash == hash && d.name(s.code) == name {
			return s.code
		}
	}
	// Names that are stored alike must share a code, or the next load would renumber the rest.
	if clean := duck.Clean(name); clean != name {
		return d.code(clean)
	}
	*s = slot{hash, d.size()}
	d.text = append(d.text, name...)
	if d.ends = append(d.ends, len(d.text)); 3*len(d.ends) > 2*len(d.slots) {
		d.grow()
	}
	return d.size() - 1
}

func (d *dictionary) slotAt(i uint32) *slot { return &d.slots[int(i)&(len(d.slots)-1)] }

func (d *dictionary) grow() {
	old := d.slots
	d.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.code == 0 {
			continue
		}
		i := s.hash
		for d.slotAt(i).code != 0 {
			i++
		}
		*d.slotAt(i) = s
	}
}

func (d *dictionary) save(db *duck.DB) error {
	codes := make([]uint32, 0, d.size()-d.saved)
	for code := d.saved; code < d.size(); code++ {
		codes = append(codes, code)
	}
	return duck.Insert(db, "names", codes, func(chunk duck.Chunk, codes []uint32) {
		copy(duck.Write[uint32](chunk, 0).Values, codes)
		duck.WriteTexts(chunk, 1, func(i int) string { return d.name(codes[i]) })
	})
}
