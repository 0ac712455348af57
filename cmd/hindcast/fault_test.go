//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/synth"
)

// asProgram makes the test binary act as hindcast. Its value is the largest file
// that the process may write, which stands in for a full disk; 0 is no limit.
const asProgram = "HINDCAST_TEST_FILE_LIMIT"

func TestMain(m *testing.M) {
	limit, err := strconv.ParseUint(os.Getenv(asProgram), 10, 64)
	if err != nil {
		os.Exit(m.Run())
	}
	if signal.Ignore(syscall.SIGXFSZ); limit > 0 {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
			panic(err)
		}
	}
	main()
}

func program(t *testing.T, fileLimit int, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asProgram+"="+strconv.Itoa(fileLimit), "TMPDIR="+t.TempDir())
	return command
}

const manyRequests = 150_000 // more than DuckDB holds back before it writes to the file

func manyCalls(t *testing.T) []byte {
	t.Helper()
	story := synth.Week()
	story.Requests = manyRequests
	var log bytes.Buffer
	if err := synth.WriteTable(&log, story.Calls()); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func requestsIn(t *testing.T, args ...string) any {
	t.Helper()
	return tablesOf(t, succeed(t, append([]string{"sql", "SELECT count(*) AS n FROM requests", "--json"}, args...)...))["result"][0]["n"]
}

func TestAnImportThatIsCutShortChangesNothing(t *testing.T) {
	folder, content := t.TempDir(), manyCalls(t)
	database, log := filepath.Join(folder, "d.duckdb"), writeFile(t, folder, "many.csv", string(content))
	succeed(t, "ingest", "-", "--db", database)

	for _, sig := range []os.Signal{os.Kill, os.Interrupt} {
		importing := program(t, 0, "ingest", "-", "--db", database)
		pipe, err := importing.StdinPipe()
		if err != nil || importing.Start() != nil {
			t.Fatal(err)
		}
		// The pipe stays open, so the import is still running once it has taken all this.
		if _, err := io.Copy(pipe, bytes.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		if got := invoke(t.Context(), "", "analyze", "--db", database); !strings.Contains(got.stderr, "in use by another process") {
			t.Errorf("reading meanwhile: %+v", got)
		}
		if got := invoke(t.Context(), calls, "ingest", "-", "--db", database); !strings.Contains(got.stderr, "in use by another process") {
			t.Errorf("importing meanwhile: %+v", got)
		}
		if err := importing.Process.Signal(sig); err != nil || importing.Wait() == nil {
			t.Fatalf("%v did not stop the import: %v", sig, err)
		}
		if n := requestsIn(t, "--db", database); n != 3.0 {
			t.Errorf("%v requests after %v", n, sig)
		}
	}

	output, err := program(t, len(readFile(t, database))+1<<20, "ingest", log, "--db", database).CombinedOutput()
	if n := requestsIn(t, "--db", database); err == nil || n != 3.0 {
		t.Errorf("%v requests after a full disk: %v, %s", n, err, output)
	}

	succeed(t, "ingest", log, "--db", database)
	if n, want := requestsIn(t, "--db", database), requestsIn(t, log, "-"); n != want {
		t.Errorf("%v requests after importing again; want %v", n, want)
	}
}

func TestAReportThatCannotBeWrittenLeavesTheOldOne(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, folder, "report.html", "the old report")
	if output, err := program(t, 20_000, "report", samples+"table", "-o", folder).CombinedOutput(); err == nil {
		t.Fatalf("no failure: %s", output)
	}
	left, _ := filepath.Glob(filepath.Join(folder, "*.*"))
	plots, _ := filepath.Glob(filepath.Join(folder, "plots", "*"))
	if len(left)+len(plots) != 1 || readFile(t, left[0]) != "the old report" {
		t.Errorf("left %q and %q", left, plots)
	}
}

func TestAReportThatIsStoppedLeavesNoFileHalfWritten(t *testing.T) {
	const old = "the old report"
	for _, sig := range []os.Signal{os.Kill, os.Interrupt} {
		folder := t.TempDir()
		page := writeFile(t, folder, "report.html", old)
		drafts := func() []string {
			found, _ := filepath.Glob(filepath.Join(folder, ".*.tmp"))
			return found
		}
		reporting := program(t, 0, "report", samples+"table", "-o", folder)
		if err := reporting.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- reporting.Wait() }()
		for len(drafts()) == 0 && len(ended) == 0 {
			time.Sleep(time.Millisecond)
		}
		_ = reporting.Process.Signal(sig) // which may come too late, and then the new page must be whole
		<-ended
		if text := readFile(t, page); text != old && !strings.HasSuffix(strings.TrimSpace(text), "</html>") {
			t.Errorf("after %v the page has %d bytes", sig, len(text))
		}
		if sig == os.Interrupt && len(drafts()) > 0 {
			t.Errorf("%v left %q", sig, drafts())
		}
		// What a kill leaves is hidden, and so is never taken for a log.
		writeFile(t, folder, "calls.csv", calls)
		if n := requestsIn(t, folder); n != 3.0 {
			t.Errorf("%v requests in the folder after %v", n, sig)
		}
	}
}

