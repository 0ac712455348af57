// Package workbook writes a document as an Excel workbook, with real numbers and
// dates, native charts, and formulas that follow the cells marked as inputs.
//
// It works in two steps. Layout decides which cell shows what, on every sheet.
// Only then are the sheets written, because a formula may refer to any of them.
package workbook

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/reports/doc"
)

// Write writes everything in d as an .xlsx file: a summary, a sheet for each
// section, a sheet for each large grid, and the data behind the charts.
func Write(w io.Writer, d *doc.Document) error {
	return layOut(d, excelize.TotalRows).write(w)
}

func (b *book) write(w io.Writer) (err error) {
	file := excelize.NewFile()
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := b.prepare(file); err != nil {
		return err
	}
	styles := styleBook{file: file, ids: map[style]int{}}
	cells := make(formula.Cells, len(b.homes))
	for _, s := range b.sheets {
		b.address(cells, s, false)
	}
	for _, s := range b.sheets {
		b.address(cells, s, true)
		out := sheetWriter{book: b, sheet: s, file: file, styles: styles, cells: cells}
		if err := out.write(); err != nil {
			return fmt.Errorf("write sheet %s: %w", s.name, err)
		}
		b.address(cells, s, false)
	}
	// Given a writer, excelize would first build the whole file in memory.
	return file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return quickZip(w) }).Write(io.Discard)
}

// quickZip is much quicker than the standard library, for a file that is a tenth larger.
func quickZip(w io.Writer) *zip.Writer {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	return archive
}

// prepare sets what holds for the whole file, and creates its empty sheets.
func (b *book) prepare(file *excelize.File) error {
	now := time.Now().UTC().Format(time.RFC3339)
	errs := []error{
		file.SetDefaultFont(fontFamily),
		file.SetDocProps(&excelize.DocProperties{Title: b.title, Creator: "hindcast", Created: now, Modified: now}),
		file.SetSheetName(file.GetSheetName(0), b.sheets[0].name),
	}
	for _, s := range b.sheets[1:] {
		_, err := file.NewSheet(s.name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
