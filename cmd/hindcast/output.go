package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/internal/atomicfile"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/reports"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/urfave/cli/v2"
)

const outputCategory = "Output:"

// printFlags choose what goes to standard output.
func printFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "json", Category: outputCategory, Usage: "print JSON"},
		&cli.StringFlag{Name: "format", Category: outputCategory, Usage: "print this `FORM`: text, json, md, csv or html"},
		&cli.StringFlag{Name: "table", Category: outputCategory, Usage: "show only the table of this `NAME`, in full"},
		&cli.BoolFlag{Name: "columns", Category: outputCategory, Usage: "list the result's tables and columns, in place of it"},
	}
}

func outputFlags() []cli.Flag {
	return append(printFlags(), repeatableFlag(outputCategory, "output", "write a `FILE`: .xlsx, .html, .md, .csv, .json or .txt", "o"))
}

// An output is where a command's document goes.
type output struct {
	printed reports.Form   // on standard output; "" unless one was asked for
	paths   []string       // of files to write
	written []reports.Form // by path
	table   string
	columns bool // describe the tables
}

// shapesPrinting reports whether any flag says what to print.
func (out output) shapesPrinting() bool { return out.printed != "" || out.table != "" || out.columns }

func (out output) writes(path string) bool {
	return slices.ContainsFunc(out.paths, func(own string) bool { return absolute(own) == absolute(path) })
}

func parsePrinting(c *cli.Context) (out output, err error) {
	out.table, out.columns = c.String("table"), c.Bool("columns")
	if c.IsSet("format") {
		if out.printed, err = reports.ParseForm(c.String("format")); err != nil {
			return out, usagef("--format: %w", err)
		}
	}
	switch {
	case out.printed == reports.Workbook:
		return out, usagef("a workbook needs a file: use -o NAME.xlsx")
	case c.Bool("json") && out.printed != "" && out.printed != reports.JSON:
		return out, usagef("give either --json or --format")
	case c.Bool("json"):
		out.printed = reports.JSON
	}
	return out, nil
}

// parseOutput refuses to write over any of inputs.
func parseOutput(c *cli.Context, inputs []string) (output, error) {
	out, err := parsePrinting(c)
	if err != nil {
		return out, err
	}
	for _, path := range allOf(c, "output") {
		if path == "" { // which cli adds when it copies a flag to its short name
			continue
		}
		form, err := reports.ParseForm(filepath.Ext(path))
		if err != nil {
			return out, usagef("-o: end the name in .xlsx, .html, .md, .csv, .json or .txt")
		}
		if !out.writes(path) {
			out.paths, out.written = append(out.paths, path), append(out.written, form)
		}
	}
	return out, protect(inputs, out.paths...)
}

// protect fails if an output is one of the inputs, under any name.
func protect(inputs []string, outputs ...string) error {
	for _, path := range outputs {
		target, err := os.Stat(path)
		if err != nil {
			continue
		}
		if slices.ContainsFunc(inputs, func(input string) bool {
			source, err := os.Stat(input)
			if input == ingest.Stdin {
				source, err = os.Stdin.Stat()
			}
			return err == nil && os.SameFile(source, target)
		}) {
			return usagef("%s is one of the inputs; write the result somewhere else", path)
		}
	}
	return nil
}

// emit writes the document to the files, if any, and prints it unless they are all that was asked for.
func (s *session) emit(ctx context.Context, out output, d *doc.Document) error {
	d, err := out.narrow(d)
	if err != nil {
		return err
	}
	if out.columns {
		d = reports.Columns(d)
	}
	if len(out.paths) > 0 {
		s.progress.say("Writing")
		files := make([]atomicfile.File, len(out.paths))
		for i, path := range out.paths {
			files[i] = atomicfile.File{Path: path, Write: func(w io.Writer) error { return out.written[i].Write(w, d, defaultWidth) }}
		}
		if err := atomicfile.WriteAll(ctx, files...); err != nil || out.printed == "" {
			return err
		}
	}
	return s.print(func(w io.Writer, width int) error { return out.printed.Write(w, d, width) })
}

// narrow applies --table.
func (out output) narrow(d *doc.Document) (*doc.Document, error) {
	if out.table == "" {
		return d, nil
	}
	var names []string
	for _, t := range d.Tables {
		names = append(names, t.Name)
	}
	i := slices.IndexFunc(d.Tables, func(t *table.Table) bool { return t.Name == out.table })
	if i < 0 {
		return nil, usagef("--table: no table %q; there are %s", out.table, strings.Join(names, ", "))
	}
	return reports.List(d.Command, d.Tables[i], d.Zone, d.Notes...), nil
}

// defaultWidth is the width of text that does not go to a terminal.
const defaultWidth = 100

func (s *session) print(write func(w io.Writer, width int) error) error {
	const widest = 120 // prose is hard to read beyond it
	s.progress.stop()
	width := defaultWidth
	if columns, ok := terminalWidth(s.stdout); ok && columns > 0 {
		width = min(columns, widest)
	}
	buffer := bufio.NewWriter(s.stdout)
	if err := write(buffer, width); err != nil {
		return err
	}
	return buffer.Flush()
}
