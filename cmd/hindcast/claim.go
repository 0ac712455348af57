package main

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/quantity"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/planner/claim"
	"github.com/hindcast/hindcast/reports"
	"github.com/urfave/cli/v2"
)

func (s *session) claimCommand() *cli.Command {
	const model, cache, hardware = "Model:", "KV cache:", "Hardware:"
	return &cli.Command{
		Name:      "claim",
		Usage:     "check a speed claim against memory bandwidth",
		UsageText: "hindcast claim [LOGS...] [OPTIONS]",
		Description: `One stream decodes no faster than bandwidth over the bytes read for a token. The speed
is --tps, or comes from a benchmark's results, which also give a card of the test's conditions.

Examples:
  hindcast claim --tps 75 --params 27B --precision 4bit --bandwidth 273GB/s
  hindcast claim --params 30B --active-params 3B --precision Q4_K_M --hardware "M4 Max"
  hindcast claim sample-traces/benchmark --params 32B --precision bf16 --hardware "H100 SXM"`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "tps", Category: inputCategory, Usage: "the claimed `SPEED` of one stream, in tokens/s"},
			databaseFlag(),
			&cli.StringFlag{Name: "params", Category: model, Usage: "the `NUMBER` of parameters, such as 27B"},
			&cli.StringFlag{Name: "active-params", Category: model, Usage: "the `NUMBER` that a token uses, in a mixture of experts"},
			&cli.StringFlag{Name: "precision", Category: model, Usage: "the weights' `FORMAT`: 4bit, fp8, bf16, Q4_K_M and so on"},
			&cli.StringFlag{Name: "context", Category: cache, Usage: "the `TOKENS` in context"},
			&cli.StringFlag{Name: "kv-bytes", Category: cache, Usage: "the cache's `SIZE` for each token, such as 256KiB"},
			&cli.StringFlag{Name: "layers", Category: cache, Usage: "the `NUMBER` of attention layers"},
			&cli.StringFlag{Name: "kv-heads", Category: cache, Usage: "the `NUMBER` of key-value heads"},
			&cli.StringFlag{Name: "head-size", Category: cache, Usage: "the `NUMBER` of dimensions in a head"},
			&cli.StringFlag{Name: "kv-precision", Category: cache, Value: "fp16", Usage: "the cache's `FORMAT`"},
			&cli.StringFlag{Name: "hardware", Category: hardware, Usage: "an accelerator's `NAME`"},
			&cli.StringFlag{Name: "bandwidth", Category: hardware, Usage: "a device's memory `BANDWIDTH`, such as 273GB/s"},
			&cli.StringFlag{Name: "memory", Category: hardware, Usage: "the `SIZE` of a device's memory, such as 24GB"},
			&cli.StringFlag{Name: "devices", Category: hardware, Value: "1", Usage: "the `NUMBER` of devices"},
			&cli.BoolFlag{Name: "list-hardware", Category: hardware, Usage: "list the accelerators known by name"},
		}, outputFlags()),
		Action: s.claim,
	}
}

func (s *session) claim(c *cli.Context) error {
	claimed, err := parseClaim(c)
	if err != nil {
		return err
	}
	var in input
	withLogs := c.Args().Present() || c.IsSet("db")
	if withLogs {
		if c.IsSet("tps") {
			return usagef("give either --tps or a benchmark's results")
		}
		if in, err = s.parseInput(c, c.Args().Slice()); err != nil {
			return err
		}
	}
	out, err := parseOutput(c, in.paths())
	if err != nil {
		return err
	}
	if c.Bool("list-hardware") {
		return s.emit(c.Context, out, reports.List("claim", claim.Accelerators(), time.UTC,
			"Bandwidth is the peak of one device, and memory the most that it is sold with. Checked: the bandwidth was compared with a published figure."))
	}
	var (
		cards *table.Table
		notes []string
	)
	if withLogs {
		err = s.withView(c.Context, in, func(view *store.View) (err error) {
			notes = analyze.SourceNotes(view)
			cards, err = claim.Cards(c.Context, view)
			return err
		})
		if err != nil {
			return err
		}
	}
	result, err := claim.Check(claimed, cards)
	if err != nil {
		return usageError{err}
	}
	result.Notes.Add(c.IsSet("layers") && !c.IsSet("kv-precision"), "The KV cache is taken to be 16-bit; --kv-precision changes that.")
	result.Notes = append(result.Notes, notes...)
	return s.emit(c.Context, out, reports.Claim(result))
}

