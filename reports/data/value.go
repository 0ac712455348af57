// Package data writes results for programs, as JSON or CSV. Both forms hold the
// same unrounded values under the same column names.
package data

import (
	"math"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/internal/unit"
)

const bufferSize = 64 << 10

// appendValue appends a known value of any unit but text. What it appends never
// needs escaping.
func appendValue(b []byte, u unit.Unit, v float64, zone *time.Location) []byte {
	switch u {
	case unit.Flag:
		return strconv.AppendBool(b, v != 0)
	case unit.Time:
		return unit.Instant(v, zone).AppendFormat(b, time.RFC3339Nano)
	case unit.Date, unit.Month:
		return append(b, u.FormatIn(v, zone)...)
	default:
		if math.Abs(v) < 1e15 && v == math.Trunc(v) {
			return strconv.AppendInt(b, int64(v), 10) // which is quicker, and never "-0"
		}
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	}
}
