package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func writes(text string, then func() error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then())
	}
}

func succeed() error { return nil }

func checkFolder(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		got[entry.Name()] = string(content)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestWriteAllReplacesEveryFileOrNone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "folder")
	a, b := filepath.Join(folder, "a"), filepath.Join(folder, "b")
	if err := WriteAll(t.Context(), File{a, writes("old", succeed)}); err != nil {
		t.Fatal(err)
	}
	for _, failure := range []error{io.ErrShortWrite, nil} {
		ctx, cancel := context.WithCancel(t.Context())
		err := WriteAll(ctx, File{a, writes("new", succeed)}, File{b, writes("half", func() error {
			if failure == nil {
				cancel()
			}
			return failure
		})})
		cancel()
		if want := cmp.Or(failure, context.Canceled); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		checkFolder(t, folder, map[string]string{"a": "old"})
	}
	if err := WriteAll(t.Context(), File{a, writes("new", succeed)}, File{b, writes("whole", succeed)}); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, folder, map[string]string{"a": "new", "b": "whole"})
}

func TestWriteAllLeavesNoDraftBesideAFolderInTheWay(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "report")
	if err := os.Mkdir(path, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := WriteAll(t.Context(), File{path, writes("text", succeed)}); err == nil {
		t.Error("replaced a folder")
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, parent, nil)
}

func TestOnlyOldDraftsOfTheSameFileAreSwept(t *testing.T) {
	folder, kept := t.TempDir(), map[string]string{"a": "new"}
	for name, c := range map[string]struct {
		age  time.Duration
		kept bool
	}{
		".a.ABCDEF23.tmp": {2 * abandonedAfter, false}, ".a.2370720905.tmp": {2 * abandonedAfter, false},
		".a.ABCDEF24.tmp": {time.Hour, true}, ".b.ABCDEF23.tmp": {2 * abandonedAfter, true}, ".a.backup.tmp": {2 * abandonedAfter, true},
	} {
		path, then := filepath.Join(folder, name), time.Now().Add(-c.age)
		if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
		if c.kept {
			kept[name] = ""
		}
	}
	if err := WriteAll(t.Context(), File{filepath.Join(folder, "a"), writes("new", succeed)}); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, folder, kept)
}
