package store

import (
	"context"
	"slices"

	"github.com/hindcast/hindcast/internal/duck"
)

// Names returns the names of some labels' codes.
func (v *View) Names(ctx context.Context, codes []uint32) (map[uint32]string, error) {
	names := map[uint32]string{}
	query := "SELECT code, name FROM names WHERE code IN (" + list(append(slices.Clip(codes), 0)...) + ")"
	return names, v.Scan(ctx, query, func(chunk duck.Chunk) error {
		codes := duck.Read[uint32](chunk, 0).Values
		for i, name := range duck.ReadTexts(chunk, 1) {
			names[codes[i]] = name
		}
		return nil
	})
}

// NamesIn is Names for the codes that a query yields. As one statement, DuckDB
// would first put every name in a hash table, and a log may have millions.
func (v *View) NamesIn(ctx context.Context, query string) (map[uint32]string, error) {
	var codes []uint32
	err := v.Scan(ctx, "SELECT DISTINCT #1 FROM ("+query+")", func(chunk duck.Chunk) error {
		codes = append(codes, duck.Read[uint32](chunk, 0).Values...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return v.Names(ctx, codes)
}
