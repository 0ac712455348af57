package reports

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/hindcast/hindcast/reports/workbook"
	"github.com/xuri/excelize/v2"
)

// users has n rows of two requests each. Its last column has the name of a sum, as a user's query might.
func users(n int) *table.Table {
	t := table.New("users", metric.Team.Field, metric.Requests.Labelled("Calls"), metric.E2E.P50.Field,
		table.Field{Name: metric.Cost.Name, Label: "Mean", Unit: unit.Number})
	for range n {
		t.Append("someone", 2, 1000, 1)
	}
	return t
}

func written(t *testing.T, form Form, d *doc.Document) string {
	t.Helper()
	var out strings.Builder
	if err := form.Write(&out, d, 200); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLongTablesAreFoldedForPeopleAndWholeForPrograms(t *testing.T) {
	long := users(mostPageRows + 99)
	var b blocks
	b.grid(doc.Grid{Table: long}, "")
	list, grid := List("sql", long, time.UTC), List("analyze", long, time.UTC)
	grid.Sections[0].Blocks = b
	markup := regexp.MustCompile(`(<[^>]*>|[|\s])+`)
	for _, c := range []struct {
		form Form
		d    *doc.Document
		want string
	}{
		{Text, grid, "5,070 others 10,140 – –"}, {Markdown, grid, "5,070 others 10,140 – –"}, {HTML, grid, "5,070 others 10,140 – –"},
		{Markdown, list, "100 others 200 – –"}, {HTML, list, "100 others 200 – –"},
	} {
		text := markup.ReplaceAllString(written(t, c.form, c.d), " ")
		if !strings.Contains(text, c.want) || !strings.Contains(text, "JSON and CSV have every row") || strings.Contains(text, "unknown where") {
			t.Errorf("%s of %s ends %q; want %q and only the note on it", c.form, c.d.Command, text[max(0, len(text)-400):], c.want)
		}
	}
	for _, form := range []Form{JSON, CSV, Text} {
		if n := strings.Count(written(t, form, list), "someone"); n != long.Len() {
			t.Errorf("%s has %d rows", form, n)
		}
	}
}

func TestAWorkbooksTablesShareItsCells(t *testing.T) {
	sized := func(rows int) doc.Grid {
		column := &table.Column{Field: metric.Requests.Field, Numbers: make([]float64, rows)}
		return doc.Grid{Table: &table.Table{Columns: slices.Repeat([]*table.Column{column}, 10)}}
	}
	d := &doc.Document{Sections: []doc.Section{{Blocks: []doc.Block{sized(400_000), sized(100_000), sized(250_000)}}}}
	// Of 5 million cells the small table takes one, which leaves two for each of the others.
	for i, want := range []int{200_000, 100_000, 200_000} {
		if got := folded(d, doc.Workbook, sheetRows(d)).Sections[0].Blocks[i].(doc.Grid).Table.Len(); got != want {
			t.Errorf("table %d has %d rows, want %d", i, got, want)
		}
	}
}

func TestAWorkbookIsFoldedToFitASheet(t *testing.T) {
	narrow := users(0).Select(metric.Team.Field)
	if rows := sheetRows(List("sql", narrow, time.UTC))(narrow); rows >= excelize.TotalRows {
		t.Errorf("%d rows leave no room for a header and notes", rows)
	}
	var file bytes.Buffer
	if err := workbook.Write(&file, folded(List("sql", users(100), time.UTC), doc.Workbook, func(*table.Table) int { return 50 })); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := book.GetRows("users")
	if err != nil || len(rows) != 52 || strings.TrimSpace(strings.Join(rows[50], " ")) != "51 others 102" || !strings.Contains(rows[51][0], "first 49") {
		t.Errorf("%d rows, ending %q: %v", len(rows), rows[max(0, len(rows)-2):], err)
	}
}
