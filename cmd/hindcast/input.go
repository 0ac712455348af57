package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/ingest/format"
	"github.com/hindcast/hindcast/internal/price"
	"github.com/hindcast/hindcast/internal/stamp"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/htmlindex"
)

const inputCategory = "Input:"

// readingFlags say how to read logs.
func readingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "date-order", Category: inputCategory, Usage: "read 01/02/2026 in this `ORDER`: dmy or mdy"},
		&cli.StringFlag{Name: "encoding", Category: inputCategory, Usage: "the `NAME` of the logs' encoding if not UTF-8, such as gbk"},
		&cli.StringFlag{Name: "mapping", Category: inputCategory, Usage: "a YAML `FILE` that says which column is which"},
	}
}

// inputFlags say which traffic to analyse.
func inputFlags() []cli.Flag {
	return slices.Concat(selectionFlags(), []cli.Flag{
		databaseFlag(), repeatableFlag(inputCategory, "prices", "a `FILE` of prices or discounts; the earlier wins"),
	}, readingFlags())
}

func databaseFlag() cli.Flag {
	return &cli.StringFlag{Name: "db", Category: inputCategory, Usage: "read a `FILE` made by ingest, instead of LOGS"}
}

// A logSet is files to be loaded.
type logSet struct {
	files   []ingest.File
	options ingest.Options
	mapping string // the path of the user's mapping, if any
}

func (s *session) findLogs(c *cli.Context, arguments []string) (logs logSet, err error) {
	logs = logSet{options: ingest.Options{Stdin: s.stdin, Read: new(atomic.Int64)}, mapping: c.String("mapping")}
	orders := map[string]stamp.Order{"": stamp.Unstated, "dmy": stamp.DayFirst, "mdy": stamp.MonthFirst}
	var known bool
	if logs.options.Dates, known = orders[strings.ToLower(c.String("date-order"))]; !known {
		return logs, usagef("--date-order must be dmy or mdy")
	}
	if name := c.String("encoding"); name != "" {
		if logs.options.Encoding, err = htmlindex.Get(name); err != nil {
			return logs, usagef("--encoding: no encoding %q; try gbk, big5, shift_jis, windows-1252 or utf-16le", name)
		}
	}
	err = readFlagFile(c, "mapping", func(text []byte) (err error) {
		logs.options.Mapping, err = format.ParseMapping(text)
		return err
	})
	if err != nil {
		return logs, err
	}
	logs.files, err = ingest.Find(arguments)
	logs.leaveOut(logs.mapping)
	return logs, err
}

func (l logSet) paths() []string {
	paths := make([]string, len(l.files))
	for i, file := range l.files {
		paths[i] = file.Path
	}
	return append(paths, l.mapping)
}

// leaveOut drops hindcast's own files, which may lie in a folder of logs.
func (l *logSet) leaveOut(paths ...string) {
	own := map[string]bool{}
	for _, path := range paths {
		own[absolute(path)] = true
	}
	l.files = slices.DeleteFunc(l.files, func(file ingest.File) bool { return own[file.Absolute] })
}

func absolute(path string) string {
	absolute, _ := filepath.Abs(path) // which fails only where finding the logs has failed already
	return absolute
}

// load imports logs, and reports what it could not read.
func (s *session) load(ctx context.Context, st *store.Store, logs logSet) (*ingest.Result, error) {
	var size int64
	for _, file := range logs.files {
		size += file.Size
	}
	s.progress.show(func() string {
		switch read := logs.options.Read.Load(); {
		case size == 0 || read > size:
			return "Reading logs: " + unit.Bytes.Format(float64(read))
		case read == size:
			return "Assembling requests"
		default:
			return fmt.Sprintf("Reading logs: %d%% of %s", 100*read/size, unit.Bytes.Format(float64(size)))
		}
	})
	result, err := ingest.Load(ctx, st, logs.files, logs.options)
	if err != nil {
		return nil, err
	}
	var usable, rejected int64
	for _, source := range result.Sources {
		usable, rejected = usable+source.Stored+source.Duplicate, rejected+source.Rejected
	}
	for _, problem := range result.Problems {
		s.warn(problem.String())
	}
	if more := rejected - int64(len(result.Problems)); more > 0 {
		s.warn(fmt.Sprintf(`%s more rejected; list them all with: hindcast sql "FROM rejected" LOGS`, unit.Count.Format(float64(more))))
	}
	overlaps, err := st.Overlaps(ctx)
	if err != nil {
		return nil, err
	}
	for _, note := range analyze.OverlapNotes(overlaps) {
		s.warn(note)
	}
	if s.rejected = s.rejected || rejected > 0; usable == 0 {
		const message = `found no LLM requests to load; "hindcast formats" lists what is read`
		return nil, errors.New(strings.Join(append([]string{message}, analyze.FileNotes(result.Sources)...), "\n"))
	}
	return result, nil
}

