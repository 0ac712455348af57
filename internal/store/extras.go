package store

import (
	"errors"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// A prefixBlock is one block of a prompt.
type prefixBlock struct {
	*request.Prefix
	source   uint32
	position int32
}

// addExtras stores what few formats have. They come a block of the log at a
// time, which is too seldom to need appenders that stay open.
func (im *Import) addExtras(source uint32, contents *request.Contents) error {
	if len(contents.Readings)+len(contents.Prefixes) == 0 {
		return nil
	}
	im.hasExtras = true
	var blocks []prefixBlock
	for i := range contents.Prefixes {
		for position := range contents.Prefixes[i].Blocks {
			blocks = append(blocks, prefixBlock{&contents.Prefixes[i], source, int32(position)})
		}
	}
	type reading = request.QuotaReading
	return errors.Join(
		duck.Insert(im.db, "prefix_blocks", blocks, func(chunk duck.Chunk, rows []prefixBlock) {
			duck.Fill(chunk, 0, rows, func(b *prefixBlock) uint32 { return b.source })
			duck.Fill(chunk, 1, rows, func(b *prefixBlock) duck.Wide { return b.Key })
			duck.Fill(chunk, 2, rows, func(b *prefixBlock) int32 { return b.position })
			duck.Fill(chunk, 3, rows, func(b *prefixBlock) int64 { return b.Blocks[b.position] })
			duck.Fill(chunk, 4, rows, func(b *prefixBlock) int32 { return b.BlockTokens })
		}),
		duck.Insert(im.db, "readings", contents.Readings, func(chunk duck.Chunk, rows []reading) {
			duck.Fill(chunk, 0, rows, func(*reading) uint32 { return source })
			duck.Fill(chunk, 1, rows, func(r *reading) int64 { return r.Line })
			duck.Fill(chunk, 2, rows, func(r *reading) int64 { return int64(r.Time) })
			duck.WriteTexts(chunk, 3, func(i int) string { return rows[i].Limit })
			duck.Fill(chunk, 4, rows, func(r *reading) int64 { return int64(r.Window) })
			duck.Fill(chunk, 5, rows, func(r *reading) float64 { return r.Used })
			duck.Fill(chunk, 6, rows, func(r *reading) int64 { return int64(r.ResetsAt.OrZero()) })
		}))
}
