package format

import (
	"slices"

	"github.com/hindcast/hindcast/internal/delimited"
)

// IsColumn reports whether a table in this file may have a column of this delimited.Key.
func (f *File) IsColumn(key string) bool {
	return columnKeys()[key] || f.Mapping != nil && f.Mapping.forTable().selector.Child(key) != nil
}

// detectColumns returns the format of a table whose header has been reduced by
// delimited.Key, or nil. The user's mapping comes before any other.
func (f *File) detectColumns(keys []string) (*Format, error) {
	has := func(m mark) bool { return slices.Contains(keys, delimited.Key(m.key())) }
	if f.Mapping != nil && f.Mapping.matches(has) {
		return f.Mapping.Format, nil
	}
	// What lies within a cell cannot be told from the header.
	return detect(All(), func(m mark) bool { return m == mark{path: m.key()} && has(m) })
}
