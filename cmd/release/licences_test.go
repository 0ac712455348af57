package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestLicencesCoverWhatIsLinked(t *testing.T) {
	t.Chdir("../..")
	text, err := licences(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(string(text), "==== Go: LICENSE"); n != 1 {
		t.Errorf("Go's licence is there %d times", n)
	}
	for _, want := range []string{
		"Stichting DuckDB Foundation", "SIL OPEN FONT LICENSE", "Bigelow & Holmes foundry",
		"The FreeType Project LICENSE", "zstd/internal/xxhash/LICENSE.txt", "Apache License",
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %q", want)
		}
	}
}

func TestEveryArchiveOfDuckDBIsListed(t *testing.T) {
	folder, err := goTool(t.Context(), "list", "-m", "-f", "{{.Dir}}", duckDBModule+"/lib/"+runtime.GOOS+"-"+runtime.GOARCH)
	archives, _ := filepath.Glob(filepath.Join(strings.TrimSpace(folder), "libduckdb_*.a"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archives in %q: %v", folder, err)
	}
	for _, archive := range archives {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(archive), "libduckdb_"), ".a")
		if isDuckDBsOwn := name == "static" || name == "generated_extension_loader"; !isDuckDBsOwn && !strings.Contains(bundled, name+" ") {
			t.Errorf("bundled.txt lacks %s", name)
		}
	}
}
