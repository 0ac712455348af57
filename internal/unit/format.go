package unit

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Dash stands for an unknown value wherever people read it.
const Dash = "–"

// A Scale is a multiple of a unit that suits some range of values.
type Scale struct {
	Divisor float64
	Symbol  string
}

// ScaleFor returns the multiple of u in which values up to largest read best.
func (u Unit) ScaleFor(largest float64) Scale {
	largest = math.Abs(largest)
	switch u {
	case Milliseconds:
		if largest < 999.5 {
			return Scale{1, "ms"}
		}
		scale := Seconds.ScaleFor(largest / 1e3)
		return Scale{scale.Divisor * 1e3, scale.Symbol}
	case Seconds:
		switch {
		case largest < 120:
			return Scale{1, "s"}
		case largest < 2*3600:
			return Scale{60, "min"}
		default:
			return Scale{3600, "h"}
		}
	case Bytes:
		scale := Scale{1, "B"}
		for _, symbol := range []string{"kB", "MB", "GB", "TB", "PB"} {
			if largest >= scale.Divisor*999.5 {
				scale = Scale{scale.Divisor * 1e3, symbol}
			}
		}
		return scale
	case Share, Change:
		return Scale{0.01, "%"}
	default:
		return Scale{1, u.Symbol()}
	}
}

// Format prints v for people, rounded and with its unit. Instants are printed
// in UTC; FormatIn takes another zone.
func (u Unit) Format(v float64) string { return u.FormatIn(v, time.UTC) }

// FormatIn is Format with instants printed in zone.
func (u Unit) FormatIn(v float64, zone *time.Location) string {
	if !Known(v) {
		return Dash
	}
	switch u {
	case Flag:
		if v != 0 {
			return "yes"
		}
		return "no"
	case Exact:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case Count:
		if math.Abs(v) < 10 {
			return trimZeros(significant(v, 2))
		}
		return grouped(v, 0)
	case Milliseconds, Seconds, Days, TPS, Bytes:
		if u == Seconds && v != 0 && math.Abs(v) < 1 {
			return Milliseconds.Format(v * 1e3)
		}
		scale := u.ScaleFor(v)
		return significant(v/scale.Divisor, 3) + " " + scale.Symbol
	case Share:
		return percent(v)
	case Change:
		return change(v)
	case Factor:
		return significant(v, 3) + "×"
	case USD:
		return dollars(v)
	case Money:
		return grouped(math.Round(v*100)/100, 2) // half a cent rounds up, as in a spreadsheet
	case Time:
		return clock(Instant(v, zone))
	case Date:
		return Instant(v, zone).Format(time.DateOnly)
	case Month:
		return Instant(v, zone).Format("2006-01")
	default:
		return trimZeros(significant(v, 3))
	}
}

// Amount prints money to the cent, with the sign or code of its currency.
func Amount(v float64, currency string) string {
	if currency == "USD" {
		return strings.Replace("$"+Money.Format(v), "$-", "-$", 1)
	}
	return Money.Format(v) + " " + currency
}

// Plural prints a count with its noun: "1 request", "2,000 requests".
func Plural(n float64, noun string) string {
	count := Count.Format(n)
	if count == "1" {
		return "1 " + noun
	}
	return count + " " + noun + "s"
}

func clock(t time.Time) string {
	if t.Second() == 0 {
		return t.Format("2006-01-02 15:04")
	}
	return t.Format(time.DateTime)
}

// percent never rounds a share to "none" or "all" unless it is so.
func percent(v float64) string {
	switch {
	case v == 0:
		return "0%"
	case v == 1:
		return "100%"
	case v > 0 && v < 0.00005:
		return "<0.01%"
	case v > 0 && v < 0.00995: // where one decimal would hide a rise in errors by half
		return grouped(v*100, 2) + "%"
	case v >= 0.9995 && v < 1:
		return ">99.9%"
	}
	return grouped(v*100, 1) + "%"
}

// change prints a relative change with its sign.
func change(v float64) string {
	switch {
	case v == 0:
		return "0%"
	case v > 0:
		return "+" + grouped(v*100, 1) + "%"
	}
	return grouped(v*100, 1) + "%"
}

// dollars keeps cents, and two digits of an amount too small for cents.
func dollars(v float64) string {
	switch {
	case v < 0:
		return "-" + dollars(-v)
	case v > 0 && v < 0.095:
		return "$" + significant(v, 2)
	}
	return "$" + grouped(v, 2)
}

// significant prints at least the given number of digits, and all whole ones.
func significant(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	// Rounding first settles whether 9.996 has one whole digit or two.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	whole := int(math.Floor(math.Log10(math.Abs(rounded)))) + 1
	return grouped(v, max(0, digits-whole))
}

// grouped prints v with commas between thousands.
func grouped(v float64, decimals int) string {
	text := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if v < 0 && strings.Trim(text, "0.") != "" {
		return "-" + text
	}
	return text
}

func trimZeros(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}
