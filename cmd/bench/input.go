package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/hindcast/hindcast/internal/synth"
)

type traffic = iter.Seq[synth.Call]

// An input is a week of synthetic traffic in a file or a folder.
type input struct {
	name     string // of the file
	requests int    // at a scale of 1, before repeats
	save     saver
}

type (
	saver   func(ctx context.Context, b *bench, path string, calls traffic) error
	encoder func(io.Writer, traffic) error
)

func csvTable(requests int) input { return input{"table.csv", requests, toFile(synth.WriteTable)} }

// generate returns the path of an input, which it writes unless it is there.
func (b *bench) generate(ctx context.Context, in input) (string, error) {
	story := synth.Week()
	story.Seed, story.Requests = 20270102, max(int(float64(in.requests)*b.scale), 1)
	path := filepath.Join(b.logs, fmt.Sprintf("%d-%s", story.Requests, in.name))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	log.Println("writing", path)
	draft := path + ".tmp" // so that half a log is never reused
	if err := errors.Join(in.save(ctx, b, draft, withRepeats(ctx, story.Calls())), ctx.Err()); err != nil {
		return "", errors.Join(err, os.RemoveAll(draft))
	}
	return path, os.Rename(draft, path)
}

// withRepeats yields one call in fifty twice, as a shipper does that is not sure of a delivery.
func withRepeats(ctx context.Context, calls traffic) traffic {
	return func(yield func(synth.Call) bool) {
		n := 0
		for call := range calls {
			if n++; ctx.Err() != nil || !yield(call) || n%50 == 0 && !yield(call) {
				return
			}
		}
	}
}

func writeLiteLLM(options synth.LiteLLMOptions) encoder {
	return func(w io.Writer, calls traffic) error {
		return synth.WriteLiteLLM(w, calls, options)
	}
}

func writeOTLP(w io.Writer, calls traffic) error {
	return synth.WriteOTLP(w, calls, synth.OTLPOptions{})
}

func zipped(encode encoder) encoder {
	return func(w io.Writer, calls traffic) error {
		packed := gzip.NewWriter(w)
		return errors.Join(encode(packed, calls), packed.Close())
	}
}

func (encode encoder) write(path string, calls traffic) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	// Syncing keeps the writing of the log out of the time of the first run.
	return errors.Join(encode(buffer, calls), buffer.Flush(), file.Sync(), file.Close())
}

func toFile(encode encoder) saver {
	return func(_ context.Context, _ *bench, path string, calls traffic) error { return encode.write(path, calls) }
}

const callsPerFile = 10

func toFiles(encode encoder) saver {
	return func(_ context.Context, _ *bench, folder string, calls traffic) error {
		all := slices.Collect(calls)
		err := os.MkdirAll(folder, 0o755)
		for i := 0; i < len(all) && err == nil; i += callsPerFile {
			part := all[i:min(i+callsPerFile, len(all))]
			err = encode.write(filepath.Join(folder, fmt.Sprintf("%07d.jsonl", i)), slices.Values(part))
		}
		return err
	}
}

// toParquet has DuckDB convert the CSV table, so the file is laid out as DuckDB likes best.
func toParquet(ctx context.Context, b *bench, path string, calls traffic) error {
	at := places{log: filepath.Join(b.scratch, "table.csv"), db: ":memory:", out: path}
	if err := encoder(synth.WriteTable).write(at.log, calls); err != nil {
		return err
	}
	_, err := b.run(ctx, duckdb("to-parquet.sql"), at)
	return errors.Join(err, os.Remove(at.log))
}

// sizeOf returns the bytes in a file or a folder.
func sizeOf(path string) (size int64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
