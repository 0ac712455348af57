package scenario

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/require"
	"github.com/hindcast/hindcast/planner/quota"
)

// An Option is a flag, and the key of the same name in a scenario file.
type Option struct {
	Name, Group, Usage string
	Repeats            bool
}

// The groups in which options are listed.
const (
	speedGroup      = "What if, speed:"
	volumeGroup     = "What if, volume:"
	modelGroup      = "What if, model and price:"
	sizeGroup       = "What if, prompts and replies:"
	clientGroup     = "What if, client:"
	downstreamGroup = "What if, downstream:"

	// ChoiceGroup holds the options that say what to try and how to choose.
	ChoiceGroup = "What if, scope and choice:"
	// LimitGroup holds those about a provider's limits.
	LimitGroup = "What if, limits:"
	// ServerGroup holds those about servers of the user's own.
	ServerGroup = "What if, your own servers:"
)

// A studyOption holds for the baseline and every scenario.
type studyOption struct {
	Option
	set func(*Study, string) error
}

func studyOptions() []studyOption {
	amount := func(name, usage string, kind quantity.Kind, field func(*Study) *float64) studyOption {
		return studyOption{Option{name, downstreamGroup, usage, false}, func(s *Study, text string) (err error) {
			*field(s), err = kind.Parse(text)
			return err
		}}
	}
	capacity := func(name, usage string, sink Sink) studyOption {
		return studyOption{Option{name, downstreamGroup, usage, true}, func(s *Study, text string) error {
			c, err := parseCapacity(sink, text)
			s.Capacities = append(s.Capacities, c)
			return err
		}}
	}
	return []studyOption{
		{Option{"output-tokens", volumeGroup, "`TOKENS` in a reply, without logs", false}, func(s *Study, text string) (err error) {
			if s.OutputTokens, err = quantity.Count.Parse(text); err == nil && s.OutputTokens == 0 {
				return errors.New("must be above 0")
			}
			return err
		}},
		{Option{"quota", LimitGroup, "an `ALLOWANCE`: 7M/week of output, 9k requests/5h, $50/day", true}, func(s *Study, text string) error {
			q, err := quota.Parse(text)
			s.Quotas = append(s.Quotas, q)
			return err
		}},
		{Option{"hourly-price", ServerGroup, "what one replica costs an hour, in `USD`", false}, func(s *Study, text string) (err error) {
			s.HourlyPrice, err = quantity.Dollars.Parse(text)
			return err
		}},
		amount("log-bytes", "`SIZE` logged for each attempt, such as 2KB", quantity.Bytes, func(s *Study) *float64 { return &s.LogBytes }),
		amount("db-rows", "database `ROWS` written for each attempt", quantity.Count, func(s *Study) *float64 { return &s.DBRows }),
		amount("db-row-bytes", "the `SIZE` of one of those rows", quantity.Bytes, func(s *Study) *float64 { return &s.DBRowBytes }),
		amount("queue-messages", "`MESSAGES` queued for each attempt", quantity.Count, func(s *Study) *float64 { return &s.QueueMessages }),
		{Option{"retention", downstreamGroup, "the `TIME` for which all of those are kept, such as 90d", false}, func(s *Study, text string) error {
			seconds, err := quantity.Seconds.Parse(text)
			s.RetentionDays = seconds / day
			return err
		}},
		capacity("log-capacity", "a `LIMIT` on logs: 5MB/s, 50GB/day, or 2TB kept", Logs),
		capacity("db-capacity", "a `LIMIT` on rows: 500/s, 10M/day, '1B rows' or 100GB kept", Rows),
		capacity("queue-capacity", "a `LIMIT` on messages: 1k/s, 10M/day, or 50M kept", Messages),
		{Option{"require", ChoiceGroup, "a `CONDITION` to meet, such as 'e2e_p99_ms<=8000'", true}, func(s *Study, text string) error {
			condition, err := require.Parse(text, s.figures)
			s.Require = append(s.Require, condition)
			return err
		}},
		{Option{"goal", ChoiceGroup, "the `GOAL` to rank by: cost, latency or throughput", false}, func(s *Study, text string) error {
			if s.Goal = Goal(strings.ToLower(strings.TrimSpace(text))); !slices.Contains([]Goal{Cost, Latency, Throughput}, s.Goal) {
				return errors.New("must be cost, latency or throughput")
			}
			return nil
		}},
		{Option{"seed", ChoiceGroup, "a `NUMBER` that decides the replay's random draws", false}, func(s *Study, text string) (err error) {
			if s.Seed, err = strconv.ParseUint(strings.TrimSpace(text), 10, 64); err != nil {
				return errors.New("must be a whole number")
			}
			return nil
		}},
	}
}

// Options lists what Set accepts.
func Options() (options []Option) {
	for _, o := range leverOptions() {
		options = append(options, o.Option)
	}
	for _, o := range partOptions() {
		options = append(options, o.Option)
	}
	for _, o := range studyOptions() {
		options = append(options, o.Option)
	}
	return options
}

// Set gives an option a value that every scenario shares.
func (s *Study) Set(name, text string) error {
	for _, o := range studyOptions() {
		if o.Name == name {
			return o.set(s, text)
		}
	}
	return s.Common[len(s.Common)-1].set(name, text, true)
}

func (p *Part) set(name, text string, common bool) error {
	for _, o := range leverOptions() {
		if o.Name == name {
			return o.set(p, text, common)
		}
	}
	for _, o := range partOptions() {
		if o.Name == name {
			p.newProvider = p.newProvider || name == "provider" && !common
			return o.set(p, text)
		}
	}
	if slices.ContainsFunc(studyOptions(), func(o studyOption) bool { return o.Name == name }) {
		return errors.New("it holds for all scenarios, so put it at the top of the file")
	}
	return errNoOption
}

var errNoOption = errors.New(`no such option; "hindcast help whatif" lists them`)
