package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
)

// A source is a file being imported. The cutter sets file and found before it
// emits a block, and the parser of the first block sets file.Dates and refused
// before it closes settled. The rest belongs to the goroutine that stores blocks.
type source struct {
	file  format.File
	found string // what the file is, if it is no log; "" if it is empty or JSON
	named bool

	columns []string // of a table that no format has; only names that are safe to show

	settled chan struct{}
	refused bool // none of it is loaded

	store.Source
	formats, notes []string
	unknownJSON    string
	unknownPaths   []string
	doubtful       []format.Reject // held until the file proves to be a log
}

// maxDoubtful is how many broken lines are held. Further ones count as skipped.
const maxDoubtful = 100_000

// account adds a block to the source's counts, and returns the rejects to store.
func (s *source) account(b *block) []store.Reject {
	batch := &b.batch
	s.Bytes += int64(b.size)
	s.Skipped += batch.Skipped
	s.Stored += int64(len(batch.Benchmarks))
	for i := range batch.Records {
		if batch.Records[i].Role != request.OtherSpan {
			s.Stored++
		}
	}
	s.formats, s.notes = union(s.formats, batch.Formats), union(s.notes, batch.Notes)
	if s.unknownJSON == "" && batch.Unknown != "" {
		s.unknownJSON, s.unknownPaths = batch.Unknown, batch.UnknownPaths
	}

	s.doubtful = append(s.doubtful, batch.Rejects...)
	isLog := len(s.formats) > 0 || s.Rejected > 0 ||
		slices.ContainsFunc(batch.Rejects, func(r format.Reject) bool { return !r.Doubtful })
	if b.last {
		s.finish(isLog)
	} else if !isLog {
		held := min(len(s.doubtful), maxDoubtful)
		s.Skipped, s.doubtful = s.Skipped+int64(len(s.doubtful)-held), s.doubtful[:held]
		return nil
	}
	rejects := make([]store.Reject, len(s.doubtful))
	for i, reject := range s.doubtful {
		rejects[i] = store.Reject{Origin: request.Origin{Line: reject.Line}, Reason: reject.Reason}
	}
	s.doubtful, s.Rejected = s.doubtful[:0], s.Rejected+int64(len(rejects))
	return rejects
}

// finish says what became of the file. One that is no log is an error if the
// user named it, but a folder may hold anything.
func (s *source) finish(isLog bool) {
	s.Format, s.Note = strings.Join(s.formats, "+"), strings.Join(s.notes, "; ")
	if isLog {
		return
	}
	found := cmp.Or(s.unknownJSON, s.found)
	if len(s.doubtful) > 0 && s.unknownJSON == "" {
		found = fmt.Sprintf("broken JSON (line %d: %s)", s.doubtful[0].Line, s.doubtful[0].Reason)
	}
	s.Skipped, s.doubtful = s.Skipped+int64(len(s.doubtful)), nil
	switch {
	case found == "" && s.Skipped == 0:
		s.Note = "the file is empty"
	case s.named:
		s.doubtful = []format.Reject{{Reason: fmt.Sprintf("no known log format: found %s. %s", cmp.Or(found, "text"), s.advice())}}
	default:
		s.Skipped, s.Note = max(s.Skipped, 1), "no known log format: found "+cmp.Or(found, "text")
	}
}

func (s *source) advice() string {
	if draft := format.DraftMapping(slices.Concat(s.unknownPaths, s.columns)); draft != "" {
		return "If it has a row for each request, check this draft, save it as map.yaml and add --mapping map.yaml:\n" + draft
	}
	return `Run "hindcast formats" to see what is read; any other table of requests can be described with --mapping`
}

func union(set, more []string) []string {
	for _, member := range more {
		if !slices.Contains(set, member) {
			set = append(set, member)
		}
	}
	return set
}
