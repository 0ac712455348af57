package metric

import "math/bits"

// A groupIndex maps groups to slots. Groups are hashes already, which makes it
// several times quicker than a map, and it is asked for each attempt and query.
type groupIndex []indexEntry

type indexEntry struct {
	group uint64
	slot  int32
}

const absent = -1

func newGroupIndex(groups int) groupIndex {
	index := make(groupIndex, 1<<bits.Len(uint(max(2*groups, min(16*groups, 4096)))))
	for i := range index {
		index[i].slot = absent
	}
	return index
}

func (x groupIndex) add(group uint64, slot int) { *x.entry(group) = indexEntry{group, int32(slot)} }

// find returns a group's slot, or absent.
func (x groupIndex) find(group uint64) int32 { return x.entry(group).slot }

func (x groupIndex) entry(group uint64) *indexEntry {
	for i := group; ; i++ {
		if entry := &x[i&uint64(len(x)-1)]; entry.group == group || entry.slot == absent {
			return entry
		}
	}
}
