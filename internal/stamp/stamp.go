// Package stamp parses dates and times as logs, spreadsheets and people spell
// them. It never guesses: a spelling with two readings is an error.
package stamp

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The errors of Parse. None repeats the text, which may be anything from a log.
var (
	ErrSyntax    = errors.New("not a date or time; write it as 2026-09-01T10:00:00Z")
	ErrAmbiguous = errors.New("day and month can be read either way")
	ErrZone      = errors.New("the time zone's name is ambiguous; write an offset such as +08:00")
	ErrNoEpoch   = errors.New("a number too small for seconds since 1970; write a date such as 2026-09-01T10:00:00Z")
)

// A Parser reads dates. Its zero value reads times without a zone as UTC.
type Parser struct {
	Order Order
	Zone  *time.Location // of times that name none
}

// Parse reads a date with an optional time and zone, or a Unix time in seconds,
// milliseconds, microseconds or nanoseconds.
func (p Parser) Parse(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	zone := p.Zone
	if zone == nil {
		zone = time.UTC
	}
	if len(text) >= len(time.DateTime) && text[4] == '-' {
		if t, ok := parseISO(text, zone); ok {
			return t, nil
		}
	}
	if t, err := parseEpoch(text); err == nil || !errors.Is(err, ErrSyntax) {
		return t, err
	}
	date, clock, err := splitClock(text, zone)
	if err != nil {
		return time.Time{}, err
	}
	day, err := p.parseDate(date)
	if err != nil {
		return time.Time{}, err
	}
	return time.Date(day.Year(), day.Month(), day.Day(),
		clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location()), nil
}

// parseISO is the quick way for what programs write: RFC 3339, perhaps with a space for
// its T, and with a zone of whole hours or none. Package time has a fast path for that layout alone.
func parseISO(text string, zone *time.Location) (t time.Time, ok bool) {
	const gap = len(time.DateOnly)
	if text[gap] != 'T' && text[gap] != ' ' {
		return t, false
	}
	var buffer [len(time.RFC3339Nano)]byte
	respelt, local := append(buffer[:0], text...), false
	respelt[gap] = 'T'
	signAt := func(fromEnd int) bool { return text[len(text)-fromEnd] == '+' || text[len(text)-fromEnd] == '-' }
	switch {
	case text[len(text)-1] == 'Z' || signAt(len("+08:00")):
	case signAt(len("+08")):
		respelt = append(respelt, ":00"...)
	default:
		respelt, local = append(respelt, 'Z'), true
	}
	if t.UnmarshalText(respelt) != nil {
		return t, false
	}
	if local && zone != time.UTC {
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
	}
	return t, true
}

// parseEpoch tells the unit by size: from 1973 to 5138, the four do not overlap.
// It avoids floats, which cannot hold nanoseconds.
func parseEpoch(text string) (time.Time, error) {
	text = withoutExponent(text)
	n, digits := leadingNumber(text)
	fraction := text[digits:]
	if fraction != "" && (fraction[0] == '.' || fraction[0] == ',') {
		fraction = fraction[1:]
	}
	if _, length := leadingNumber(fraction); digits == 0 || n > math.MaxInt64 || length < len(fraction) {
		return time.Time{}, ErrSyntax
	}
	if fraction == "" && (digits == 8 || digits == 14) {
		return time.Time{}, ErrSyntax // 20260901 or 20260901100000
	}
	if n < 1e8 {
		return time.Time{}, ErrNoEpoch
	}
	var seconds, nanos, step uint64 // step is the nanoseconds in a unit
	switch {                        // each has its own division, since that by a constant is far quicker
	case n < 1e11:
		seconds, step = n, 1e9
	case n < 1e14:
		seconds, nanos, step = n/1e3, n%1e3*1e6, 1e6
	case n < 1e17:
		seconds, nanos, step = n/1e6, n%1e6*1e3, 1e3
	default:
		seconds, nanos, step = n/1e9, n%1e9, 1
	}
	for _, digit := range []byte(fraction) {
		step /= 10
		nanos += uint64(digit-'0') * step
	}
	return time.Unix(int64(seconds), int64(nanos)).UTC(), nil
}

