// Package atomicfile writes files so that a reader, a failure or Ctrl-C never
// meets one half written.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A File is a path and the function that writes what belongs there.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// WriteAll writes the files in parallel under temporary names, and puts them in
// place only once every one is complete. It creates folders as needed.
func WriteAll(ctx context.Context, files ...File) error {
	drafts := make([]string, len(files))
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // gone already, unless something failed
		}
	}()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		folder, name := filepath.Split(file.Path)
		drafts[i] = filepath.Join(folder, "."+name+"."+rand.Text()[:8]+".tmp")
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			Sweep(file.Path)
			if err := write(drafts[i], file.Write); err != nil {
				if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == drafts[i] {
					err = failure.Err // the draft's name means nothing to the user
				}
				return fmt.Errorf("write %s: %w", file.Path, err)
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for i, file := range files {
		if err := os.Rename(drafts[i], file.Path); err != nil {
			return err
		}
	}
	return nil
}

// abandonedAfter is far longer than any process takes over a draft.
const abandonedAfter = 24 * time.Hour

// Sweep removes the drafts of path that a killed process left. They are named
// .NAME.RANDOM.tmp, and may be folders. It does what it can: they only take up room.
func Sweep(path string) {
	folder := filepath.Dir(path)
	isDraft := regexp.MustCompile(`^\.` + regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(path), "\ufffd")) + `\.([A-Z2-7]{8}|\d{6,10})\.tmp$`)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !isDraft.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}

func write(path string, fill func(io.Writer) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffer := bufio.NewWriter(file)
	if err := fill(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	return file.Sync()
}
