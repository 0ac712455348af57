package terminal_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/hindcast/hindcast/internal/finding"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/hindcast/hindcast/reports/terminal"
)

func render(t *testing.T, write func(io.Writer, *doc.Document, int) error, d *doc.Document, width int) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, d, width); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func models(names ...string) *table.Table {
	t := table.New("models", table.Field{Label: "Model"},
		table.Field{Label: "Failed requests", Unit: unit.Count}, table.Field{Label: "Wasted cost", Unit: unit.USD})
	for _, name := range names {
		t.Append(name, 1200, 3.5)
	}
	return t
}

func showing(blocks ...doc.Block) *doc.Document {
	return &doc.Document{Zone: time.UTC, Sections: []doc.Section{{Title: "Result", Blocks: blocks}}}
}

func TestGridAdaptsToWidth(t *testing.T) {
	for width, want := range map[int]string{
		40: `
Model     Failed requests  Wasted cost
--------  ---------------  -----------
通义千问            1,200        $3.50
`,
		30: `
            Failed  Wasted
Model     requests    cost
--------  --------  ------
通义千问     1,200   $3.50
`,
		20: `
            Failed
Model     requests
--------  --------
通义千问     1,200

          Wasted
Model       cost
--------  ------
通义千问   $3.50
`,
	} {
		if got := "\n" + render(t, terminal.Write, showing(doc.Grid{Table: models("通义千问")}), width); got != want {
			t.Errorf("at width %d, got%swant%s", width, got, want)
		}
	}
}

func TestTransposedGridWrapsWordsToKeepColumnsTogether(t *testing.T) {
	options := table.New("options", table.Field{Label: "Option"}, table.Field{Label: "Limit"}, table.Field{Label: "Cost", Unit: unit.USD})
	options.Append("As logged", "the weekly allowance", 1e9)
	options.Append("faster_decode_for_all", "", 2)
	const want = `
                           faster_decode_for
Option          As logged               _all
------  -----------------  -----------------
Limit          the weekly                  –
                allowance
Cost    $1,000,000,000.00              $2.00
`
	if got := "\n" + render(t, terminal.Write, showing(doc.Grid{Table: options, Transposed: true}), 44); got != want {
		t.Errorf("got%swant%s", got, want)
	}
}

func TestLongTextIsWrappedWithoutLoss(t *testing.T) {
	long := strings.Repeat("Z语", 70) + " " + strings.Repeat("Z ", 30)
	d := showing(doc.Grid{Table: models(long)}, doc.Grid{Table: models(long), Transposed: true}, doc.Omission{Title: long})
	d.Title, d.Notes, d.Context = long, []string{long}, []doc.Fact{{Label: "Source", Value: long}}
	d.Findings = []finding.Finding{{Severity: finding.Warning, Headline: long, Detail: long}}
	for width := 20; width <= 120; width++ {
		got := render(t, terminal.Write, d, width)
		for line := range strings.SplitSeq(got, "\n") {
			if runewidth.StringWidth(line) > width {
				t.Fatalf("at width %d, this line is too wide: %s", width, line)
			}
		}
		// The text is shown 8 times, and again in each further group of columns.
		if n := strings.Count(got, "Z"); n < 800 || n%100 != 0 || strings.Count(got, "语") != n/100*70 {
			t.Fatalf("at width %d, characters are lost:\n%s", width, got)
		}
	}
}

func TestAPathBreaksAtASlash(t *testing.T) {
	got := render(t, terminal.Write, showing(doc.Grid{Table: models("logs/gateway/eu-west/september/litellm-2026-09-07.jsonl.gz")}), 60)
	if !strings.Contains(got, "\nlitellm-2026-09-07.jsonl.gz\n") {
		t.Errorf("the file's name is not whole on its line in\n%s", got)
	}
}

func TestDeepGridsAreLeftOutAndOmissionsMerged(t *testing.T) {
	d := showing(doc.Grid{Table: models("a"), Depth: doc.Page}, doc.Chart{Title: "Chart"},
		doc.Omission{Title: "Gaps", Reason: "no timing"}, doc.Omission{Title: "Stalls", Reason: "no timing"})
	if got, want := render(t, terminal.Write, d, 80), "Not shown: Gaps; Stalls (no timing).\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSummaryFitsAScreen(t *testing.T) {
	d := &doc.Document{Title: "Report", Zone: time.UTC, Headline: models("gpt-5")}
	for i := range 40 {
		d.Findings = append(d.Findings, finding.Finding{Severity: finding.Info, Headline: "Answer.", Detail: fmt.Sprint("Evidence ", i)})
	}
	d.Findings[2].Severity = finding.Problem
	got := render(t, terminal.WriteSummary, d, 100)
	leftOut := fmt.Sprint(40-strings.Count(got, "Answer."), " more findings")
	for text, want := range map[string]bool{"Evidence 0": true, "Evidence 1": false, "Evidence 2": true, "$3.50": true, leftOut: true} {
		if strings.Contains(got, text) != want {
			t.Errorf("presence of %q is not %v in\n%s", text, want, got)
		}
	}
	if lines := strings.Count(got, "\n"); lines != 30 {
		t.Errorf("the summary has %d lines, want 30", lines)
	}
}