func parseClaim(c *cli.Context) (claimed claim.Claim, err error) {
	// read returns unknown for a flag that is not given, and keeps the first error.
	read := func(flag string, parse func(string) (float64, error)) float64 {
		if !c.IsSet(flag) && c.String(flag) == "" {
			return unit.Unknown()
		}
		value, problem := parse(c.String(flag))
		if problem == nil && value == 0 && flag != "context" {
			problem = errors.New("must be more than 0")
		}
		if problem != nil {
			err = cmp.Or(err, usagef("--%s: %w", flag, problem))
		}
		return value
	}
	claimed = claim.Claim{
		Speed: read("tps", quantity.Speed.Parse), Devices: read("devices", parseWhole),
		Model: claim.Model{
			Parameters: read("params", parseParameters), Active: read("active-params", parseParameters),
			Bits: read("precision", claim.ParsePrecision), Context: read("context", quantity.Count.Parse),
			KVPerToken: claim.KVPerToken(read("layers", parseWhole), read("kv-heads", parseWhole), read("head-size", parseWhole),
				read("kv-precision", claim.ParsePrecision)),
		},
	}
	kvBytes, bandwidth, memory := read("kv-bytes", quantity.Bytes.Parse), read("bandwidth", parseBandwidth), read("memory", parseMemory)
	shaped := slices.ContainsFunc([]string{"layers", "kv-heads", "head-size", "kv-precision"}, c.IsSet)
	switch {
	case err != nil:
		return claimed, err
	case shaped && (c.IsSet("kv-bytes") || !unit.Known(claimed.KVPerToken)):
		return claimed, usagef("give the KV cache either as --kv-bytes, or as all of --layers, --kv-heads and --head-size")
	case c.IsSet("hardware") && c.IsSet("bandwidth"):
		return claimed, usagef("give either --hardware or --bandwidth")
	case c.IsSet("bandwidth"):
		claimed.Variants = []claim.Accelerator{{Bandwidth: bandwidth, Memory: memory}}
	case c.IsSet("hardware"):
		if claimed.Variants, err = claim.FindAccelerator(c.String("hardware")); err != nil {
			return claimed, usagef("--hardware: %w", err)
		}
	case c.IsSet("memory") || c.IsSet("devices"):
		return claimed, usagef("--memory and --devices need --hardware or --bandwidth")
	}
	if !shaped {
		claimed.KVPerToken = kvBytes
	}
	if c.IsSet("memory") {
		for i := range claimed.Variants {
			claimed.Variants[i].Memory = memory
		}
	}
	return claimed, nil
}

func parseWhole(text string) (float64, error) {
	n, err := quantity.Count.Parse(text)
	if err != nil || n != math.Trunc(n) {
		return 0, errors.New("must be a whole number")
	}
	return n, nil
}

// parseLarge refuses a value so small that its unit must have been left out.
func parseLarge(kind quantity.Kind, text, example string) (float64, error) {
	if value, err := kind.Parse(text); err == nil && value >= 1e6 {
		return value, nil
	}
	return 0, errors.New("write it with its unit, like " + example)
}

func parseParameters(text string) (float64, error) { return parseLarge(quantity.Count, text, "27B") }

func parseBandwidth(text string) (float64, error) {
	return parseLarge(quantity.Bytes, strings.TrimSuffix(strings.ToLower(text), "/s"), "273GB/s or 3.35TB/s")
}

// parseMemory reads GB as GiB, as makers of memory mean it.
func parseMemory(text string) (float64, error) {
	return parseLarge(quantity.Bytes, strings.NewReplacer("gb", "gib", "tb", "tib").Replace(strings.ToLower(text)), "24GB")
}
