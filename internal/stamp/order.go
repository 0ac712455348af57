package stamp

import "strings"

// Order says how to read a date such as 01/02/2026.
type Order uint8

// The orders. Unstated accepts only dates that read one way.
const (
	Unstated Order = iota
	DayFirst
	MonthFirst
)

// Evidence is what some dates of one file say about its Order. The zero Evidence has seen none.
type Evidence struct {
	dayFirst, monthFirst bool // a date reads only so, as 13/09/2026 does
	ambiguous            bool // a date has two readings
	symmetric            bool // a date such as 09/09/2026 warns that others may have
}

// Add takes note of a text, which need not be a date.
func (e *Evidence) Add(text string) {
	// It has an order only if it begins with a number of one or two digits.
	if _, digits := leadingNumber(text[:min(len(text), 2)]); digits > 0 && digits < len(text) && (text[digits] == '/' || text[digits] == '-') {
		e.weigh(text)
	}
}

func (e *Evidence) weigh(text string) {
	byDay, dayErr := Parser{Order: DayFirst}.Parse(text)
	byMonth, monthErr := Parser{Order: MonthFirst}.Parse(text)
	switch {
	case dayErr != nil || monthErr != nil:
		e.dayFirst, e.monthFirst = e.dayFirst || dayErr == nil, e.monthFirst || monthErr == nil
	case !byDay.Equal(byMonth):
		e.ambiguous = true
	case !strings.ContainsAny(text[:min(len(text), len("01-Sep"))], "JFMASONDjfmasond"):
		e.symmetric = true
	}
}

// Order returns the order that the dates prove, or Unstated if the file needs
// none. It fails with ErrAmbiguous if it needs one that they do not prove.
// whole says that every date of the file has been added.
func (e Evidence) Order(whole bool) (Order, error) {
	switch {
	case e.dayFirst && !e.monthFirst:
		return DayFirst, nil
	case e.monthFirst && !e.dayFirst:
		return MonthFirst, nil
	case e.ambiguous, !whole && (e.symmetric || e.dayFirst):
		return Unstated, ErrAmbiguous
	}
	return Unstated, nil
}
