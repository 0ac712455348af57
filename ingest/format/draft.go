package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/stamp"
)

// Limits beyond which a value is taken for a fault in the log, such as a wrong unit.
const (
	maxTokens   = 1e9
	maxAttempts = 1000
	maxDuration = 30 * request.Day
	maxCost     = 1e6 * float64(dollars)
	firstYear   = 2015
	lastYear    = 2099
)

// A draft is a record in the making: an entry's fields, parsed but not yet
// reconciled with each other.
type draft struct {
	request.Record
	texts                      [fieldCount]string // each field as the log has it; "" if it has none
	end, firstTokenAt          request.Time
	uncachedInput              request.Count
	extraInput, extraReasoning request.Count
	total                      request.Count
	notAttempt                 bool  // the entry turned out not to be LLM traffic
	fault                      error // why the entry must be rejected, if refine found a reason
}

// A spelling is how a file writes numbers and dates.
type spelling struct {
	decimal delimited.Mark
	dates   stamp.Parser
	seen    *stamp.Evidence // collects the dates that are read
}

// fill parses the row's fields into an empty draft.
func (d *draft) fill(r *row, sp spelling) error {
	for i := range r.steps {
		step := &r.steps[i]
		value := &r.values[step.slot]
		if value.Kind <= jsonscan.Null || d.texts[step.field] != "" {
			continue
		}
		text := textOf(*value)
		if text == "" {
			continue
		}
		if step.fixed != "" {
			text = step.fixed
		} else if value.Kind > jsonscan.String && step.field != errorText && step.field != tags {
			continue // an object where a name belongs could hold anything, prompts included
		}
		d.texts[step.field] = text
		if err := d.parse(step, text, sp); err != nil {
			return fmt.Errorf("%s: %w", step.path, err)
		}
	}
	return nil
}

func (d *draft) parse(step *step, text string, sp spelling) (err error) {
	switch step.field {
	case start:
		d.Start, err = parseInstant(text, sp)
	case end:
		d.end, err = parseInstant(text, sp)
	case firstTokenAt:
		d.firstTokenAt, err = parseInstant(text, sp)
	case offset:
		d.Start, err = parseOffset(text, step.scale, sp)
	case duration:
		if d.Duration, err = parseLength(text, step.scale, sp); err == nil && !d.Duration.Known() && !isMinusOne(text) {
			err = errNegative
		}
	case ttft:
		d.FirstToken, err = parseLength(text, step.scale, sp)
	case gateway:
		d.Gateway, err = parseLength(text, step.scale, sp)
	case queue:
		d.Queue, err = parseLength(text, step.scale, sp)
	case prefill:
		d.Prefill, err = parseLength(text, step.scale, sp)
	case decode:
		d.Decode, err = parseLength(text, step.scale, sp)
	case input:
		d.Input, err = parseCount(text, maxTokens, sp)
	case uncachedInput:
		d.uncachedInput, err = parseCount(text, maxTokens, sp)
	case extraInput:
		d.extraInput, err = parseCount(text, maxTokens/2, sp)
	case extraReasoning:
		d.extraReasoning, err = parseCount(text, maxTokens/2, sp)
	case cacheRead:
		d.CacheRead, err = parseCount(text, maxTokens/2, sp)
	case cacheWrite:
		d.CacheWrite, err = parseCount(text, maxTokens/2, sp)
	case cacheWrite1h:
		d.CacheWrite1h, err = parseCount(text, maxTokens/2, sp)
	case output:
		d.Output, err = parseCount(text, maxTokens, sp)
	case reasoning:
		d.Reasoning, err = parseCount(text, maxTokens, sp)
	case total:
		if n, err := parseCount(text, maxTokens, sp); err == nil { // it is only a cross-check
			d.total = n
		}
	case attempt:
		d.Number, err = parseCount(text, maxAttempts, sp)
	case cost:
		d.Cost, err = parseMoney(text, step.scale, sp)
	case tier:
		if d.Tier = parseTier(text); d.Tier == request.Standard {
			d.texts[tier] = "" // a later path may know of a premium
		}
	default: // text, which finish interprets
	}
	return err
}

