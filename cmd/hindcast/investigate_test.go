package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// slowNoon writes three days with a call every 30 s, on two models in turn. Each takes 500 ms and then 100 tokens of 20 ms,
// but those of model b take 60 ms from 12:00 to 14:00 UTC on 2 September: 120 calls that each lose 4 s.
func slowNoon(t *testing.T) string {
	t.Helper()
	var log strings.Builder
	log.WriteString("time,model,user,status,input_tokens,output_tokens,ttft_ms,e2e_ms\n")
	for i := range 3 * 24 * 120 {
		took := 2500
		if hour := i / 120; i%2 == 1 && hour >= 36 && hour < 38 {
			took = 6500
		}
		start := time.Date(2026, 9, 1, 0, 0, 30*i, 0, time.UTC)
		fmt.Fprintf(&log, "%s,%c,u%d,200,1000,101,500,%d\n", start.Format(time.RFC3339), 'a'+i%2, i%5, took)
	}
	return writeFile(t, t.TempDir(), "log.csv", log.String())
}

func expectPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%.3000s", phrase, text)
		}
	}
}

func TestLogsWithoutDurationsClearNoSlowdown(t *testing.T) {
	untimed := strings.Replace(readFile(t, slowNoon(t)), "ttft_ms,e2e_ms", "x,y", 1)
	expectPhrases(t, succeed(t, "investigate", writeFile(t, t.TempDir(), "log.csv", untimed), "--json"), "they cannot show a slowdown")
}

func TestInvestigateJSON(t *testing.T) {
	log := slowNoon(t)
	for _, window := range [][]string{nil, {"--since", "2026-09-02 12:00", "--until", "2026-09-02 14:00"}} {
		tables := tablesOf(t, succeed(t, append([]string{"investigate", log, "--json"}, window...)...))
		if len(tables["incidents"]) != 1 {
			t.Fatalf("%q: found %v", window, tables["incidents"])
		}
		expect(t, tables["incidents"][0], map[string]any{
			"start": "2026-09-02T12:00:00Z", "end": "2026-09-02T14:00:00Z", "cause": "decode", "scope": "model=b",
			"requests": 120, "users": 5, "wait_mean_ms": 6500, "usual_wait_mean_ms": 2500, "lost_s": 480,
		})
		lines := strings.Split(readFile(t, log), "\n")
		for _, example := range tables["examples"] {
			if line := lines[int(numberIn(example, "line"))-1]; !strings.HasSuffix(line, ",6500") {
				t.Errorf("the example %q is not a slow call", line)
			}
		}
	}
	if quiet := tablesOf(t, succeed(t, "investigate", log, "--json", "--where", "model=a"))["incidents"]; quiet == nil || len(quiet) > 0 {
		t.Errorf("want an empty table, got %v", quiet)
	}
}

func TestInvestigateDraft(t *testing.T) {
	log := slowNoon(t)
	draft := succeed(t, "investigate", log, "--draft", "--tz", "Asia/Kolkata")
	expectPhrases(t, draft, "From 2026-09-02 17:30 to 19:30", "Asia/Kolkata", "model=b", "+4.00 s from decoding", "120 requests from 5 users")
	if lines := strings.Count(draft, "\n"); lines > 12 {
		t.Errorf("the draft has %d lines", lines)
	}
	expectPhrases(t, succeed(t, "investigate", log, "--draft", "--since", "2026-09-03 09:00"), "2026-09-03 09:00 to the end", "nothing stands out")
}

func TestInvestigateDrawsNothingFromAHandful(t *testing.T) {
	expectPhrases(t, succeed(t, "investigate", "-", "--json"), "too_few", "at least 200 requests", `"incidents": []`)
}

func TestInvestigateRefusals(t *testing.T) {
	log, folder := slowNoon(t), t.TempDir()
	for _, c := range []struct {
		args, says string
		code       int
	}{
		{writeFile(t, folder, "undated.csv", "input_tokens,output_tokens\n10,20\n"), "no dates", exitFailed},
		{log + " --since 2027-01-01", "no request matches from 2027-01-01", exitFailed},
		{log + " --until 2020-01-01", "no request matches before 2020-01-01", exitFailed},
		{log + " --since 2026-09-01", "outside that window", exitFailed},
		{log + " --draft --json", "--draft prints Markdown", exitUsage},
	} {
		if got := invoke(t.Context(), "", strings.Fields("investigate "+c.args)...); got.code != c.code || !strings.Contains(got.stderr, c.says) {
			t.Errorf("%s: exit %d, want %d: %s", c.args, got.code, c.code, got.stderr)
		}
	}
}

func TestReportInvestigates(t *testing.T) {
	folder := t.TempDir()
	expectPhrases(t, succeed(t, "report", slowNoon(t), "-o", folder), "From 2026-09-02 12:00 to 14:00")
	expectPhrases(t, readFile(t, filepath.Join(folder, "report.html")), "Incident 1: slower decoding, in model=b")
	expectPhrases(t, readFile(t, filepath.Join(folder, "plots", "incidents.svg")), "<svg")
	if sheets := openWorkbook(t, filepath.Join(folder, "report.xlsx")).GetSheetList(); !slices.Contains(sheets, "Incidents") {
		t.Errorf("sheets %q", sheets)
	}
}
