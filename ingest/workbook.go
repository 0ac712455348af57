package ingest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/ingest/format"
	"github.com/xuri/excelize/v2"
)

// Limits on what a workbook unzips to. Large sheets and their strings go to
// temporary files. The other parts are held in memory, up to MaxEntry in all.
const (
	maxUnzipped = 2 << 30  // all parts together
	maxParsed   = 32 << 20 // a part that excelize parses whole, such as the styles
	maxElement  = 8 << 20  // one row, or one string
)

var errHugeWorkbook = errors.New("the workbook unzips to more than can be read; save its sheets as CSV")

// cutWorkbook reads the sheet with the most known columns, and every other with
// the same ones. The rest are likely to be summaries of those, and would count twice.
func cutWorkbook(f *os.File, file *format.File, emit func(work) error) error {
	parts, err := checkWorkbook(f)
	if err != nil {
		return err
	}
	book, err := excelize.OpenFile(f.Name(), excelize.Options{
		UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: int64(min(excelize.StreamChunkSize, MaxEntry/parts)),
	})
	if err != nil {
		return errDamaged
	}
	defer book.Close() //nolint:errcheck // it was only read
	if properties, err := book.GetDocProps(); err == nil && properties.Creator == "hindcast" {
		return notLogError{found: "a report that hindcast wrote"}
	}
	sheets, err := findSheets(book, file)
	if err != nil {
		return err
	}
	best := slices.MaxFunc(sheets, func(a, b *sheet) int { return cmp.Compare(len(a.used), len(b.used)) })
	var leftOut []string
	for _, s := range sheets {
		if !slices.Equal(s.used, best.used) {
			leftOut = append(leftOut, s.title)
		} else if err := s.cut(file, emit); err != nil {
			return err
		}
	}
	if leftOut == nil {
		return nil
	}
	return emit(func(_ *format.Parser, _ *format.File, out *format.Batch) {
		out.Notes = append(out.Notes, fmt.Sprintf("left out %s, with other columns than %s; save a sheet by itself to read it",
			strings.Join(leftOut, " and "), best.title))
	})
}

// findSheets returns the sheets that are logs, of which there is at least one.
func findSheets(book *excelize.File, file *format.File) ([]*sheet, error) {
	var (
		sheets []*sheet
		header []string
	)
	names := book.GetSheetList()
	for i, name := range names {
		s := &sheet{book: book, name: name, title: fmt.Sprint("sheet ", i+1), alone: len(names) == 1}
		if err := s.recognise(file); err != nil {
			return nil, err
		}
		if s.table != nil {
			sheets = append(sheets, s)
		} else if header == nil {
			header = s.header
		}
	}
	if sheets == nil {
		return nil, notLogError{found: "a workbook without a table", header: header}
	}
	return sheets, nil
}

// checkWorkbook vets the archive's sizes and checksums, since excelize reads a
// damaged sheet as a shorter one. It returns the number of parts.
func checkWorkbook(f *os.File) (int, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil {
		return 0, errDamaged
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasSuffix(part.Name, "workbook.xml") }) {
		return 0, notLogError{found: "a zip archive that is no .xlsx workbook; unpack it first"}
	}
	var total, held uint64
	for _, part := range archive.File {
		size, element := min(part.UncompressedSize64, maxUnzipped+1), ""
		switch name := strings.ToLower(part.Name); {
		case strings.HasPrefix(name, "xl/worksheets/sheet"):
			element = "row"
		case name == "xl/sharedstrings.xml":
			element = "si"
		case size > maxParsed && parsedWhole.MatchString(name):
			return 0, errHugeWorkbook
		default:
			held += size
		}
		if total += size; total > maxUnzipped || held > MaxEntry {
			return 0, errHugeWorkbook
		}
		if err := checkPart(part, element); err != nil {
			return 0, err
		}
	}
	return len(archive.File), nil
}

var parsedWhole = regexp.MustCompile(`(styles|workbook|theme\d*|calcchain|core|\])\.xml$|\.rels$`)

// checkPart reads a part to its end. If it is a list of some element, none may
// exceed maxElement, because excelize holds each several times over.
func checkPart(part *zip.File, element string) error {
	r, err := part.Open()
	if err != nil {
		return errDamaged
	}
	var (
		chunk    bytes.Buffer
		unbroken int // bytes since the element was last named
		bounds   int // the tags around a sheet's rows; nothing is read after the second
	)
	for {
		chunk.Reset()
		_, err := io.CopyN(&chunk, r, blockSize)
		bounds += bytes.Count(chunk.Bytes(), []byte("sheetData>"))
		if unbroken += chunk.Len(); bounds >= 2 || bytes.Contains(chunk.Bytes(), []byte(element)) {
			unbroken = 0
		}
		switch {
		case unbroken > maxElement:
			return errHugeWorkbook
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errDamaged
		}
	}
}