// ErrDateOrder is the reason to refuse dates such as 01/02/2026.
var ErrDateOrder = errors.New("day and month can be read either way round; say which with --date-order dmy or mdy")

var (
	errNegative = errors.New("negative")
	errTooLarge = errors.New("too large to be real; is it in another unit?")

	earliest = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	latest   = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

func parseInstant(text string, sp spelling) (request.Time, error) {
	if strings.HasSuffix(text, "Time)") { // JavaScript names the zone after giving its offset
		text, _, _ = strings.Cut(text, " (")
	}
	sp.seen.Add(text)
	t, err := sp.dates.Parse(text)
	if errors.Is(err, stamp.ErrAmbiguous) {
		err = ErrDateOrder
	}
	if err != nil {
		return request.Time{}, err
	}
	if t.Unix() < earliest || t.Unix() >= latest {
		return request.Time{}, fmt.Errorf("not between the years %d and %d", firstYear, lastYear)
	}
	return request.Some(request.Micros(t.Unix()*1e6 + int64(t.Nanosecond()+500)/1000)), nil
}

// parseLength reads a length of time. A negative one is unknown: many logs write -1.
func parseLength(text string, unit scale, sp spelling) (request.Time, error) {
	v, err := sp.decimal.Parse(text)
	if errors.Is(err, delimited.ErrNotNumber) {
		if typed, typedErr := time.ParseDuration(withoutSpaces(text)); typedErr == nil {
			v, unit, err = float64(typed.Microseconds()), 1, nil
		}
	}
	if v*float64(unit) > float64(maxDuration) {
		err = errTooLarge
	}
	return micros(v * float64(unit)), err
}

// parseOffset reads a time since some unknown moment.
func parseOffset(text string, unit scale, sp spelling) (request.Time, error) {
	v, err := sp.decimal.Parse(text)
	return micros(v * float64(unit)), err
}

func isMinusOne(text string) bool { return text == "-1" || text == "-1.0" }

func micros(v float64) request.Time {
	if v >= 0 && v < math.MaxInt64/2 {
		return request.Some(request.Micros(math.Round(v)))
	}
	return request.Time{}
}

func parseCount(text string, limit float64, sp spelling) (request.Count, error) {
	v, err := sp.decimal.ParseCount(text)
	return request.Some(int32(v)), cmp.Or(err, checkCount(v, limit))
}

func checkCount(v, limit float64) error {
	switch {
	case v < 0:
		return errNegative
	case v > limit:
		return errTooLarge
	case v != math.Trunc(v):
		return errors.New("not a whole number")
	}
	return nil
}

// parseMoney takes 0 for unknown, because gateways write it when they have no price.
func parseMoney(text string, unit scale, sp spelling) (request.Money, error) {
	v, err := sp.decimal.Parse(text)
	switch v *= float64(unit); {
	case err != nil || math.Round(v) == 0:
		return request.Money{}, err
	case v < 0:
		return request.Money{}, errNegative
	case v > maxCost:
		return request.Money{}, errTooLarge
	}
	return money(v), nil
}

// money is unknown unless picodollars is an amount that a call can cost.
func money(picodollars float64) request.Money {
	if rounded := math.Round(picodollars); rounded > 0 && rounded <= maxCost {
		return request.Some(request.Picodollars(rounded))
	}
	return request.Money{}
}

func (d *draft) hasAny(fields ...field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return d.texts[f] != "" })
}

// excludeCache declares that the input count leaves out cache reads and writes.
func (d *draft) excludeCache() { d.uncachedInput, d.Input = d.Input, request.Count{} }

// setSuccess takes a true or false for the status, unless there is a better one.
func (d *draft) setSuccess(text string) {
	if succeeded, ok := parseBool(text); ok && succeeded {
		d.texts[status] = cmp.Or(d.texts[status], "ok")
	} else if ok {
		d.texts[errorText] = cmp.Or(d.texts[errorText], "error")
	}
}
