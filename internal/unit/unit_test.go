package unit

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestFormat(t *testing.T) {
	for measure, cases := range map[Unit]map[float64]string{
		Flag:         {0: "no", 1: "yes"},
		Exact:        {1234567.125: "1234567.125"},
		Number:       {0.5704: "0.57", 1.6667: "1.67", 7: "7", 12345.6: "12,346"},
		Count:        {0: "0", 3: "3", 0.25: "0.25", 9.96: "10", 1234567: "1,234,567", -1000: "-1,000"},
		Milliseconds: {0: "0 ms", 4.578: "4.58 ms", 999.4: "999 ms", 999.6: "1.00 s", 9996: "10.0 s", 180000: "3.00 min"},
		Seconds:      {0: "0 s", 0.3: "300 ms", 119: "119 s", 1667: "27.8 min", 33333: "9.26 h", -90: "-90.0 s"},
		Days:         {4.2: "4.20 days"},
		TPS:          {30: "30.0 tok/s", 1427.4: "1,427 tok/s"},
		Bytes:        {800: "800 B", 2000: "2.00 kB", 999600: "1.00 MB"},
		Share:        {0: "0%", 1: "100%", 0.00001: "<0.01%", 0.0017: "0.17%", 0.00999: "1.0%", 0.9999: ">99.9%", 0.1818: "18.2%"},
		Change:       {0: "0%", 2.0 / 3: "+66.7%", -0.4: "-40.0%", 0.9999: "+100.0%", 0.0001: "+0.0%"},
		Factor:       {2.5: "2.50×"},
		Money:        {0: "0.00", 0.004: "0.00", -0.004: "0.00", 0.125: "0.13", -1234567.5: "-1,234,567.50"},
		USD:          {0: "$0.00", 0.00022: "$0.00022", 0.016: "$0.016", 0.5: "$0.50", 1070.944: "$1,070.94", -3: "-$3.00"},
	} {
		for value, want := range cases {
			if got := measure.Format(value); got != want {
				t.Errorf("unit %d: Format(%v) = %q, want %q", measure, value, got, want)
			}
		}
	}
}

func TestUnknownIsADashInEveryUnit(t *testing.T) {
	for measure := Flag; measure <= Month; measure++ {
		for _, value := range []float64{Unknown(), math.Inf(1), Ratio(1, 0), Ratio(0, 0)} {
			if got := measure.Format(value); got != Dash {
				t.Errorf("unit %d: Format(%v) = %q", measure, value, got)
			}
		}
	}
}

func TestInstantsFollowTheZone(t *testing.T) {
	instant := float64(time.Date(2026, time.June, 30, 19, 0, 0, 0, time.UTC).UnixMicro())
	for measure, want := range map[Unit]string{Time: "2026-07-01 00:30", Date: "2026-07-01", Month: "2026-07"} {
		if got := measure.FormatIn(instant, time.FixedZone("", 19800)); got != want {
			t.Errorf("unit %d: got %q, want %q", measure, got, want)
		}
	}
}

func TestNumbersKeepThreeDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		value := random.NormFloat64() * math.Pow(10, float64(random.IntN(18)-6))
		text := Number.Format(value)
		if read, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); err != nil || math.Abs(read/value-1) > 0.005 {
			t.Fatalf("Format(%v) = %q", value, text)
		}
	}
}

func TestPlural(t *testing.T) {
	for n, want := range map[float64]string{0: "0 requests", 1: "1 request", 1.5: "1.5 requests", 2000: "2,000 requests"} {
		if got := Plural(n, "request"); got != want {
			t.Errorf("Plural(%v) = %q, want %q", n, got, want)
		}
	}
}
