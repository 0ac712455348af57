// Package formula holds arithmetic that is written once and evaluated twice:
// by hindcast, and by a spreadsheet that recalculates when an input changes.
//
// Build an expression from Input and Const values. Value gives its
// result now; Spreadsheet gives the formula that yields the same result.
package formula

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/unit"
)

type operator uint8

const (
	constant operator = iota
	input
	add
	subtract
	multiply
	divide
	power
	sum
	minimum
	maximum
	floor
	above
	frozen
)

// An Expr is a number that remembers how it was computed. Its identity matters:
// a spreadsheet refers to the cell that shows the same *Expr.
type Expr struct {
	op    operator
	value float64
	args  []*Expr
}

// Input is a value that the reader of a spreadsheet is invited to change, or to
// fill in when v is unknown.
func Input(v float64) *Expr { return &Expr{op: input, value: v} }

// Const is a fixed value: a figure from the logs, or a plain number.
func Const(v float64) *Expr { return &Expr{op: constant, value: v} }

// Frozen is a value that formulas cannot recompute, such as a percentile over
// every request. A spreadsheet shows it only while the inputs that it depends
// on are unchanged, so that it never goes stale.
func Frozen(v float64, inputs ...*Expr) *Expr {
	if len(inputs) == 0 || !unit.Known(v) {
		return Const(v)
	}
	return &Expr{op: frozen, value: v, args: inputs}
}

// Value is the result, which is unknown if any part is or a divisor is zero.
func (e *Expr) Value() float64 { return e.value }

// IsInput reports whether e was made by Input.
func (e *Expr) IsInput() bool { return e.op == input }

// Plus returns e + x.
func (e *Expr) Plus(x *Expr) *Expr { return apply(add, e.value+x.value, e, x) }

// Minus returns e - x.
func (e *Expr) Minus(x *Expr) *Expr { return apply(subtract, e.value-x.value, e, x) }

// Times returns e × x.
func (e *Expr) Times(x *Expr) *Expr { return apply(multiply, e.value*x.value, e, x) }

// Over returns e / x.
func (e *Expr) Over(x *Expr) *Expr { return apply(divide, unit.Ratio(e.value, x.value), e, x) }

// Pow returns e to the power of x. As in Excel, 0 has only positive powers.
func (e *Expr) Pow(x *Expr) *Expr {
	value := math.Pow(e.value, x.value)
	// math.Pow makes 1 of an unknown value to the power of 0, and of 1 to an unknown power.
	if !unit.Known(e.value+x.value+value) || e.value == 0 && x.value == 0 {
		value = unit.Unknown()
	}
	return apply(power, value, e, x)
}

// Sum returns the total of terms, or 0 for none. Terms that a spreadsheet shows
// one below the other become a range, so the formula stays short however many they are.
func Sum(terms ...*Expr) *Expr {
	if len(terms) == 0 {
		return Const(0)
	}
	total := 0.0
	for _, term := range terms {
		total += term.value
	}
	return apply(sum, total, slices.Clone(terms)...)
}

// AtMost returns the smaller of e and x.
func (e *Expr) AtMost(x *Expr) *Expr { return apply(minimum, min(e.value, x.value), e, x) }

// AtLeast returns the larger of e and x.
func (e *Expr) AtLeast(x *Expr) *Expr { return apply(maximum, max(e.value, x.value), e, x) }

// floorSlack keeps Floor from taking 839.9999999999999 for less than 840.
const floorSlack = 1e-6

// Floor rounds e down to a whole number.
func (e *Expr) Floor() *Expr { return apply(floor, Floor(e.value), e) }

// Floor is Expr.Floor for a plain number.
func Floor(v float64) float64 { return math.Floor(v + floorSlack) }

// Above returns 1 if e > x, and otherwise 0.
func (e *Expr) Above(x *Expr) *Expr {
	difference := e.value - x.value
	return apply(above, math.Ceil(min(max(difference, 0), 1)), e, x)
}

func apply(op operator, value float64, args ...*Expr) *Expr {
	return &Expr{op: op, value: value, args: args}
}
