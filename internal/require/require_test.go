package require

import (
	"math"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

var figures = []table.Field{
	{Name: "p99_ms", Unit: unit.Milliseconds}, {Name: "days", Unit: unit.Days}, {Name: "rate", Unit: unit.Share},
	{Name: "usd", Unit: unit.USD}, {Name: "bytes", Unit: unit.Bytes}, {Name: "tokens", Unit: unit.Count},
}

var conditions = []struct {
	text, words  string
	meets, fails float64
}{
	{"p99_ms<=8000", "p99_ms at most 8.00 s", 8000, 8000.001},
	{" P99_MS ≤ 8s ", "p99_ms at most 8.00 s", 8000, 8001},
	{"p99_ms<=1.001s", "p99_ms at most 1.00 s", 1001, 1002},
	{"p99_ms<500ms", "p99_ms below 500 ms", 499, 500},
	{"days>=1w", "days at least 7.00 days", 7, 6.9},
	{"days>7", "days above 7.00 days", 7.1, 7},
	{"rate<=0.7%", "rate at most 0.70%", 0.007, 0.008},
	{"rate<=10%", "rate at most 10.0%", 0.1 + 1e-16, 0.1001},
	{"rate<=0", "rate at most 0%", 0, 1e-12},
	{"usd<=$1,500", "usd at most $1,500.00", 1500, 1500.01},
	{"bytes<2GB", "bytes below 2.00 GB", 1.9e9, 2e9},
	{"tokens≥5m", "tokens at least 5,000,000", 5e6, 300},
}

func TestConditions(t *testing.T) {
	for _, c := range conditions {
		got, err := Parse(c.text, figures)
		if err != nil || got.String() != c.words || !got.MetBy(c.meets) || got.MetBy(c.fails) || got.MetBy(unit.Unknown()) {
			t.Errorf("%s: got %v, %v; met by %v: %v, by %v: %v", c.text, got, err, c.meets, got.MetBy(c.meets), c.fails, got.MetBy(c.fails))
		}
	}
}

func TestUnreadableConditions(t *testing.T) {
	for text, reason := range map[string]string{
		"p99_ms": "in quotes", "p99_ms=5": "in quotes", "p99_ms<=": "cannot read", "p99<=5": "there are p99_ms, days",
		"rate<=5": "like 5%", "usd<=5s": "cannot read", "p99_ms<=5%": "cannot read", "p99_ms<=nan": "cannot read", "p99_ms<=1e30": "cannot read",
	} {
		if _, err := Parse(text, figures); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", text, err, reason)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range conditions {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text, figures)
		if err != nil {
			return
		}
		if math.IsInf(c.Bound, 0) || c.MetBy(c.Bound) == c.Strict || c.MetBy(2*c.Bound+1) != c.AtLeast || c.MetBy(-1) == c.AtLeast {
			t.Errorf("%q gives %+v", text, c)
		}
	})
}