func TestAClosedPipeIsSilentAndKeepsTheExitCode(t *testing.T) {
	rejects := writeFile(t, t.TempDir(), "bad.csv", calls+"2026-09-02T11:00:00Z,d,gpt-5,web,200,-5,,1,,50\n")
	for log, want := range map[string]int{samples + "table": exitDone, rejects: exitRejected} {
		reader, writer, err := os.Pipe()
		if err != nil || reader.Close() != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		analysing := program(t, 0, "analyze", log)
		analysing.Stdout, analysing.Stderr = writer, &stderr
		err = errors.Join(analysing.Run(), writer.Close())
		if analysing.ProcessState.ExitCode() != want || strings.Contains(stderr.String(), "pipe") {
			t.Errorf("%s: %v, %s; want exit %d", log, err, &stderr, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestPrintingToAFullDiskFails(t *testing.T) {
	var stderr strings.Builder
	code := run(t.Context(), []string{"analyze", "-", "--json"}, strings.NewReader(calls), fullDisk{}, &stderr)
	if code != exitFailed || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit %d: %s", code, &stderr)
	}
}

// everyCommand runs each command that reads traffic. It works in a new folder.
func everyCommand(t *testing.T, content string, flags []string, check func(command string, got outcome)) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(t, ".", "log", content)
	for _, line := range []string{
		"report log -o out", "analyze log --by day", "investigate log", "compare log log", "whatif log --tps 30:50 --quota 7M/day --tpm 600k",
		"capacity log", "cost log --budget 1000", "export log -o out.parquet", "prices log", `sql FROM"requests" log`,
	} {
		args := strings.Fields(line)
		check(args[0], invoke(t.Context(), "", slices.Concat(args, flags)...))
	}
}

func TestEveryCommandRefusesAnEmptyFile(t *testing.T) {
	header, _, _ := strings.Cut(calls, "\n")
	for _, content := range []string{"", header} {
		everyCommand(t, content, nil, func(command string, got outcome) {
			if left, _ := filepath.Glob("out*"); got.code != exitFailed || !strings.Contains(got.stderr, "found no LLM requests") || len(left) > 0 {
				t.Errorf("%s of %q: %+v, leaving %q", command, content, got, left)
			}
		})
	}
}

func TestAnEmptySelectionGivesNoFigures(t *testing.T) {
	everyCommand(t, readFile(t, samples+"table/requests.csv"), []string{"--since", "2030-01-01"}, func(command string, got outcome) {
		if isList := command == "sql" || command == "prices"; isList && got.code == exitDone && !strings.Contains(got.stdout, "gpt-5") {
			return
		}
		if got.code != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "no request matches from 2030-01-01") {
			t.Errorf("%s: %+v", command, got)
		}
	})
}

func TestAbsurdRecordsAreRejectedAndChangeNoFigure(t *testing.T) {
	sound := readFile(t, samples+"table/requests.csv")
	const absurd = `0001-01-01T00:00:00Z,x1,gpt-5,,,,,200,1,,1,,50,
9999-12-31T00:00:00Z,x2,gpt-5,,,,,200,1,,1,,50,
2026-09-15T10:00:00Z,x3,gpt-5,,,,,200,1,,-5,,50,
2026-09-15T10:00:00Z,x4,gpt-5,,,,,200,1e30,,1,,50,
2026-09-15T10:00:00Z,x5,gpt-5,,,,,200,1,,1,,1e300,
2026-09-15T10:00:00Z,x6,gpt-5,,,,,200,1,,1,60,50,
2026-09-15T10:00:00Z,x7,gpt-5,,,,,200,1,,1,,50,-5
`
	everyCommand(t, sound+absurd, nil, func(command string, got outcome) {
		if got.code != exitRejected || strings.Count(got.stderr, "log:4") < 7 {
			t.Errorf("%s: exit %d: %s", command, got.code, got.stderr)
		}
	})
	backwards := writeFile(t, ".", "backwards.csv", "start_time,end_time,model,output_tokens\n2026-09-15T10:00:09Z,2026-09-15T10:00:00Z,gpt-5,1\n")
	got := invoke(t.Context(), "", "analyze", "log", backwards, "--json")
	if !strings.Contains(got.stderr, "it ends before it starts") {
		t.Errorf("it warned: %s", got.stderr)
	}
	expect(t, tablesOf(t, got.stdout)["summary"][0], tablesOf(t, succeed(t, "analyze", writeFile(t, ".", "sound", sound), "--json"))["summary"][0])
}

func TestDatesDecadesApartMakeNoLongTable(t *testing.T) {
	everyCommand(t, readFile(t, samples+"table/requests.csv")+strayRows("2015-01-02", "2099-12-30"), []string{"--json", "--since", "2015-01-01", "--until", "2100-01-01"}, func(command string, got outcome) {
		if command == "export" || command == "investigate" {
			return // the one prints no tables, and the other takes those flags for a window
		}
		for name, rows := range tablesOf(t, got.stdout) {
			if len(rows) > 2000 { // the 85 years have 31,000 days
				t.Errorf("%s of %s has %d rows", name, command, len(rows))
			}
		}
	})
}
