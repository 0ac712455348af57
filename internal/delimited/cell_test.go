package delimited

import (
	"encoding/csv"
	"strings"
	"testing"
)

func FuzzAppendTextWritesAsTheStandardLibraryDoes(f *testing.F) {
	for _, text := range []string{"", "plain", "a,b", `say "hi"`, "two\nlines", "a\rb", " led", "\u3000通义", `\.`, "=1+1", "'-1", "\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want strings.Builder
		if err := csv.NewWriter(&want).WriteAll([][]string{{Guard(text)}}); err != nil {
			t.Fatal(err)
		}
		if got := string(AppendText(nil, text)) + "\n"; got != want.String() {
			t.Errorf("got %q, want %q", got, want.String())
		}
	})
}