// leadingNumber reads the digits that text begins with. A number of 20 or more is the largest there is.
func leadingNumber(text string) (n uint64, digits int) {
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		if n = n*10 + uint64(text[digits]-'0'); digits >= 19 {
			n = math.MaxUint64
		}
	}
	return n, digits
}

// exponentPattern wants eight digits: with fewer, a spreadsheet or printf has rounded the time away.
var exponentPattern = regexp.MustCompile(`^(\d)[.,](\d{7,})[eE]\+?(\d\d?)$`)

// withoutExponent spells out a number such as 1.789311845E9, as Java writes a float.
func withoutExponent(text string) string {
	if len(text) < 2 || text[1] != '.' && text[1] != ',' {
		return text
	}
	parts := exponentPattern.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	shift, _ := strconv.Atoi(parts[3]) // digits
	digits := parts[2] + strings.Repeat("0", shift)
	return parts[1] + digits[:shift] + "." + digits[shift:]
}

var (
	compactPattern = regexp.MustCompile(`^(\d{8})[Tt_ -]?(\d\d)(\d\d)(\d\d)`)
	clockPattern   = regexp.MustCompile(`(?i)^(.*?[^:])(?:T|,? +(?:at )?|:)(\d{1,2}):(\d\d)(?::(\d\d)([.,]\d+)?)?` +
		`[\s\x{202f}]*(?:([AP])\.?M\.?)?\s*(?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?\s*([A-Z]*)$`)
	utcPattern = regexp.MustCompile(`(?i)(Z|UTC|GMT)$`)
)

// splitClock returns the date in text and its time of day, on no particular day.
func splitClock(text string, zone *time.Location) (date string, clock time.Time, err error) {
	text = compactPattern.ReplaceAllString(text, "$1 $2:$3:$4")
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return text, time.Date(2000, 1, 1, 0, 0, 0, 0, zone), nil
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i]) // digits, or empty for 0
		return n
	}
	hour, minute, second := number(2), number(3), number(4)
	half, sign, zoneName := strings.ToUpper(parts[6]), parts[7], parts[10]
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 || number(8) > 14 || number(9) > 59 {
		return "", time.Time{}, ErrSyntax
	}
	if half != "" {
		hour = hour%12 + 12*strings.Count(half, "P")
	}
	switch offset := number(8)*3600 + number(9)*60; {
	case sign == "+":
		zone = time.FixedZone("", offset)
	case sign == "-":
		zone = time.FixedZone("", -offset)
	case zoneName != "":
		return "", time.Time{}, ErrZone
	case utcPattern.MatchString(text):
		zone = time.UTC
	}
	nanos, _ := strconv.Atoi((strings.TrimLeft(parts[5], ".,") + "000000000")[:9])
	return parts[1], time.Date(2000, 1, 1, hour, minute, second, nanos, zone), nil
}

var (
	// Dots are day first wherever they are used.
	plainDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2/Jan/2006", "Mon, 2 Jan 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon Jan 2 2006",
		"Monday, January 2, 2006", "Monday, 2 January 2006",
	}
	dayFirstDates   = []string{"2/1/2006", "2-1-2006", "2/1/06"}
	monthFirstDates = []string{"1/2/2006", "1-2-2006", "1/2/06"}
)

func (p Parser) parseDate(text string) (time.Time, error) {
	dayFirst, dayOK := parseAny(dayFirstDates, text)
	monthFirst, monthOK := parseAny(monthFirstDates, text)
	dayOK, monthOK = dayOK && p.Order != MonthFirst, monthOK && p.Order != DayFirst
	switch {
	case dayOK && monthOK && !dayFirst.Equal(monthFirst):
		return time.Time{}, ErrAmbiguous
	case dayOK:
		return dayFirst, nil
	case monthOK:
		return monthFirst, nil
	}
	if day, ok := parseAny(plainDates, text); ok {
		return day, nil
	}
	return time.Time{}, ErrSyntax
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
