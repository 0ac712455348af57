package delimited

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Mark is the character between a number's whole part and its fraction.
type Mark uint8

// The marks. Unsettled accepts only numbers that read one way.
const (
	Unsettled Mark = iota
	Point
	Comma
)

// The errors of Mark.Parse.
var (
	ErrNotNumber = errors.New("not a number")
	ErrAmbiguous = errors.New("its point or comma can mark thousands or decimals; save numbers without thousands separators")
)

var (
	pointNumber = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][+-]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?$`)

	// ornaments are thousands separators that cannot be decimal marks, and the dollar sign.
	ornaments = strings.NewReplacer(
		" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "",
		"US$", "", "$", "", "USD", "", "−", "-")
)

// Parse reads a number, with or without thousands separators or a dollar sign.
func (m Mark) Parse(text string) (float64, error) {
	if n, ok := m.parsePlain(text); ok {
		return n, nil
	}
	if text == "" {
		return 0, ErrNotNumber
	}
	if m == Point && !strings.ContainsAny(text, "xX_") { // which ParseFloat takes for Go's notation
		if v, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(v, 0) && !math.IsNaN(v) {
			return v, nil
		}
	}
	byPoint, pointOK := readAs(Point, text)
	byComma, commaOK := readAs(Comma, text)
	switch {
	case pointOK && commaOK && m == Unsettled && byPoint != byComma:
		return 0, ErrAmbiguous
	case commaOK && (m == Comma || !pointOK):
		return byComma, nil
	case pointOK:
		return byPoint, nil
	}
	return 0, ErrNotNumber
}

// ParseCount is Parse for things that come whole, which settles the doubt that an
// Unsettled mark leaves: 1,234 tokens are not 1.234.
func (m Mark) ParseCount(text string) (float64, error) {
	v, err := m.Parse(text)
	if err != nil && errors.Is(err, ErrAmbiguous) {
		byPoint, _ := readAs(Point, text)
		byComma, _ := readAs(Comma, text)
		return max(byPoint, byComma), nil
	}
	return v, err
}

// parsePlain is the quick way for the commonest numbers: digits, with a point if that is the mark.
// A float holds 15 digits exactly, so the one division rounds correctly.
func (m Mark) parsePlain(text string) (float64, bool) {
	if text == "" || len(text) > 15 {
		return 0, false
	}
	n, point := 0, -1
	for i, c := range []byte(text) {
		switch {
		case c-'0' <= 9:
			n = n*10 + int(c-'0')
		case c == '.' && m == Point && point < 0 && len(text) > 1:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return float64(n), true
	}
	return float64(n) / math.Pow10(len(text)-1-point), true
}

func readAs(m Mark, text string) (float64, bool) {
	text = ornaments.Replace(text)
	pattern, thousands := pointNumber, ","
	if m == Comma {
		pattern, thousands = commaNumber, "."
	}
	if !pattern.MatchString(text) {
		return 0, false
	}
	v, err := strconv.ParseFloat(strings.Replace(strings.ReplaceAll(text, thousands, ""), ",", ".", 1), 64)
	return v, err == nil
}

// markOf returns the mark that text proves, as 0,5 does, or Unsettled.
func markOf(text string) Mark {
	if text == "" || text[0] > '9' || !strings.ContainsAny(text, ".,") || strings.Trim(text, "0123456789.,$ ") != "" {
		return Unsettled
	}
	if _, plain := Point.parsePlain(text); plain { // as nearly all are, so they are spared the patterns
		if whole, fraction, _ := strings.Cut(text, "."); len(fraction) == 3 && len(whole) <= 3 && text[0] > '0' {
			return Unsettled
		}
		return Point
	}
	_, pointOK := readAs(Point, text)
	_, commaOK := readAs(Comma, text)
	switch {
	case pointOK && !commaOK:
		return Point
	case commaOK && !pointOK:
		return Comma
	}
	return Unsettled
}
