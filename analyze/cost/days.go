package cost

import (
	"fmt"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/stamp"
	"github.com/hindcast/hindcast/internal/store"
)

// A Day is a date in the user's zone, counted from 1970-01-01. Counting dates and not hours leaves daylight saving out of it.
type Day int

const (
	secondsADay = 24 * 60 * 60
	undated     = Day(-1)
)

func dayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsADay)
}

func (d Day) date() time.Time { return time.Unix(int64(d)*secondsADay, 0).UTC() }

func (d Day) weekday() time.Weekday { return d.date().Weekday() }

func (d Day) String() string { return d.date().Format(time.DateOnly) }

// Start returns the day's first instant in a zone.
func (d Day) Start(zone *time.Location) time.Time {
	year, month, day := d.date().Date()
	return metric.Day.PeriodAt(time.Date(year, month, day, 12, 0, 0, 0, zone)).From
}

// month returns the month that is some months after the day's.
func (d Day) month(after int) Days {
	first := d.date().AddDate(0, 0, 1-d.date().Day()).AddDate(0, after, 0)
	return Days{dayOf(first), dayOf(first.AddDate(0, 1, 0))}
}

// Days are those from one up to another.
type Days struct{ From, Until Day }

// In returns when the days are in a zone. The zero Days give the zero Period.
func (d Days) In(zone *time.Location) store.Period {
	if d == (Days{}) {
		return store.Period{}
	}
	return store.Period{From: d.From.Start(zone), Until: d.Until.Start(zone)}
}

func (d Days) count() int { return int(d.Until - d.From) }

func (d Days) has(day Day) bool { return d.From <= day && day < d.Until }

func (d Days) isMonth() bool { return d == d.From.month(0) }

func (d Days) overlaps(other Days) bool { return d.From < other.Until && other.From < d.Until }

// widenedTo returns the days from the first to the last of d and of the entries that have dates.
func (d Days) widenedTo(entries []entry) Days {
	for i := range entries {
		if day := entries[i].day; day != undated {
			d = Days{min(d.From, day), max(d.Until, day+1)}
		}
	}
	return d
}

// previous returns as many months before d, if it is whole months, and otherwise as many days.
func (d Days) previous() Days {
	months := 1
	for d.From.month(months).From < d.Until {
		months++
	}
	if d == (Days{d.From.month(0).From, d.From.month(months).From}) {
		return Days{d.From.month(-months).From, d.From}
	}
	return Days{d.From - Day(d.count()), d.From}
}

func (d Days) String() string {
	switch {
	case d.isMonth():
		return d.From.date().Format("2006-01")
	case d.count() == 1:
		return d.From.String()
	}
	return fmt.Sprintf("%s to %s", d.From, d.Until-1)
}

// ParseDays reads a month, a quarter, a day, or FIRST..LAST of those.
func ParseDays(text string) (Days, error) {
	if first, last, isRange := strings.Cut(text, ".."); isRange && !strings.Contains(last, "..") {
		from, err := ParseDays(first)
		if err != nil {
			return from, err
		}
		until, err := ParseDays(last)
		if err == nil && until.Until <= from.From {
			err = fmt.Errorf("%q ends before it starts", text)
		}
		return Days{from.From, until.Until}, err
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	for _, layout := range []string{"2006-1", "2006/1", "2006年1月", "Jan 2006", "January 2006"} {
		if t, err := time.Parse(layout, text); err == nil && t.Unix() > 0 {
			return dayOf(t).month(0), nil
		}
	}
	if t, err := time.Parse("2006-Q1", text); err == nil && t.Unix() > 0 && t.Month() <= time.April {
		january, quarter := dayOf(t.AddDate(0, 1-int(t.Month()), 0)), int(t.Month())-1
		return Days{january.month(3 * quarter).From, january.month(3*quarter + 3).From}, nil
	}
	if t, err := (stamp.Parser{Zone: time.UTC}).Parse(text); err == nil && t.Unix() > 0 && t.Unix()%secondsADay == 0 {
		return Days{dayOf(t.UTC()), dayOf(t.UTC()) + 1}, nil
	}
	return Days{}, fmt.Errorf("cannot read %q; write it like 2026-09, 2026-Q3 or 2026-09-07..2026-09-13", text)
}