// An input is the traffic that a command was asked about.
type input struct {
	reports.Setting
	selection  store.Selection
	database   string
	priceFiles []string
	logs       logSet
}

// parseInput reads the flags and finds the files, which is quick. arguments are the logs.
func (s *session) parseInput(c *cli.Context, arguments []string) (in input, err error) {
	if in.selection, in.Selection, err = parseSelection(c); err != nil {
		return in, usageError{err}
	}
	in.priceFiles = priceFiles(c)
	in.Zone, in.Prices, in.database = in.selection.Zone, strings.Join(in.priceFiles, ", "), c.String("db")
	switch {
	case in.database != "" && len(arguments) > 0:
		return in, usagef("give either LOGS or --db; to add logs to a database, use ingest")
	case in.database != "":
		in.Logs = []string{in.database}
	case len(arguments) == 0:
		return in, usagef("give the LOGS to read, or --db FILE")
	default:
		in.Logs = arguments
		if in.logs, err = s.findLogs(c, arguments); err != nil {
			return in, err
		}
	}
	in.logs.leaveOut(in.priceFiles...)
	in.selection.Prices, err = price.ReadFiles(in.priceFiles...)
	return in, err
}

// parseInputAndOutput is for a command that reads no other files than its input.
func (s *session) parseInputAndOutput(c *cli.Context, arguments []string) (in input, out output, err error) {
	if in, err = s.parseInput(c, arguments); err != nil {
		return in, out, err
	}
	out, err = parseOutput(c, in.paths())
	return in, out, err
}

// refuseWithoutLogs refuses the flags that select traffic, and any others named, where there is none.
func refuseWithoutLogs(c *cli.Context, others ...string) error {
	for _, flag := range append([]string{"where", "since", "until"}, others...) {
		if c.IsSet(flag) {
			return usagef("--%s needs LOGS", flag)
		}
	}
	return nil
}

func priceFiles(c *cli.Context) []string {
	return slices.DeleteFunc(allOf(c, "prices"), func(path string) bool { return path == "" })
}

// paths returns every file that is read.
func (in input) paths() []string {
	return slices.Concat(in.logs.paths(), in.priceFiles, []string{in.database})
}

// withView opens or loads the input, and calls use with its selected traffic.
func (s *session) withView(ctx context.Context, in input, use func(*store.View) error) (err error) {
	var st *store.Store
	if in.database != "" {
		st, err = store.Open(ctx, in.database)
	} else {
		st, err = store.InMemory(ctx)
	}
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, st.Close()) }()
	if in.database == "" {
		if _, err := s.load(ctx, st, in.logs); err != nil {
			return err
		}
	}
	s.progress.say("Analysing")
	view, err := st.View(ctx, in.selection)
	if err != nil {
		return err
	}
	if view.Size() > largeLog {
		defer collectOften()()
	}
	if err = use(view); errors.Is(err, analyze.ErrNoRequests) && len(in.Selection) > 0 {
		return in.noMatch()
	}
	return err
}

func (in input) noMatch() error {
	return fmt.Errorf("no request matches %s", strings.Join(in.Selection, ", "))
}

// blameSelection replaces a command's own reason for having no answer, if the real one is that nothing was selected.
func (in input) blameSelection(ctx context.Context, view *store.View, err error) error {
	if err == nil || len(in.Selection) == 0 {
		return err
	}
	matches, failure := view.Integers(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", store.Facts, in.selection.Times()))
	if failure == nil && matches[0] == 0 {
		return in.noMatch()
	}
	return err
}
