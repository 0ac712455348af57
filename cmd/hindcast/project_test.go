package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestImportsPointOneWay holds the layers of docs/design.md.
func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/hindcast/hindcast/"
	mayImport := map[string][]string{
		"cmd":           {"reports", "planner", "analyze", "ingest", "internal"},
		"reports":       {"reports", "planner", "analyze", "internal"},
		"planner":       {"planner", "analyze", "internal"},
		"analyze":       {"analyze", "internal"},
		"ingest":        {"ingest", "internal"},
		"internal":      {"internal"},
		"sample-traces": {"internal"},
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	top := func(path string) string { return strings.Split(strings.TrimPrefix(path, module), "/")[0] }
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if strings.HasSuffix(importer, "test") {
			continue // serves tests, which may use anything
		}
		isRenderer := strings.HasPrefix(importer, module+"reports/")
		for _, imported := range paths[1:] {
			ours, layer := strings.HasPrefix(imported, module), top(imported)
			if ours && !slices.Contains(mayImport[top(importer)], layer) ||
				ours && isRenderer && (layer == "planner" || layer == "analyze") {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}
