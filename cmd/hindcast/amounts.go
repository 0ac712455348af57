package main

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/require"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/urfave/cli/v2"
)

// amounts reads flags as quantities, and keeps the first mistake.
type amounts struct {
	*cli.Context
	err error
}

func (a *amounts) parse(flag, text string, kind quantity.Kind, least, most float64) float64 {
	value, err := kind.Parse(text)
	switch {
	case err != nil:
		a.err = cmp.Or(a.err, usagef("--%s: %w", flag, err))
	case value < least || value > most:
		a.err = cmp.Or(a.err, usagef("--%s must be from %s to %s", flag, unit.Number.Format(least), unit.Number.Format(most)))
	}
	return value
}

// one returns a flag's value, or otherwise if it is not given.
func (a *amounts) one(flag string, kind quantity.Kind, otherwise, least, most float64) float64 {
	if !a.IsSet(flag) {
		return otherwise
	}
	return a.parse(flag, a.String(flag), kind, least, most)
}

func (a *amounts) whole(flag string, otherwise, least, most float64) int {
	return a.exact(flag, a.one(flag, quantity.Count, otherwise, least, most))
}

func (a *amounts) exact(flag string, value float64) int {
	if value != math.Trunc(value) {
		a.err = cmp.Or(a.err, usagef("--%s must be a whole number", flag))
	}
	return int(value)
}

// growth refuses a bare 5, which may or may not be a percentage.
func (a *amounts) growth() float64 {
	digits, falls := strings.CutPrefix(strings.TrimPrefix(a.String("growth"), "+"), "-")
	share, err := quantity.Factor.Parse(digits)
	if err != nil || share > 10 || share >= 1 && (falls || !strings.HasSuffix(digits, "%")) {
		a.err = cmp.Or(a.err, usagef("--growth: write it like 5%%, 0.05 or -2%%, above -100%% and up to 1000%%"))
		return 0
	}
	if falls {
		return -share
	}
	return share
}

var thousands = regexp.MustCompile(`,0\d\d\b`)

// list returns the values between a flag's commas, or one zero if it is not given.
func (a *amounts) list(flag string, kind quantity.Kind, least, most float64) (values []float64) {
	if !a.IsSet(flag) {
		return []float64{0}
	}
	if thousands.MatchString(a.String(flag)) {
		a.err = cmp.Or(a.err, usagef("--%s: a comma separates values here; write a thousand as 1000", flag))
	}
	for text := range strings.SplitSeq(a.String(flag), ",") {
		values = append(values, a.parse(flag, text, kind, least, most))
	}
	return values
}

func requireFlag(category, example string) cli.Flag {
	return repeatableFlag(category, "require", "a `CONDITION` such as "+example)
}

func parseRequirements(c *cli.Context, figures []table.Field) (conditions []require.Condition, err error) {
	for _, text := range allOf(c, "require") {
		condition, err := require.Parse(text, figures)
		if err != nil {
			return nil, usagef("--require: %w", err)
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}
