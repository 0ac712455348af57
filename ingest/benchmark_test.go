package ingest

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/hindcast/hindcast/ingest/format"
)

// BenchmarkFormats reads each format on one core, from a conformance case that
// is repeated to fill some megabytes. Nothing is stored, which would cost each the same for a record.
func BenchmarkFormats(b *testing.B) {
	for _, f := range format.All() {
		b.Run(f.Name, func(b *testing.B) {
			log := scaledSample(b, f.Name)
			var stored int64
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				stored += readAlone(b, log).Stored
			}
			b.ReportMetric(float64(stored)/1000/b.Elapsed().Seconds(), "krecords/s")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// scaledSample repeats the format's input that has the smallest share of faults, and of those the most records.
func scaledSample(b *testing.B, name string) []byte {
	b.Helper()
	var (
		best      []byte
		bestScore float64
	)
	paths, _ := filepath.Glob(filepath.Join("testdata", name, "*.txtar")) // the pattern is sound
	for _, path := range paths {
		inputs := readCase(b, path).inputs
		for _, key := range slices.Sorted(maps.Keys(inputs)) {
			s := readAlone(b, repeated(inputs[key], 10))
			if score := float64(s.Stored) / float64(1+100*s.Rejected); s.Format == name && score > bestScore {
				best, bestScore = inputs[key], score
			}
		}
	}
	if best == nil {
		b.Skip("no input can be repeated")
	}
	return repeated(best, 8<<20/len(best))
}

// repeated keeps a table's header once.
func repeated(log []byte, times int) []byte {
	body := log
	if _, binary := framingOf(string(log)); !binary && !startsAsJSON.Match(log) {
		_, body, _ = bytes.Cut(log, []byte("\n"))
	}
	return append(slices.Clone(log), bytes.Repeat(body, times-1)...)
}

// readAlone cuts and parses a log without other goroutines or a store.
func readAlone(b *testing.B, log []byte) *source {
	b.Helper()
	l := loader{Options: Options{Stdin: bytes.NewReader(log), Read: new(atomic.Int64)}}
	s := &source{file: format.File{Path: Stdin}, settled: make(chan struct{})}
	var parser format.Parser
	err := l.cut(s, func(block *block) error {
		block.parse(&parser)
		<-block.parsed
		block.batch.Settle(&s.file, block.last)
		s.account(block)
		block.release()
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return s
}
