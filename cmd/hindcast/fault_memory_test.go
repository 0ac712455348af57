//go:build linux && !race

package main

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"
)

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a Builder never fails
	_ = w.Close()
	return packed.String()
}

// mebibytes packs n MiB of a repeated text. Archives may be joined end to end, so that takes no time.
func mebibytes(n int, unit string, pack func(string) string) string {
	return strings.Repeat(pack(strings.Repeat(unit, 1<<20/len(unit))), n)
}

// workbookWith has one large part: start, and then 40 MiB of unit.
func workbookWith(t *testing.T, name, start, unit string) string {
	t.Helper()
	var file strings.Builder
	archive := zip.NewWriter(&file)
	_, err1 := archive.Create("xl/workbook.xml")
	part, err2 := archive.Create(name)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	_, err := io.WriteString(part, start+strings.Repeat(unit, 40<<20/len(unit)))
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// deepSpan is OTLP protobuf with an attribute that is an array within an array, a million deep.
func deepSpan() string {
	field := func(number protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
	}
	var headers []string // from the inside out
	for size := 0; len(headers) < 2_000_000; {
		number := []protowire.Number{1, 5}[len(headers)%2]
		header := protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(size))
		headers, size = append(headers, string(header)), size+len(header)
	}
	slices.Reverse(headers)
	attribute := field(1, "gen_ai.response.finish_reasons") + field(2, strings.Join(headers, ""))
	return field(1, field(2, field(2, field(1, strings.Repeat("t", 16))+field(2, strings.Repeat("s", 8))+field(9, attribute))))
}

func TestHostileFilesStayUnderAGigabyte(t *testing.T) {
	const (
		line     = `{"model":"m","output_tokens":1}` + "\n"
		header   = "model,output_tokens\nm,1\n"
		tooLong  = "longer than the limit of 256 MiB"
		tooLarge = "unzips to more than can be read"
	)
	longLine := func(n int, pack func(string) string) string {
		return pack(`{"model":"m","output_tokens":2,"text":"`) + mebibytes(n, "a", pack) + pack("\"}\n")
	}
	for name, c := range map[string]struct {
		content  string
		requests int // in it, beside the three sound ones
		warning  string
	}{
		"endless gzip line":  {gzipped(line) + longLine(1100, gzipped) + gzipped(line), 2, tooLong},
		"oversized lines":    {zstded(line) + strings.Repeat(longLine(260, zstded), 4), 1, tooLong},
		"longest lines":      {strings.Repeat(longLine(250, zstded), 4), 4, ""},
		"endless row":        {zstded(header) + mebibytes(100, ",", zstded) + zstded("\nm,2\n"), 2, "separators in one row"},
		"blank lines":        {zstded(line) + mebibytes(300, "\n", zstded) + zstded(line), 2, ""},
		"junk lines":         {gzipped(line) + mebibytes(1100, strings.Repeat("x", 1023)+"\n", gzipped), 1, ""},
		"junk after a giant": {longLine(40, zstded) + mebibytes(24, "x\n", zstded), 1, ""},
		"deep JSON":          {zstded(line+`{"a":`) + mebibytes(30, "[", zstded) + zstded("\n"+line), 2, "nests deeper than the limit"},
		"deep protobuf":      {deepSpan(), 0, ""},
		"endless cell":       {workbookWith(t, "xl/worksheets/sheet1.xml", "<worksheet><sheetData><row><c><v>", "1"), 0, tooLarge},
		"deep sheet":         {workbookWith(t, "xl/worksheets/sheet1.xml", "<worksheet><sheetData><row>", "<a>"), 0, tooLarge},
		"endless string":     {workbookWith(t, "xl/sharedStrings.xml", "<sst><si><t>", "a"), 0, tooLarge},
		"endless styles":     {workbookWith(t, "xl/styles.xml", "<styleSheet><cellXfs>", "<xf/>"), 0, tooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			writeFile(t, folder, "hostile", c.content)
			writeFile(t, folder, "sound.csv", calls)
			var stderr strings.Builder
			counting := program(t, 0, "sql", "SELECT count(*) AS n FROM requests", "--json", folder)
			counting.Stderr = &stderr
			output, err := counting.Output()
			if (err == nil) != (c.warning == "") || !strings.Contains(stderr.String(), c.warning) {
				t.Fatalf("%v: %s", err, &stderr)
			}
			expect(t, tablesOf(t, string(output))["result"][0], map[string]any{"n": 3 + c.requests})
			if kB := counting.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kB > 1e6 {
				t.Errorf("it took %d kB", kB)
			}
		})
	}
}

func TestDeepLongOrSelfReferringYAMLIsRefused(t *testing.T) {
	for _, content := range []string{"a: " + strings.Repeat("[", 500_000), strings.Repeat("#\n", 1<<20), "&a\n<<: *a\ntime: *a\n"} {
		path := writeFile(t, t.TempDir(), "hostile.yaml", content)
		for _, flag := range []string{"--mapping", "--scenarios", "--limit-rules"} {
			if got := invoke(t.Context(), calls, "whatif", "-", "--tpm", "1M", flag, path); got.code != exitFailed || !strings.Contains(got.stderr, path) {
				t.Errorf("%s of %.10q: %+v", flag, content, got)
			}
		}
	}
}

func TestBrokenLinesAreCountedButNotAllHeld(t *testing.T) {
	const broken = 150_000
	log := strings.Repeat(`{"`+strings.Repeat("x", 60)+"\n", broken) + `{"model":"m","output_tokens":1}` + "\n"
	got := invoke(t.Context(), log, "sql", "SELECT stored, skipped + rejected AS others, skipped > 0 AS dropped FROM sources", "--json", "-")
	if got.code != exitRejected {
		t.Fatalf("exit %d: %s", got.code, got.stderr)
	}
	expect(t, tablesOf(t, got.stdout)["result"][0], map[string]any{"stored": 1, "others": broken, "dropped": true})
}
