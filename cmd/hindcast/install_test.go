package main

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemoNeedsNoCheckout(t *testing.T) {
	t.Chdir(t.TempDir())
	if printed := succeed(t, "demo"); !strings.Contains(printed, "from 30 to 50 tok/s") {
		t.Errorf("it printed %s", printed)
	}
	if page := readFile(t, filepath.Join(demoFolder, "report.html")); !strings.Contains(page, "synthetic-week.jsonl") {
		t.Error("the page does not name its synthetic logs")
	}
}

func TestShellsCompleteCommandsOptionsAndValues(t *testing.T) {
	// Each prints what it offers for LINE. zsh has no way to ask but a terminal, so its built-ins are replaced.
	for shell, c := range map[string]struct{ before, after, files string }{
		"bash": {after: `COMP_WORDS=(LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hindcast; echo "${COMPREPLY[*]}"`},
		"zsh": {
			before: `compdef() {}; compset() { false }; _files() { echo files }
				compadd() { shift; local found=(${(M)@:#$typed*}); (($#found)) && echo $found }` + "\n",
			after: `words=(LINE); CURRENT=$#words; _hindcast`, files: "files",
		},
		"fish": {after: `complete -C 'LINE' | cut -f 1`, files: "testdata/"},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip("it is not installed")
			}
			script := c.before + succeed(t, "completion", shell)
			for line, want := range map[string]string{
				"inv": "investigate", "help inv": "investigate", "cost logs --budg": "--budget", "analyze --budg": "",
				"analyze --by mod": "model", "cost --prices testd": c.files,
			} {
				got, _ := exec.CommandContext(t.Context(), shell, "-c", script+strings.Replace(c.after, "LINE", "hindcast "+line, 1)).CombinedOutput()
				if offered := strings.TrimSpace(string(got)); offered != want && (want != "" || offered != "files") {
					t.Errorf("%q completes to %q; want %q", line, offered, want)
				}
			}
		})
	}
}

// The fixture was made by ingesting calls. It must never be made again: users have databases like it.
func TestADatabaseOfSchemaOneOpens(t *testing.T) {
	zipped, err := os.Open(filepath.Join("testdata", "schema-1.duckdb.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer zipped.Close() //nolint:errcheck // only read
	reader, err := gzip.NewReader(zipped)
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	db := writeFile(t, folder, "old.duckdb", string(content))
	summary := func() map[string]any { return tablesOf(t, succeed(t, "analyze", "--db", db, "--json"))["summary"][0] }
	expect(t, summary(), map[string]any{"requests": 3, "attempts": 4, "failed": 1, "input_tokens": 4000, "output_tokens": 402, "e2e_mean_ms": 4750})
	succeed(t, "ingest", "--db", db, writeFile(t, folder, "more.csv", "time,model,input_tokens,output_tokens\n2026-09-03T10:00:00Z,gpt-5,10,1\n"))
	expect(t, summary(), map[string]any{"requests": 4, "input_tokens": 4010})
}
