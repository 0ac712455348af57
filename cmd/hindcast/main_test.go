package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const samples = "../../sample-traces/"

// calls is three requests. The second took two attempts, and the third failed.
const calls = `time,request_id,model,team,status,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms
2026-09-01T10:00:00Z,a,gpt-5,web,200,1000,500,101,500,2500
2026-09-01T20:00:00Z,b,gpt-5,客服,429,,,,,100
2026-09-01T20:00:01Z,b,gpt-5,客服,200,3000,0,301,1000,7000
2026-09-02T10:00:00Z,c,gpt-5,web,500,,,,,50
`

// An outcome is what one run of the program left.
type outcome struct {
	code           int
	stdout, stderr string
}

func invoke(ctx context.Context, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(ctx, args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// succeed runs the program with calls on standard input, and returns what it printed.
func succeed(tb testing.TB, args ...string) string {
	tb.Helper()
	got := invoke(tb.Context(), calls, args...)
	if got.code != exitDone || got.stderr != "" {
		tb.Fatalf("%q: exit %d: %s", args, got.code, got.stderr)
	}
	return got.stdout
}

type rows []map[string]any

func tablesOf(tb testing.TB, output string) map[string]rows {
	tb.Helper()
	var result struct {
		Schema int
		Tables map[string]rows
	}
	if err := json.Unmarshal([]byte(output), &result); err != nil || result.Schema != 1 {
		tb.Fatalf("schema %d, %v in %s", result.Schema, err, output)
	}
	return result.Tables
}

// expect compares a row with want, in which nil is unknown.
func expect(t *testing.T, row, want map[string]any) {
	t.Helper()
	for column, value := range want {
		got, present := row[column]
		if n, ok := value.(int); ok {
			value = float64(n)
		}
		x, isNumber := got.(float64)
		y, wantNumber := value.(float64)
		if !present || got != value && (!isNumber || !wantNumber || math.Abs(x-y) > 1e-9*math.Abs(y)) {
			t.Errorf("%s = %v; want %v", column, got, value)
		}
	}
}

func writeFile(tb testing.TB, folder, name, content string) string {
	tb.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

func TestExitCodes(t *testing.T) {
	folder := t.TempDir()
	good := writeFile(t, folder, "good.csv", calls)
	bad := writeFile(t, folder, "bad.csv", calls+"2026-09-02T11:00:00Z,d,gpt-5,web,200,-5,,1,,50\n")
	other := writeFile(t, folder, "other.csv", "name,age\nx,1\n")
	for _, c := range []struct {
		args    string
		code    int
		message string
	}{
		{"", exitDone, ""},
		{"--version", exitDone, ""},
		{"analyze " + good + " --help", exitDone, ""},
		{"analyze " + bad, exitRejected, "bad.csv:6: input_tokens: negative"},
		{"analyze " + good + " " + other, exitRejected, "found a table with the columns name, age"},
		{"analyze " + other, exitFailed, "hindcast formats"},
		{"analyze missing.csv", exitFailed, "missing.csv: no such file"},
		{"analyze --db " + good, exitFailed, "not a hindcast database"},
		{"analyze " + good + " --where team=wbe", exitFailed, "nearest are: web"},
		{"analyze " + good + " --since 2026-10-01", exitFailed, "no request matches from 2026-10-01"},
		{"sql DROP " + good, exitFailed, "run the query"},
		{"analyse", exitUsage, `no command "analyse"; did you mean analyze?`},
		{"help analyse", exitUsage, `no command "analyse"`},
		{"version", exitDone, ""},
		{"--json", exitUsage, "give a command before --json"},
		{"analyze", exitUsage, "give the LOGS"},
		{"analyze " + good + " --nope", exitUsage, "analyze has no option --nope\n"},
		{"analyze " + good + " --wher=team=web", exitUsage, "did you mean --where?"},
		{"analyze " + good + " --tz UTC --tz=Asia/Tokyo", exitUsage, "--tz is given twice"},
		{"report " + good + " -o a --output b", exitUsage, "--output is given twice"},
		{"whatif --tps 30:50 --tps 30:60", exitUsage, "compare several values"},
		{"analyze " + good + " --by", exitUsage, "--by needs a value"},
		{"analyze " + good + " --by colour", exitUsage, "there are model,"},
		{"analyze " + good + " --tz CST+8", exitUsage, "no time zone"},
		{"analyze " + good + " --since 01/02/2026", exitUsage, "either way"},
		{"analyze " + good + " --db x.duckdb", exitUsage, "either LOGS or --db"},
		{"analyze " + good + " -o x.pdf", exitUsage, ".xlsx"},
		{"analyze " + good + " -o " + good, exitUsage, "one of the inputs"},
		{"analyze " + good + " --table nope", exitUsage, "there are summary, phases"},
		{"report " + good, exitUsage, "-o out"},
		{"report " + good + " -o out --months 3", exitUsage, "--growth"},
		{"whatif --tps 30:50 --tpm 1M --model x", exitUsage, "give the LOGS to replay, for --model and --tpm"},
		{"whatif " + good + " --require e2e<=1", exitUsage, "e2e_p99_ms"},
		{"whatif " + good + " --for team=nobody --volume 2", exitFailed, "no request has team=nobody"},
		{"whatif " + good + " --cache-capacity unlimited", exitFailed, "--cache-hit"},
		{"ingest " + good, exitUsage, "--db"},
		{"whatif --tps 50", exitUsage, "FROM:TO"},
		{"whatif --tps 0:50", exitUsage, "above 0"},
		{"whatif --tps 30:50 --ttft 2", exitUsage, "like 2s"},
	} {
		got := invoke(t.Context(), "", strings.Fields(c.args)...)
		if got.code != c.code || !strings.Contains(got.stderr, c.message) || (c.message == "") != (got.stderr == "") {
			t.Errorf("%s: exit %d, %q; want %d, %q", c.args, got.code, got.stderr, c.code, c.message)
		}
	}
	if readFile(t, good) != calls {
		t.Error("an input was changed")
	}
}

func TestEveryOutputIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	if printed := succeed(t, "analyze", "-", "-o", "a.json", "--output=a.csv", "-o=a.md", "-o", "./a.json"); printed != "" {
		t.Errorf("printed %q", printed)
	}
	expect(t, tablesOf(t, readFile(t, "a.json"))["summary"][0], map[string]any{"requests": 3})
	for name, start := range map[string]string{"a.csv": "requests,failed,", "a.md": "# LLM traffic analysis"} {
		if content := readFile(t, name); !strings.Contains(content, start) {
			t.Errorf("%s holds %.40q; want %q", name, content, start)
		}
	}
}

func TestUnrelatedFilesInAFolderAreSkipped(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, folder, "calls.csv", calls)
	writeFile(t, folder, "notes.txt", "Exported on Monday.\n")
	tables := tablesOf(t, succeed(t, "analyze", folder, "--json"))
	expect(t, tables["summary"][0], map[string]any{"requests": 3})
	expect(t, tables["sources"][1], map[string]any{"format": nil, "read": 1, "skipped": 1})
}

func TestNothingIsLeftBehind(t *testing.T) {
	scratch, folder := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	succeed(t, "analyze", "-")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, args := range [][]string{
		{"report", "-", "-o", filepath.Join(folder, "out")}, {"ingest", "-", "--db", filepath.Join(folder, "new.duckdb")},
	} {
		if got := invoke(interrupted, calls, args...); got.code != exitFailed || !strings.Contains(got.stderr, "interrupted") {
			t.Errorf("%s: %+v", args[0], got)
		}
	}
	for _, path := range []string{scratch, folder} {
		if entries, err := os.ReadDir(path); err != nil || len(entries) > 0 {
			t.Errorf("left %v, %v", entries, err)
		}
	}
}
