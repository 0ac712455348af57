package workbook

import (
	"math"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/unit"
)

const (
	// textFormat keeps "=1+1" text even when a reader edits the cell.
	textFormat = "@"
	// noise is the size below which a value is what rounding left of zero.
	noise = 1e-10
)

var instantFormats = map[unit.Unit]string{
	unit.Time:  "yyyy-mm-dd hh:mm:ss",
	unit.Date:  "yyyy-mm-dd",
	unit.Month: "yyyy-mm",
}

// numberCell holds v unrounded, and shows it with at least the given decimals.
func numberCell(u unit.Unit, v float64, decimals int, zone *time.Location) cell {
	c := cell{unit: u, style: style{role: bodyRole, format: numberFormat(u, decimals)}}
	switch {
	case !unit.Known(v):
	case u.IsInstant():
		c.value, c.width = serialDate(unit.Instant(v, zone)), len(c.style.format)
	case u == unit.Exact:
		c.value, c.width = v, len(u.Format(v))+1
		if math.Abs(v) >= 1e10 { // which General would give an exponent
			c.style.format = "0"
		}
	default:
		shown := magnitude(u, v)
		if u != unit.Money {
			decimals = revealing(shown, decimals)
		}
		if u == unit.Share && v < 1 {
			decimals = revealing(100-shown, decimals) // nearly all is not all
		}
		digits := wholeDigits(max(shown, 1))
		const signAndSymbols = 3
		c.value, c.width = v, digits+digits/3+decimals+signAndSymbols
		c.style.format = numberFormat(u, decimals)
	}
	return c
}

// serialDate returns the wall-clock time of t as days since Excel's epoch.
func serialDate(t time.Time) float64 {
	const unixEpoch, secondsPerDay = 25569, 24 * 60 * 60
	_, offset := t.Zone()
	days := unixEpoch + (float64(t.UnixMicro())/1e6+float64(offset))/secondsPerDay
	// A cell keeps ten decimals of a date. Rounded down, 01:00 would show as 00:59:59.
	return math.Ceil(days*1e10) / 1e10
}

func numberFormat(u unit.Unit, decimals int) string {
	fraction := strings.TrimSuffix("."+strings.Repeat("0", decimals), ".")
	number := "#,##0" + fraction
	switch u {
	case unit.Time, unit.Date, unit.Month:
		return instantFormats[u]
	case unit.Flag:
		return `"yes";"yes";"no"`
	case unit.Exact: // a reader may enter decimals where there were none
		return "General"
	case unit.Share:
		return "0" + fraction + "%"
	case unit.Change:
		return "+" + number + "%;-" + number + "%;" + number + "%"
	case unit.Factor:
		return number + `"×"`
	case unit.USD:
		return `"$"` + number
	default:
		return number
	}
}

// columnDecimals returns the decimals that suit the largest of some values, so
// that a column's digits line up.
func columnDecimals(u unit.Unit, values []float64) int {
	largest, whole := 0.0, true
	for _, v := range values {
		if unit.Known(v) {
			largest, whole = max(largest, magnitude(u, v)), whole && v == math.Trunc(v)
		}
	}
	switch {
	case u == unit.Share && largest > 0 && largest < 1: // percent
		return 2
	case u == unit.Share || u == unit.Change:
		return 1
	case u == unit.Money:
		return 2
	case u == unit.USD:
		return max(2, decimalsFor(largest, 2))
	case whole && (u == unit.Count || u == unit.Number || u == unit.Bytes):
		return 0
	case u == unit.Number:
		return decimalsFor(largest, 4)
	case largest < noise: // formulas may yet fill the column
		return 1
	default:
		return decimalsFor(largest, 3)
	}
}

// magnitude is the size of v as a cell shows it.
func magnitude(u unit.Unit, v float64) float64 {
	if u == unit.Share || u == unit.Change {
		v *= 100
	}
	return math.Abs(v)
}

// revealing adds to decimals if they would show a small value as zero.
func revealing(v float64, decimals int) int {
	if v < math.Pow10(-decimals) {
		return max(decimals, decimalsFor(v, 2))
	}
	return decimals
}

// decimalsFor returns the decimals that show some significant digits of v.
func decimalsFor(v float64, digits int) int {
	if v < noise {
		return 0
	}
	return max(0, digits-wholeDigits(v))
}

// wholeDigits counts the digits of v before the point, less the zeros after it.
func wholeDigits(v float64) int { return int(math.Floor(math.Log10(v))) + 1 }
