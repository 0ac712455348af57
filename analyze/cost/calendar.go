package cost

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/unit"
)

// A calendar is the days that the logs cover.
type calendar struct {
	Days                  // logged, and a weekend without traffic at either end
	logged        Days    // from the first record to the last
	before, after float64 // the shares of the first and last logged day that the logs lack
	missing       map[Day]bool
	idle          int // days without records that would be missing, were there not so many gaps
}

// A slot is the records of a quarter of an hour, which lies within one day in every zone.
type slot struct {
	first, last time.Time
	records     float64
}

const slotLength = 15 * time.Minute

// readCalendar takes the extent of all the logs, since a team that began in mid-month had a whole month.
func (b *books) readCalendar(ctx context.Context) error {
	if !b.Logs.Dated {
		if b.Question.Period != (Days{}) || b.Baseline != (Days{}) {
			return errors.New("the logs have no dates, so they have no period")
		}
		return nil
	}
	slots, err := b.readSlots(ctx)
	if err != nil {
		return err
	}
	b.calendar = newCalendar(slots)
	if b.Statement.Period = b.Question.Period; b.Statement.Period == (Days{}) {
		b.Statement.Period = b.calendar.logged
	}
	return nil
}

// readSlots leaves out strays, unless the user asked about their days.
func (b *books) readSlots(ctx context.Context) (slots []slot, err error) {
	view, wanted := b.view, b.view.InPeriod
	for _, days := range []Days{b.Question.Period, b.Baseline} {
		if days != (Days{}) {
			wanted += " OR " + days.In(view.Zone).SQL()
		}
	}
	backdrop, err := view.Backdrop(ctx)
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf("SELECT min(time_us), max(time_us), count(*) FROM %s WHERE %s GROUP BY time_us // %d ORDER BY 1",
		backdrop, wanted, slotLength.Microseconds())
	err = view.Scan(ctx, query, func(chunk duck.Chunk) error {
		first, last := duck.Read[int64](chunk, 0).Values, duck.Read[int64](chunk, 1).Values
		for i, records := range duck.Read[int64](chunk, 2).Values {
			slots = append(slots, slot{time.UnixMicro(first[i]).In(view.Zone), time.UnixMicro(last[i]).In(view.Zone), float64(records)})
		}
		return nil
	})
	return slots, err
}

func newCalendar(slots []slot) calendar {
	c := calendar{logged: Days{dayOf(slots[0].first), dayOf(slots[len(slots)-1].last) + 1}, missing: map[Day]bool{}}
	busy := map[Day]bool{}
	for _, s := range slots {
		busy[dayOf(s.first)] = true
	}
	c.Days = c.logged
	c.measureEnds(slots, len(busy))
	c.findGaps(busy)
	return c
}

// clock is the time of day, as a share of one.
func clock(t time.Time) float64 {
	hour, minute, second := t.Clock()
	return float64((hour*60+minute)*60+second) / secondsADay
}

// measureEnds finds how much of the other days' traffic comes before the first record's time of day, and after the last's.
func (c *calendar) measureEnds(slots []slot, busyDays int) {
	const (
		slight   = 0.03 // of a day, which the logs may lack and still be taken to have it all
		byChance = 3    // requests, which a quiet day may fall short by
	)
	first, last := clock(slots[0].first), clock(slots[len(slots)-1].last)
	var early, late, all float64
	for _, s := range slots {
		if day := dayOf(s.first); c.From < day && day < c.Until-1 {
			early, late, all = early+s.records*unit.Truth(clock(s.last) < first), late+s.records*unit.Truth(clock(s.first) > last), all+s.records
		}
	}
	if all == 0 { // there is no other day to go by
		c.before, c.after = first*unit.Truth(first > slight), (1-last)*unit.Truth(1-last > slight)
		return
	}
	least := max(slight*all, byChance*float64(busyDays-2))
	c.before, c.after = early/all*unit.Truth(early > least), late/all*unit.Truth(late > least)
}

// findGaps takes a day without records for missing, unless its weekday is usually so or such gaps are common. A whole week is always missing.
func (c *calendar) findGaps(busy map[Day]bool) {
	const week, weekend = 7, 2
	var (
		empty, all [week]int
		short      []Days
	)
	for day, gap := c.From, c.From; day < c.Until; day++ {
		if !busy[day] {
			continue
		}
		for d := gap; d < day; d++ {
			if day-gap >= week {
				c.missing[d] = true
			} else {
				empty[d.weekday()]++
				all[d.weekday()]++
			}
		}
		if gap < day && day-gap < week {
			short = append(short, Days{gap, day})
		}
		all[day.weekday()]++
		gap = day + 1
	}
	off := func(day Day) bool { return 2*empty[day.weekday()] > all[day.weekday()] }
	if c.markUnlessCommon(short, off); c.idle > 0 {
		return
	}
	// Office traffic that ends on a Friday has the weekend too.
	for c.before == 0 && c.logged.From-c.From < weekend && off(c.From-1) && empty[(c.From-1).weekday()] > 1 {
		c.From--
	}
	for c.after == 0 && c.Until-c.logged.Until < weekend && off(c.Until) && empty[c.Until.weekday()] > 1 {
		c.Until++
	}
}

// markUnlessCommon marks the working days of some gaps as missing. One in every ten days is no outage, but a habit.
func (c *calendar) markUnlessCommon(gaps []Days, off func(Day) bool) {
	var (
		days       []Day
		unexpected int
	)
	for _, gap := range gaps {
		before := len(days)
		for day := gap.From; day < gap.Until; day++ {
			if !off(day) {
				days = append(days, day)
			}
		}
		unexpected += min(len(days)-before, 1)
	}
	if unexpected > max(2, c.count()/10) {
		c.idle = len(days)
		return
	}
	for _, day := range days {
		c.missing[day] = true
	}
}

// share is how much of a day the logs have.
func (c calendar) share(day Day) float64 {
	if !c.has(day) || c.missing[day] {
		return 0
	}
	return max(0, 1-c.before*unit.Truth(day == c.logged.From)-c.after*unit.Truth(day == c.logged.Until-1))
}

// lastMonth passes over a month that the logs have only some hours of, as they do if they were cut in another zone.
func (c calendar) lastMonth() Days {
	last := c.logged.Until - 1
	if c.after > 0 && last > c.logged.From {
		last--
	}
	return last.month(0)
}

// covered is how many of some days the logs have.
func (c calendar) covered(days Days) (sum float64) {
	for day := max(days.From, c.From); day < min(days.Until, c.Until); day++ {
		sum += c.share(day)
	}
	return sum
}

func (c calendar) whole(days Days) bool { return c.covered(days) == float64(days.count()) }
