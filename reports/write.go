package reports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/atomicfile"
	"github.com/hindcast/hindcast/reports/data"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/hindcast/hindcast/reports/markdown"
	"github.com/hindcast/hindcast/reports/page"
	"github.com/hindcast/hindcast/reports/plots"
	"github.com/hindcast/hindcast/reports/terminal"
	"github.com/hindcast/hindcast/reports/workbook"
)

// A Form is a way of writing a document, named by its usual file extension.
type Form string

// The forms.
const (
	Text     Form = "txt"
	JSON     Form = "json"
	Markdown Form = "md"
	CSV      Form = "csv" // the document's first table
	HTML     Form = "html"
	Workbook Form = "xlsx"
)

// ParseForm reads a form's name or extension.
func ParseForm(name string) (Form, error) {
	switch form := Form(strings.ToLower(strings.TrimPrefix(name, "."))); form {
	case Text, JSON, Markdown, CSV, HTML, Workbook:
		return form, nil
	case "text":
		return Text, nil
	case "markdown":
		return Markdown, nil
	case "htm":
		return HTML, nil
	}
	return "", fmt.Errorf("no output form %q; there are text, json, md, csv, html and xlsx", name)
}

// Write writes a document. Text is kept within width columns.
func (f Form) Write(w io.Writer, d *doc.Document, width int) error {
	switch f {
	case JSON:
		return data.WriteJSON(w, d)
	case Markdown:
		return markdown.Write(w, folded(d, doc.Page, pageRows))
	case CSV:
		return data.WriteCSV(w, d.Tables[0], d.Zone)
	case HTML:
		return page.Write(w, folded(d, doc.Page, pageRows))
	case Workbook:
		return workbook.Write(w, folded(d, doc.Workbook, sheetRows(d)))
	default:
		return terminal.Write(w, d, width)
	}
}

// chartNames lists every chart that a report may have.
var chartNames = slices.Concat(closeUpNames, []string{
	"phases", "latency-distribution", "over-time", "time-lost", "cost-by-model", "cost-by-team",
	"time-saved", "downstream-load", "quota-burn-down", "frontier", "headroom", "prefix-cache", "incidents",
})

// FolderFiles returns the paths that WriteFolder may write or remove.
func FolderFiles(folder string) []string {
	paths := []string{filepath.Join(folder, "report.xlsx"), filepath.Join(folder, "report.html")}
	for _, name := range chartNames {
		paths = append(paths, plotPath(folder, name, ".png"), plotPath(folder, name, ".svg"))
	}
	return paths
}

func plotPath(folder, name, extension string) string {
	return filepath.Join(folder, "plots", name+extension)
}

// WriteFolder writes a document as a workbook, a page and plots. It removes the
// plots of an earlier report that this one lacks, which would pass for its own.
func WriteFolder(ctx context.Context, folder string, d *doc.Document) error {
	paths := FolderFiles(folder)
	files := []atomicfile.File{
		{Path: paths[0], Write: func(w io.Writer) error { return Workbook.Write(w, d, 0) }},
		{Path: paths[1], Write: func(w io.Writer) error { return HTML.Write(w, d, 0) }},
	}
	for _, chart := range d.Charts() {
		files = append(files,
			atomicfile.File{Path: plotPath(folder, chart.Name, ".png"), Write: func(w io.Writer) error { return plots.WritePNG(w, chart, d.Zone) }},
			atomicfile.File{Path: plotPath(folder, chart.Name, ".svg"), Write: func(w io.Writer) error { return plots.WriteSVG(w, chart, d.Zone) }})
	}
	if err := atomicfile.WriteAll(ctx, files...); err != nil {
		return err
	}
	for _, path := range paths {
		if !slices.ContainsFunc(files, func(f atomicfile.File) bool { return f.Path == path }) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
