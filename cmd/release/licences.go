package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// bundled names what no module's licence file covers. It must follow DuckDB's version.
//
//go:embed bundled.txt
var bundled string

const duckDBModule = "github.com/duckdb/duckdb-go-bindings"

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// unusualLicences are those that a module keeps under another name, by the package that they cover.
var unusualLicences = map[string]string{
	"github.com/golang/freetype/raster":        "licenses/ftl.txt",
	"golang.org/x/image/font/gofont/goregular": "font/gofont/ttfs/README",
}

// A module is Go itself, or a dependency with its version.
type module struct{ name, folder string }

// licences returns bundled, and then the licence files of all that is linked in. A module without one is an error.
func licences(ctx context.Context) ([]byte, error) {
	packages, err := linkedPackages(ctx)
	if err != nil {
		return nil, err
	}
	text := []byte(bundled)
	for _, m := range slices.SortedFunc(maps.Keys(packages), func(a, b module) int { return strings.Compare(a.name, b.name) }) {
		if strings.HasPrefix(m.name, duckDBModule+" ") && !strings.Contains(bundled, m.name) {
			return nil, fmt.Errorf("cmd/release/bundled.txt is not for %s; check it against that version", m.name)
		}
		files := m.licenceFiles(packages[m])
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file", m.name)
		}
		for _, file := range files {
			licence, err := os.ReadFile(filepath.Join(m.folder, file))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s ====\n\n%s\n", m.name, file, strings.ToValidUTF8(string(licence), "\ufffd"))
		}
	}
	return text, nil
}

// linkedPackages returns the import paths of each module's packages.
func linkedPackages(ctx context.Context) (map[module][]string, error) {
	listing, err := goTool(ctx, "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}\t{{.ImportPath}}", program)
	root, rootErr := goTool(ctx, "env", "GOROOT")
	packages := map[module][]string{{"Go", strings.TrimSpace(root)}: nil}
	for line := range strings.Lines(listing) {
		if cells := strings.Split(strings.TrimSpace(line), "\t"); len(cells) == 3 {
			m := module{cells[0], cells[1]}
			packages[m] = append(packages[m], cells[2])
		}
	}
	return packages, errors.Join(err, rootErr)
}

// licenceFiles looks in the packages' folders and those above, since copied code keeps its licence beside it.
func (m module) licenceFiles(packages []string) []string {
	modulePath, _, _ := strings.Cut(m.name, " ")
	folders := map[string]bool{".": true}
	var files []string
	for _, importPath := range packages {
		if file, ok := unusualLicences[importPath]; ok {
			files = append(files, file)
		}
		for folder := path.Clean("./" + strings.TrimPrefix(importPath, modulePath)); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(m.folder, folder)) // the caller minds if none is found
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				files = append(files, path.Join(folder, entry.Name()))
			}
		}
	}
	slices.Sort(files)
	return files
}
