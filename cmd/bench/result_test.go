package main

import (
	"io/fs"
	"strings"
	"testing"
	"time"
)

func TestResultRow(t *testing.T) {
	run := func(seconds, megabytes int64) sample {
		wall := time.Duration(seconds) * time.Second
		return sample{wall: wall, cpu: 2 * wall, peak: megabytes * 1e6}
	}
	work := task{name: "work", target: target{ratio: 2, time: time.Second, memory: gigabyte}}
	ours := []sample{run(9, 100), run(1, 300), run(2, 200)}
	for want, rival := range map[string][]sample{
		"work 7 2.00 5.00 2.50x 4.00 10.00 300 60 2x met, 1 s MISSED, 1 GB met":  {run(4, 50), run(6, 60)},
		"work 7 2.00 3.00 1.50x 4.00 6.00 300 - 2x MISSED, 1 s MISSED, 1 GB met": {run(3, 0)},
		"work 7 2.00 - - 4.00 - 300 - 2x not measured, 1 s MISSED, 1 GB met":     nil,
	} {
		var row strings.Builder
		result{work, 7e6, [2][]sample{ours, rival}}.print(&row)
		if got := strings.Join(strings.Fields(row.String()), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEveryScriptIsThere(t *testing.T) {
	for _, task := range tasks() {
		for _, s := range []side{task.ours, task.rival} {
			for _, c := range []command{s.setUp, s.timed, s.tally} {
				if _, err := fs.Stat(scripts, "sql/"+c.script); c.script != "" && err != nil {
					t.Errorf("%s: %v", task.name, err)
				}
			}
		}
	}
}
