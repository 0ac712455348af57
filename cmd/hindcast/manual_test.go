package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const manual = "../../docs/"

// manualPages returns the text of each page by its path.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(manual + "*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", samples+"README.md") {
		pages[filepath.Clean(path)] = readFile(t, path)
	}
	return pages
}

var (
	exampleLine = regexp.MustCompile("(?m)^(?:  +|\\|[^|]+\\| `)?(?:go run \\./cmd/)?hindcast ([a-z]+ .*?)(?:` \\|)?$")
	exampleWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	// exampleFile is a block with a file's name after its language.
	exampleFile = regexp.MustCompile("(?s)```\\w+ (\\S+)\n(.*?)```")
)

func exampleArguments(example string) []string {
	args := exampleWord.FindAllString(example, -1)
	for i, arg := range args {
		if arg[0] == '"' || arg[0] == '\'' {
			args[i] = arg[1 : len(arg)-1]
		}
	}
	return args
}

// enterExampleFolder moves to a new folder that has the samples, and the files that text shows.
func enterExampleFolder(t *testing.T, text string) {
	t.Helper()
	traces := absolute(samples)
	t.Chdir(t.TempDir())
	if err := os.Symlink(traces, "sample-traces"); err != nil {
		t.Fatal(err)
	}
	for _, file := range exampleFile.FindAllStringSubmatch(text, -1) {
		writeFile(t, ".", file[1], file[2])
	}
}

// TestExamplesRun runs every example of the help and the manual, on the samples.
func TestExamplesRun(t *testing.T) {
	app, pages := new(session).newApp(), manualPages(t)
	texts := []string{succeed(t, "help")}
	for _, command := range app.Commands {
		texts = append(texts, succeed(t, "help", command.Name))
	}
	var walkThroughs int
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		if texts = append(texts, pages[path]); strings.Contains(pages[path], transcriptStart) {
			t.Run(filepath.Base(path), func(t *testing.T) { followWalkThrough(t, pages[path]) })
			walkThroughs++
		}
	}
	text := strings.Join(texts, "\n")
	enterExampleFolder(t, text)
	succeed(t, "ingest", "sample-traces/table", "--db", "traffic.duckdb")
	logs := strings.NewReplacer("before/", "sample-traces/gateway/litellm-2026-09-09.jsonl.gz", "after/", "sample-traces/table",
		"benchmarks/", "sample-traces/sweep", "logs/", "sample-traces/gateway/litellm-2026-09-10.jsonl.gz")
	done := map[string]bool{}
	for _, match := range exampleLine.FindAllStringSubmatch(text, -1) {
		example := match[1]
		isPattern := slices.ContainsFunc([]string{"[", " - ", "LOGS", "FILE", "BEFORE"}, func(mark string) bool { return strings.Contains(example, mark) })
		if args := exampleArguments(logs.Replace(example)); !done[example] && !isPattern && app.Command(args[0]) != nil {
			done[example] = true
			succeed(t, args...)
		}
	}
	if len(done) < 40 || walkThroughs < 3 {
		t.Errorf("found only %d examples and %d walk-throughs", len(done), walkThroughs)
	}
}

const transcriptStart = "```console\n$ hindcast "

var figure = regexp.MustCompile(`\d+(?:[.,]\d+)*`)

// followWalkThrough runs each step's command. What the step quotes must be in the output, in
// order, with … for what is left out. Any figure in its prose must be in the command or the quote.
func followWalkThrough(t *testing.T, page string) {
	t.Helper()
	enterExampleFolder(t, page)
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for step := range strings.SplitSeq(page, "\n## ") {
		before, rest, _ := strings.Cut(exampleFile.ReplaceAllString(step, ""), transcriptStart)
		transcript, after, _ := strings.Cut(rest, "```")
		for _, number := range figure.FindAllString(before+after, -1) {
			if !slices.Contains(figure.FindAllString(transcript, -1), number) {
				t.Errorf("nothing checks the %s in %.40q", number, step)
			}
		}
		command, quoted, isStep := strings.Cut(transcript, "\n")
		if !isStep {
			continue
		}
		got := invoke(t.Context(), "", exampleArguments(command)...)
		output := words(got.stdout)
		if got.code != exitDone {
			output += fmt.Sprintf(" (exit code %d)", got.code)
		}
		if got.stderr != "" || (got.code != exitDone) != strings.Contains(quoted, "(exit code") {
			t.Errorf("%s: exit %d: %s", command, got.code, got.stderr)
		}
		for excerpt := range strings.SplitSeq(quoted, "…") {
			var found bool
			if _, output, found = strings.Cut(output, words(excerpt)); !found {
				t.Errorf("%s: no %q in:\n%s", command, words(excerpt), got.stdout)
				break
			}
		}
	}
}

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAName = regexp.MustCompile(`\]\(.*\)|[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, text := range pages {
		if name, inManual := strings.CutPrefix(path, manual); inManual && !strings.Contains(pages["../../README.md"], "(docs/"+name) {
			t.Errorf("the README does not list docs/%s", name)
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notInAName.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", path, match[0][1:])
			}
		}
	}
}
