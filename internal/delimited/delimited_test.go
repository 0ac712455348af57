package delimited

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/stamp"
)

func known(key string) bool { return slices.Contains([]string{"model", "ttftms", "day"}, key) }

// describe returns one line for each row of a file.
func describe(t *testing.T, file string) []string {
	t.Helper()
	decoded, err := io.ReadAll(Decode(strings.NewReader(file)))
	if err != nil {
		t.Fatal(err)
	}
	text := string(decoded)
	layout, ok := Sniff(text, known)
	if !ok {
		t.Fatalf("no header in %q", file)
	}
	var rows []string
	for row := range layout.Rows(text[layout.Offset:], layout.Line+1) {
		switch {
		case row.Err != nil:
			rows = append(rows, fmt.Sprintf("%d: error, last=%t", row.Line, row.Last))
		case !row.Aside:
			ttft, err := layout.Decimal.Parse(row.Cells[1])
			rows = append(rows, fmt.Sprint(row.Cells[0], " ", ttft, " ", err))
		}
	}
	return rows
}

func TestSavedFormsReadAlike(t *testing.T) {
	want := []string{"a 1234.5 <nil>", "b 1200 <nil>"}
	for name, file := range map[string]string{
		"clean":      "model,ttft_ms\na,1234.5\nb,1200\n",
		"windows":    "\ufeffModel,TTFT (ms)\r\na,\"1,234.5\"\r\nb,\"1,200\"",
		"german":     "sep=;\nmodel;ttft_ms\na;1.234,5\nb;1.200\n",
		"titled":     "Usage, September\n\nmodel\tttft_ms\t\na\t1234.5\t\n\t\t\nb\t1200\t\nTotal\t2434.5\nExported today\n",
		"joined":     "model, ttft_ms\n a , 1234.5\nmodel, ttft_ms\nb, 1 200\n",
		"utf-16 too": "\xff\xfe" + strings.Join(strings.Split("model,ttft_ms\na,1234.5\nb,1200\n", ""), "\x00") + "\x00",
	} {
		if got := describe(t, file); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBadRowsSpoilOnlyThemselves(t *testing.T) {
	got := describe(t, "model,ttft_ms\n\n\"a,1\nb,2\nc,3,4\n\"d\ne\",5\n9")
	want := []string{"3: error, last=false", "b 2 <nil>", "5: error, last=false", "d\ne 5 <nil>", "8: error, last=true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAmbiguousNumbers(t *testing.T) {
	if _, err := Unsettled.Parse("1.234"); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("1.234: %v", err)
	}
	if got, _ := Point.ParseCount("1.234"); got != 1.234 {
		t.Errorf("where points mark fractions, 1.234 was read as %v", got)
	}
	for mark, texts := range map[Mark][]string{Unsettled: {"1.234", "1,234"}, Point: {"1,234"}, Comma: {"1.234"}} {
		for _, text := range append(texts, "1234", "1 234") {
			if got, err := mark.ParseCount(text); got != 1234 || err != nil {
				t.Errorf("mark %d: ParseCount(%q) = %v, %v", mark, text, got, err)
			}
		}
	}
	for _, text := range []string{"", ".", "1.2.3", "abc", "1,2,3", "0x10", "Inf", "1e999", "1_0", "€5"} {
		if got, err := Point.Parse(text); !errors.Is(err, ErrNotNumber) {
			t.Errorf("Parse(%q) = %v, %v", text, got, err)
		}
	}
}

func TestWhatANumberProvesOfTheMark(t *testing.T) {
	for want, texts := range map[Mark]string{
		Point:     "0.125 .125 1234.125 1.25 1.2500 5. 1,234.5",
		Comma:     "0,125 1,25 1.234,5 1.234.567",
		Unsettled: "1.250 123.456 1,250 12 v1.2 1.2.3",
	} {
		for text := range strings.FieldsSeq(texts) {
			if got := markOf(text); got != want {
				t.Errorf("%s: got mark %d; want %d", text, got, want)
			}
		}
	}
}

func TestOneDateSettlesTheOrder(t *testing.T) {
	layout, _ := Sniff("day,model\n01/09/2026,a\n13/09/2026,b\n", known)
	if layout.Dates != stamp.DayFirst {
		t.Errorf("order %v", layout.Dates)
	}
}

func TestCutKeepsQuotedLinesTogether(t *testing.T) {
	for text, want := range map[string]int{"a,1\nb,2\nc": 8, "a,1\n\"b\nb": 4, "\"a\na\",1\nb": 8, "abc": 0, "\"a\nb\n": 0} {
		if got := Cut(text); got != want {
			t.Errorf("Cut(%q) = %d; want %d", text, got, want)
		}
	}
	if stray := `"` + strings.Repeat("a,1\n", longestCell/4); Cut(stray) != len(stray) {
		t.Error("a stray quote holds up the rows after it for ever")
	}
}

func FuzzRows(f *testing.F) {
	f.Add("model;ttft_ms\n\"a\"\"\";1,5\n\"b;2\n")
	f.Fuzz(func(t *testing.T, text string) {
		layout, ok := Sniff(text, known)
		if !ok {
			return
		}
		line := layout.Line
		for row := range layout.Rows(text[layout.Offset:], layout.Line+1) {
			if row.Line <= line || row.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("line %d after line %d", row.Line, line)
			}
			if line = row.Line; row.Cells != nil && len(row.Cells) != len(layout.Keys) {
				t.Fatalf("%d cells for %d keys", len(row.Cells), len(layout.Keys))
			}
		}
	})
}

func FuzzSplitAgainstEncodingCSV(f *testing.F) {
	for _, seed := range []string{"a, b,\r\nc", ",-,,longer than a word,¬,+-,x", " \"a\"\"\r\nb\",c\r\nd", "a\"b\n", "\"a\" ,b", "\"a\nb", "a,\"\"\r"} {
		f.Add(seed, false)
		f.Add(strings.ReplaceAll(seed, ",", "\t"), true)
	}
	f.Fuzz(func(t *testing.T, text string, tabs bool) {
		if first, _, _ := strings.Cut(text, "\n"); first == "" || first == "\r" {
			return // encoding/csv reads on past an empty line
		}
		reader := csv.NewReader(strings.NewReader(text))
		if reader.TrimLeadingSpace = !tabs; tabs {
			reader.Comma = '\t'
		}
		want, wantErr := reader.Read()
		got, rest, err := split(nil, text, byte(reader.Comma))
		trim(got)
		trim(want)
		if !errors.Is(wantErr, err) || err == nil && (!slices.Equal(got, want) || rest != text[reader.InputOffset():]) {
			t.Errorf("%q: got %q, %v and then %q; want %q, %v", text, got, err, rest, want, wantErr)
		}
	})
}

func TestDecimalsAreRoundedAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits) + 1)
		text := digits[:point] + "." + digits[point:]
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := Point.Parse(text); got != want || err != nil {
			t.Fatalf("Parse(%q) = %v, %v", text, got, err)
		}
	}
}
