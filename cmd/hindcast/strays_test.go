package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const strayNote = "dated far from the rest"

// strayRows are rows for the sample table, each of one output token and $7, at noon on some days.
func strayRows(days ...string) (text string) {
	for i, day := range days {
		text += fmt.Sprintf("%sT12:00:00Z,x%d,gpt-5,,odd,,,200,1,,1,,50,7\n", day, i)
	}
	return text
}

// regularLog is n requests of 100 output tokens and $1, so far apart, from noon on Monday 2026-09-07.
func regularLog(n int, apart time.Duration) string {
	var log strings.Builder
	log.WriteString("time,request_id,model,provider,team,user,session,status,input_tokens,cache_read_tokens,output_tokens,ttft_ms,e2e_ms,cost_usd\n")
	for i := range n {
		at := time.Date(2026, 9, 7, 12, 0, 0, 0, time.UTC).Add(time.Duration(i) * apart)
		fmt.Fprintf(&log, "%s,r%d,gpt-5,,web,,,200,10,,100,500,4000,1\n", at.Format(time.RFC3339), i)
	}
	return log.String()
}

// runOn runs a command line on a log, and returns its JSON.
func runOn(t *testing.T, log, line string) string {
	t.Helper()
	return succeed(t, append(strings.Fields(line), writeFile(t, t.TempDir(), "log", log), "--json")...)
}

func TestStraysGiveTheFiguresOfTheSameRowsRightlyDated(t *testing.T) {
	sound := readFile(t, samples+"table/requests.csv")
	right, wrong := sound+strayRows("2026-09-15", "2026-09-15"), sound+strayRows("2015-01-02", "2099-12-30")
	for line, columns := range map[string][]string{
		"analyze":                              {"summary.requests", "summary.cost_usd", "timeline.time"},
		"analyze --where team!=coding":         {"timeline.time"},
		"whatif --tps 30:50 --quota 1M/week":   {"scenarios.output_tokens_per_day", "scenarios.cost_usd_per_day", "scenarios.quota_days"},
		"whatif --tpm 1M --where team!=coding": {"scenarios.requests_per_day", "limits.used"},
		"cost --budget 100":                    {"chargeback.cost_usd", "month.day"},
		"capacity --replicas 1":                {"sizing.peak_rate_rps", "sizing.api_usd_per_day"},
		"compare --at 2026-09-15T06:00":        nil,
		"investigate":                          nil,
	} {
		t.Run(line, func(t *testing.T) {
			output := runOn(t, wrong, line)
			if !strings.Contains(output, "2 records "+strayNote) || !strings.Contains(output, "log:400, dated 2015-01-02") {
				t.Error("no note says where they are")
			}
			got, want := tablesOf(t, output), tablesOf(t, runOn(t, right, line))
			for _, column := range columns {
				name, column, _ := strings.Cut(column, ".")
				if len(want[name]) == 0 || want[name][0][column] == nil || len(got[name]) != len(want[name]) {
					t.Fatalf("%s.%s has %d rows; want those of %v", name, column, len(got[name]), want[name])
				}
				for i, row := range want[name] {
					expect(t, got[name][i], map[string]any{column: row[column]})
				}
			}
		})
	}
}

func TestStraysAddNothingToThroughputAndAreNamedInTheCost(t *testing.T) {
	sound := regularLog(240, time.Hour)
	log := sound + strings.ReplaceAll(strayRows("2015-01-02"), ",1,,50,", ",900000,,9000000,")
	want := tablesOf(t, runOn(t, sound, "analyze"))["load"][0]
	expect(t, tablesOf(t, runOn(t, log, "analyze"))["load"][0], want)
	if output := runOn(t, log, "cost"); !strings.Contains(output, ", with 1 record dated far outside it, cost $247.00") {
		t.Errorf("the total does not own up to the stray: %s", output)
	}
}

