package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/stamp"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/urfave/cli/v2"
)

const selectionCategory = "Selection:"

func selectionFlags() []cli.Flag {
	return []cli.Flag{
		repeatableFlag(selectionCategory, "where", "keep `DIM=VALUE`, or DIM!=VALUE"),
		&cli.StringFlag{Name: "since", Category: selectionCategory, Usage: "keep requests that began at this `TIME` or later"},
		&cli.StringFlag{Name: "until", Category: selectionCategory, Usage: "keep requests that began before this `TIME`"},
		&cli.StringFlag{Name: "tz", Category: selectionCategory, Value: "UTC", Usage: "the time `ZONE`, such as Asia/Shanghai"},
	}
}

func byFlag() cli.Flag {
	return repeatableFlag(selectionCategory, "by", "group by `DIM[,DIM]`")
}

func dimensionHelp() string {
	var names []string
	for _, dimension := range metric.Dimensions() {
		names = append(names, dimension.Name)
	}
	return "Dimensions, for --by and --where:\n  " + strings.Join(names, ", ") + ", tag:KEY"
}

func parseBy(c *cli.Context) (by []metric.Dimension, err error) {
	for _, list := range allOf(c, "by") {
		for name := range strings.SplitSeq(list, ",") {
			dimension, err := metric.ParseDimension(name)
			if err != nil {
				return nil, usagef("--by: %w", err)
			}
			by = metric.With(by, dimension)
		}
	}
	return by, nil
}

// parseSelection also returns the selection in words.
func parseSelection(c *cli.Context) (selection store.Selection, words []string, err error) {
	name := c.String("tz")
	if strings.EqualFold(name, "UTC") {
		name = "UTC"
	}
	// A report must name its zone, which "Local" does not.
	if selection.Zone, err = time.LoadLocation(name); err != nil || name == "Local" {
		return selection, nil, fmt.Errorf("--tz: no time zone %q; use a name such as Europe/Berlin", name)
	}
	dates := stamp.Parser{Zone: selection.Zone}
	for _, limit := range []struct {
		flag, word string
		time       *time.Time
	}{{"since", "from", &selection.Since}, {"until", "before", &selection.Until}} {
		if !c.IsSet(limit.flag) {
			continue
		}
		if *limit.time, err = metric.ParseTime(dates, c.String(limit.flag)); err != nil {
			return selection, nil, fmt.Errorf("--%s: %w", limit.flag, err)
		}
		words = append(words, limit.word+" "+unit.Time.FormatIn(float64(limit.time.UnixMicro()), selection.Zone))
	}
	if !selection.Until.IsZero() && !selection.Since.Before(selection.Until) {
		return selection, nil, errors.New("--since must be before --until, which is the first moment left out")
	}
	if selection.Filters, err = metric.ParseFilters(allOf(c, "where"), selection.Zone); err != nil {
		return selection, nil, fmt.Errorf("--where: %w", err)
	}
	return selection, append(words, allOf(c, "where")...), nil
}
