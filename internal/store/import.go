package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// An Import adds a batch of files to a store: all of them, or none.
type Import struct {
	db *duck.DB
	limits
	names     *dictionary
	loadNames func() error // put off, since an import of unchanged files needs none
	columns   []column
	first     uint32 // the id of this import's first source

	records    *duck.Appender[record]
	rejects    *duck.Appender[Reject]
	earlier    map[string]Source // by signature
	locations  map[string]bool   // of earlier sources
	recents    *recents
	sources    []*Source
	benchmarks []request.Benchmark
	added      int  // records
	hasExtras  bool // there are quota readings or prompt prefixes too
}

// limits are sizes that tests make small.
type limits struct {
	assemblyPage   int
	maxHoledChunks int64
	rowsAtOnce     int64
}

// A Reject is an entry that could not be read. Line 0 stands for the whole file.
type Reject struct {
	request.Origin
	Reason string // never quotes the entry
}

// An Assembler turns the records of one trace, and of those joined to it, into
// attempts, and appends them to a slice.
type Assembler func(attempts, records []request.Record) []request.Record

// Import calls load to add sources, then removes repeats and assembles
// requests. The sources' counts are final once it has returned.
func (s *Store) Import(ctx context.Context, assemble Assembler, load func(*Import) error) error {
	return s.transact(ctx, func() error {
		im, err := s.newImport(ctx)
		if err != nil {
			return err
		}
		if err := im.onOneThread(ctx, func() error { return im.run(load) }); err != nil || len(im.sources) == 0 {
			return err
		}
		if err := cmp.Or(im.saveBenchmarks(ctx), im.saveSources(), im.saveNames()); err != nil {
			return err
		}
		if err := im.removeRepeats(ctx); err != nil {
			return fmt.Errorf("remove repeated records: %w", err)
		}
		return im.derive(ctx, assemble)
	})
}

func (im *Import) saveNames() error {
	if err := im.loadNames(); err != nil {
		return err
	}
	return im.names.save(im.db)
}

// transact makes a change wholly or not at all.
func (s *Store) transact(ctx context.Context, change func() error) error {
	if !s.durable {
		return change()
	}
	if err := s.db.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	// An interrupted COMMIT could succeed and still be reported as a failure.
	if err := cmp.Or(change(), ctx.Err()); err != nil {
		return errors.Join(err, s.db.Exec(context.WithoutCancel(ctx), "ROLLBACK"))
	}
	return s.db.Exec(context.WithoutCancel(ctx), "COMMIT")
}

// derive updates all that follows from the records of this import's sources.
func (im *Import) derive(ctx context.Context, assemble Assembler) error {
	if err := im.assemble(ctx, assemble); err != nil {
		return fmt.Errorf("assemble requests: %w", err)
	}
	files, err := im.db.Integers(ctx, "SELECT count(DISTINCT location) FROM sources WHERE stored > 0")
	if err != nil || files[0] < 2 {
		return err
	}
	return define(ctx, im.db, "overlaps.sql", map[string]any{"First": im.first, "Everything": Everything})
}

func (s *Store) newImport(ctx context.Context) (*Import, error) {
	names := new(dictionary)
	sources, err := s.Sources(ctx)
	if err != nil {
		return nil, err
	}
	im := &Import{
		db: s.db, limits: s.limits, locations: map[string]bool{}, recents: new(recents),
		loadNames: sync.OnceValue(func() error { return names.load(ctx, s.db) }),
		names:     names, columns: recordColumns(names), first: 1, earlier: map[string]Source{},
	}
	for _, source := range sources {
		im.earlier[source.Signature], im.first = source, source.ID+1
		im.locations[source.Location] = true
	}
	return im, nil
}

// onOneThread keeps DuckDB to the thread that calls it, while goroutines have work for
// the other cores. An insert would use only one anyway, and its caller would spin meanwhile.
func (im *Import) onOneThread(ctx context.Context, work func() error) error {
	if err := im.db.Exec(ctx, "SET threads = 1"); err != nil {
		return err
	}
	return cmp.Or(work(), im.db.Exec(context.WithoutCancel(ctx), fmt.Sprint("SET threads = ", threads())))
}

// run calls load while the appenders are open.
func (im *Import) run(load func(*Import) error) (err error) {
	if im.records, err = im.appendTo("records", func(r *record) bool { return r.Role.IsSpan() }); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, im.records.Close()) }()
	im.rejects, err = duck.NewAppender(im.db, "rejects", func(chunk duck.Chunk, rejects []Reject) {
		duck.Fill(chunk, 0, rejects, func(r *Reject) uint32 { return r.Source })
		duck.Fill(chunk, 1, rejects, func(r *Reject) int64 { return r.Line })
		duck.WriteTexts(chunk, 2, func(i int) string { return rejects[i].Reason })
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, im.rejects.Close()) }()
	return load(im)
}

func (im *Import) appendTo(table string, linked func(*record) bool) (*duck.Appender[record], error) {
	return duck.NewAppender(im.db, table, func(chunk duck.Chunk, records []record) {
		for i, column := range im.columns {
			column.write(chunk, i, records)
		}
		duck.Fill(chunk, len(im.columns), records, linked)
	})
}

// Add stores what was read from part of a source, and sets each one's Source. Parts
// must come in the order of the file, and the source's counts must include them already.
func (im *Import) Add(source *Source, contents *request.Contents, rejects []Reject) error {
	for i := range rejects {
		rejects[i].Source = source.ID
	}
	for _, benchmark := range contents.Benchmarks {
		benchmark.Source = source.ID
		im.benchmarks = append(im.benchmarks, benchmark)
	}
	return errors.Join(im.addRecords(source, contents.Records), im.rejects.Append(rejects), im.addExtras(source.ID, contents))
}

// addRecords leaves out the repeats that are plain to see, and counts them.
func (im *Import) addRecords(source *Source, records []record) error {
	// Records are stored a column at a time, so in pieces that stay in the processor's cache.
	const piece = 128
	if err := im.loadNames(); err != nil {
		return err
	}
	isNew, from := !im.locations[source.Location], 0 // revisions.sql needs every line of a later version
	for i := range records {
		r := &records[i]
		r.Source = source.ID
		repeat := isNew && im.recents.repeats(r)
		if repeat || i-from == piece {
			if err := im.records.Append(records[from:i]); err != nil {
				return err
			}
			from = i
		}
		if !repeat {
			im.added++
		} else if from++; r.Role != request.OtherSpan {
			source.Stored, source.Duplicate = source.Stored-1, source.Duplicate+1
		}
	}
	return im.records.Append(records[from:])
}
