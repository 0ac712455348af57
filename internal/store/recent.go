package store

import "github.com/hindcast/hindcast/internal/request"

// recents remembers some of the latest records. Shippers and agents repeat what they
// have just written, and catching that early spares deleting rows all over the table.
type recents [1 << recentBits]sighting

const recentBits = 14

// A sighting is all that repeats.sql goes by in choosing among copies.
type sighting struct {
	key    [2]uint64
	start  request.Time
	output request.Count
	source uint32
	timed  bool
}

// repeats notes a record, and reports whether repeats.sql would be sure to remove it
// in favour of an earlier one of the same file.
func (rs *recents) repeats(r *record) bool {
	if r.Anonymous || r.Role == request.Exported {
		return false
	}
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, which spreads a number into the high bits
	last := &rs[(r.Key[0]^r.Key[1])*golden>>(64-recentBits)]
	now := sighting{r.Key, r.Start, r.Output, r.Source, r.Duration.Known()}
	seen := *last == now
	*last = now
	return seen
}
