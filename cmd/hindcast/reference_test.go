package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the list of columns in the manual")

// TestTheManualListsEveryColumn writes docs/json.md from --columns. The analyze package holds docs/metrics.md to its own tables.
func TestTheManualListsEveryColumn(t *testing.T) {
	const marker = "<!-- From here on, written by: go test ./cmd/hindcast -run ListsEveryColumn -update -->\n"
	folder, logs := t.TempDir(), samples+"table"
	database, invoice := filepath.Join(folder, "logs.duckdb"), writeFile(t, folder, "invoice.csv", "day,model,amount\n2026-09-15,gpt-5.4,1\n")
	succeed(t, "ingest", logs, "--db", database)
	var want strings.Builder
	for _, c := range []struct {
		page string // which says what each table is for
		runs []string
	}{
		{"investigate.md", []string{"investigate " + logs}},
		{"compare.md", []string{"compare " + logs + " --at 2026-09-15T12:00"}},
		{"whatif.md", []string{"whatif " + logs + " --tps 30:50 --quota 7M/week", "whatif --tps 30:50 --output-tokens 50"}},
		{"capacity.md", []string{"capacity " + samples + "sweep/streams-001.json --hourly-price 2"}},
		{"claim.md", []string{"claim " + samples + "benchmark --params 32B --precision bf16 --hardware L4", "claim --list-hardware"}},
		{"cost.md", []string{"cost " + logs + " --invoice " + invoice}},
		{"prices.md", []string{"prices " + logs}},
		{"sql.md", []string{"sources --db " + database}},
		{"formats.md", []string{"formats"}},
	} {
		var columns rows
		for _, run := range c.runs {
			columns = append(columns, tablesOf(t, succeed(t, append(strings.Fields(run), "--columns", "--json")...))["columns"]...)
		}
		fmt.Fprintf(&want, "\n## [`%s`](%s)\n", strings.Fields(c.runs[0])[0], c.page)
		page := readFile(t, manual+c.page)
		for _, table := range listColumns(&want, columns) {
			if !strings.Contains(page, "`"+table+"`") {
				t.Errorf("docs/%s does not say what the table %s is for", c.page, table)
			}
		}
	}
	introduction, listed, _ := strings.Cut(readFile(t, manual+"json.md"), marker)
	if *update {
		if err := os.WriteFile(manual+"json.md", []byte(introduction+marker+want.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if listed != want.String() {
		t.Error("docs/json.md is out of date; run this test with -update")
	}
}

// listColumns describes each column once, however many tables have it, and returns the tables' names.
func listColumns(page *strings.Builder, columns rows) (tables []string) {
	lines, repeated, seen := map[string]string{}, map[string][]string{}, map[string]bool{}
	for _, c := range columns {
		table, name := c["table"].(string), fmt.Sprintf("`%s`", c["column"])
		line := fmt.Sprintf("| %s | %s | %s |\n", name, c["type"], c["meaning"])
		switch {
		case seen[table+name]:
		case seen[line]:
			repeated[table] = append(repeated[table], name)
		default:
			lines[table] += line
		}
		if !seen[table] {
			tables = append(tables, table)
		}
		seen[table], seen[table+name], seen[line] = true, true, true
	}
	for _, table := range tables {
		fmt.Fprintf(page, "\n### `%s`\n", table)
		if len(repeated[table]) > 0 {
			fmt.Fprintf(page, "\nAs above: %s.\n", strings.Join(repeated[table], ", "))
		}
		if lines[table] != "" {
			page.WriteString("\n| Column | Type | Meaning |\n|---|---|---|\n" + lines[table])
		}
	}
	return tables
}

func TestTheManualDescribesEveryView(t *testing.T) {
	page := readFile(t, manual+"sql.md")
	for _, view := range []string{"requests", "attempts", "sources", "rejected", "quota_readings"} {
		_, section, _ := strings.Cut(page, "\n## `"+view+"`\n")
		section, _, _ = strings.Cut(section, "\n## ")
		columns := tablesOf(t, succeed(t, "sql", "FROM "+view, "-", "--columns", "--json"))["columns"]
		if len(columns) == 0 {
			t.Errorf("%s has no columns", view)
		}
		for _, c := range columns {
			if !strings.Contains(section, fmt.Sprintf("`%s`", c["column"])) {
				t.Errorf("docs/sql.md lacks %s, of the view %s", c["column"], view)
			}
		}
	}
}