func TestWhichRecordsAreStrays(t *testing.T) {
	const day = 24 * time.Hour
	oneDay, tenDays := regularLog(240, 6*time.Minute), regularLog(240, time.Hour)
	for name, test := range map[string]struct {
		log, flags string
		strays     int
	}{
		"years from 30 rows":                 {regularLog(30, time.Minute) + strayRows("2019-03-01"), "", 1},
		"years from 30 sparse rows":          {regularLog(30, 12*day) + strayRows("2024-03-01"), "", 1},
		"scattered over decades":             {regularLog(600, time.Minute) + strayRows("2015-01-02", "2020-01-01", "2026-08-01", "2099-12-30"), "", 4},
		"three days from one day":            {oneDay + strayRows("2026-09-04"), "", 1},
		"a long weekend before ten days":     {tenDays + strayRows("2026-09-03"), "", 0},
		"a week before ten days":             {tenDays + strayRows("2026-08-30"), "", 1},
		"a month from 30 rows":               {regularLog(30, time.Minute) + strayRows("2026-10-07"), "", 0},
		"two usual pauses from a sparse log": {regularLog(120, 40*day) + strayRows("2026-06-19"), "", 0},
		"an earlier export":                  {tenDays + strayRows(strings.Fields(strings.Repeat("2026-06-01 ", 20))...), "", 0},
		"most of what is selected":           {tenDays + strayRows("2015-01-02", "2015-01-03", "2026-09-08"), "--where team=odd", 0},
		"more than a few":                    {regularLog(8, time.Minute) + strayRows("2019-03-01"), "", 0},
		"a rare caller among others":         {tenDays + strayRows(append(strings.Fields(strings.Repeat("2026-09-08 ", 120)), "2026-09-16")...), "--where team=odd", 0},
		"not selected":                       {oneDay + strayRows("2015-01-02"), "--where team=web", 0},
		"all that is selected":               {oneDay + strayRows("2015-01-02"), "--where team=odd", 0},
		"one end named":                      {oneDay + strayRows("2015-01-02", "2099-12-30"), "--since 2026-09-01", 1},
		"both ends named":                    {oneDay + strayRows("2015-01-02", "2099-12-30"), "--since 2015-01-01 --until 2100-01-01", 0},
		"its month named":                    {oneDay + strayRows("2015-01-02"), "--where month=2015-01 --where month=2026-09", 0},
	} {
		output := runOn(t, test.log, "analyze "+test.flags)
		if strings.Contains(output, strayNote) != (test.strays > 0) || test.strays > 0 && !strings.Contains(output, fmt.Sprintf("leaves out %d record", test.strays)) {
			t.Errorf("%s: want %d strays; the notes are %s", name, test.strays, output[strings.LastIndex(output, `"notes"`):])
		}
	}
}

func TestStraysOfOthersDoNotStretchATeamsDays(t *testing.T) {
	log := regularLog(30, 48*time.Minute) + strayRows("2019-03-01") // one day
	expect(t, tablesOf(t, runOn(t, log, "whatif --tps 30:50"))["scenarios"][0], map[string]any{"output_tokens_per_day": 3001})
	expect(t, tablesOf(t, runOn(t, log, "whatif --tps 30:50 --where team=web"))["scenarios"][0], map[string]any{"output_tokens_per_day": 3000})
}

func TestStraysAreChargedAndShownWhenAskedFor(t *testing.T) {
	log := regularLog(240, time.Hour) + strayRows("2015-01-02", "2099-12-30")
	for _, period := range []string{"2015-01", "2099-12"} {
		expect(t, tablesOf(t, runOn(t, log, "cost --period "+period))["chargeback"][0], map[string]any{"team": "odd", "cost_usd": 7})
	}
	for flags, want := range map[string]string{"--until 2026-09-07": "2015-01-02T12:00:00Z", "--since 2026-09-19": "2099-12-30T12:00:00Z"} {
		expect(t, tablesOf(t, runOn(t, log, "analyze "+flags))["timeline"][0], map[string]any{"time": want, "requests": 1})
	}
	t.Chdir(t.TempDir())
	writeFile(t, ".", "invoice.csv", "model,amount\ngpt-5,300\n")
	if output := runOn(t, log, "cost --focus focus.csv --invoice invoice.csv"); !strings.Contains(output, "the logs account for $254.00") {
		t.Errorf("the invoice is not compared with all that was charged: %s", output)
	}
	if focus := readFile(t, "focus.csv"); !strings.Contains(focus, "2015-01-02") || !strings.Contains(focus, "2099-12-30") {
		t.Errorf("the FOCUS file lost a charge: %s", focus)
	}
}
