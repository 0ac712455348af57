// Package store keeps records in DuckDB and presents them for analysis.
//
// Facts go in through an Import. Everything else, cost included, is derived by
// a View when it is asked for, so a corrected price needs no new import.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/atomicfile"
	"github.com/hindcast/hindcast/internal/duck"
)

// A Store is an open database.
type Store struct {
	db      *duck.DB
	durable bool   // it outlives a failed import, which therefore needs a transaction
	scratch string // the folder into which DuckDB spills

	limits
}

// InMemory returns an empty store that leaves nothing behind.
func InMemory(ctx context.Context) (*Store, error) {
	s, err := connect("", false)
	if err != nil {
		return nil, err
	}
	if err := s.db.Exec(ctx, schema()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Open opens the store at path for reading. Several processes may do so at once.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := checkMagic(path); err != nil {
		return nil, err
	}
	s, err := connect(path, true)
	if err != nil {
		return nil, err
	}
	if err := s.checkVersion(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

// Update calls change with the store at path, which it locks meanwhile. A store
// that did not exist appears only if change succeeds.
func Update(ctx context.Context, path string, change func(*Store) error) error {
	atomicfile.Sweep(path)
	if err := checkMagic(path); errors.Is(err, fs.ErrNotExist) {
		return create(ctx, path, change)
	} else if err != nil {
		return err
	}
	s, err := connect("", false)
	if err != nil {
		return err
	}
	s.durable = true
	if err = s.attachExisting(ctx, path); err == nil {
		err = change(s)
	}
	return errors.Join(err, s.Close())
}

// attachExisting first makes sure that the file is ours, because opening it for writing can alter it.
func (s *Store) attachExisting(ctx context.Context, path string) error {
	if err := s.attach(ctx, path, "READ_ONLY"); err != nil {
		return err
	}
	if err := s.checkVersion(ctx); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := s.db.Exec(ctx, "USE memory", "DETACH stored", smallCache()); err != nil {
		return err
	}
	return s.attach(ctx, path, "READ_WRITE")
}

// attach moves a store that is in memory to a file.
func (s *Store) attach(ctx context.Context, path, options string) error {
	location, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := s.db.Exec(ctx, fmt.Sprintf("ATTACH %s AS stored (%s)", duck.Quote(location), options), "USE stored"); err != nil {
		return openingError(path, err)
	}
	return nil
}

func openingError(path string, err error) error {
	if strings.Contains(err.Error(), "Could not set lock") {
		err = errors.New("in use by another process; try again when that has finished")
	}
	return fmt.Errorf("open %s: %w", path, err)
}

// create builds the store under another name. That is as safe as a transaction,
// and quicker: DuckDB writes a transaction's rows twice if it also deletes some.
func create(ctx context.Context, path string, fill func(*Store) error) (err error) {
	folder, err := os.MkdirTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return fmt.Errorf("create %s: %w", path, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	draft := filepath.Join(folder, "draft.duckdb")
	s, err := connect("", false)
	if err != nil {
		return err
	}
	// A draft is never recovered, so it needs no write-ahead log. Nor may it have a
	// checkpoint before the last, which could renumber the rows that an import is working on.
	if err = s.attach(ctx, draft, "RECOVERY_MODE no_wal_writes"); err == nil {
		err = s.db.Exec(ctx, "SET checkpoint_threshold = '1000TB'", smallCache(), schema())
	}
	if err == nil {
		err = fill(s)
	}
	if err == nil {
		// Closing checkpoints too, but would not report a full disk.
		err = s.db.Exec(ctx, "CHECKPOINT")
	}
	if err = errors.Join(err, s.Close()); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: another process created it meanwhile; run the import again", path)
	}
	return os.Rename(draft, path)
}

// Close releases the store.
func (s *Store) Close() error {
	s.db.Close()
	return os.RemoveAll(s.scratch)
}

func threads() int { return min(runtime.GOMAXPROCS(0), 8) }

// memoryLimit is where DuckDB begins to spill to disk. It keeps the whole process under 1 GB
// while the Go side holds some megabytes more than it usually does.
func memoryLimit(lentMB int) string { return fmt.Sprintf("%dMB", 570+threads()*15-lentMB) }

// smallCache leaves room for an import's own buffers and names. Little that it writes is read again.
func smallCache() string { return "SET memory_limit = '" + memoryLimit(250) + "'" }

// UsualRoom is the megabytes that are enough for MakeRoom, unless there are a million groups.
const UsualRoom = 200

// MakeRoom sizes DuckDB's cache for the view, less some megabytes that the caller is about to hold.
func (v *View) MakeRoom(ctx context.Context, megabytes int) error {
	v.lentMB = max(v.lentMB, megabytes)
	// A very large log is allowed more, or a table of its sessions would spill.
	const roomyFrom, bytesEach = 20_000_000, 10
	return v.Exec(ctx, "SET memory_limit = '"+memoryLimit(v.lentMB-max(v.Size()-roomyFrom, 0)*bytesEach/1e6)+"'")
}

func connect(path string, readOnly bool) (*Store, error) {
	settings := map[string]string{"threads": strconv.Itoa(threads()), "memory_limit": memoryLimit(0)}
	if readOnly {
		settings["access_mode"] = "read_only"
	}
	return connectWith(path, settings)
}

func connectWith(path string, settings map[string]string) (*Store, error) {
	location := ""
	if path != "" {
		// DuckDB would take a name such as "md:x" for an address.
		var err error
		if location, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	scratch, err := os.MkdirTemp("", "hindcast-")
	if err != nil {
		return nil, err
	}
	settings["temp_directory"] = scratch
	db, err := duck.Open(location, settings)
	if err != nil {
		return nil, errors.Join(openingError(path, err), os.Remove(scratch))
	}
	return &Store{db: db, scratch: scratch, limits: limits{assemblyPage, maxHoledChunks, rowsAtOnce}}, nil
}

var errForeign = errors.New("not a hindcast database; make one with: hindcast ingest LOGS --db NEW-FILE")

// checkMagic keeps DuckDB from opening a CSV or SQLite file as a database.
func checkMagic(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	var header [12]byte
	_, err = io.ReadFull(file, header[:])
	if err != nil || string(header[8:]) != "DUCK" {
		return errors.Join(fmt.Errorf("%s: %w", path, errForeign), file.Close())
	}
	return file.Close()
}

func (s *Store) checkVersion(ctx context.Context) error {
	version, err := s.db.Integers(ctx, "SELECT schema_version::BIGINT FROM hindcast")
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil || len(version) != 1:
		return errForeign
	case version[0] != schemaVersion:
		return fmt.Errorf("has schema version %d, but this hindcast reads version %d; upgrade hindcast",
			version[0], schemaVersion)
	}
	return nil
}
