package main

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/hindcast/hindcast/analyze/cost"
	"github.com/hindcast/hindcast/analyze/focus"
	"github.com/hindcast/hindcast/analyze/invoice"
	"github.com/hindcast/hindcast/internal/atomicfile"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/reports"
	"github.com/hindcast/hindcast/reports/data"
	"github.com/hindcast/hindcast/reports/doc"
	"github.com/urfave/cli/v2"
)

// bookkeeping is what the cost command exchanges with finance's own books.
type bookkeeping struct {
	question  cost.Question
	invoice   *invoice.Invoice // may be nil
	focusPath string           // may be ""
}

// parseBookkeeping reads the invoice at once, so that a fault in it does not wait for the logs.
func parseBookkeeping(c *cli.Context, q cost.Question, in input, out output) (b bookkeeping, err error) {
	b = bookkeeping{question: q, focusPath: c.String("focus")}
	switch {
	case c.IsSet("invoice") && (c.IsSet("since") || c.IsSet("until")): // which would pass for days missing from the logs
		return b, usagef("with --invoice, choose the days with --period, not --since or --until")
	case !c.IsSet("focus"):
	case !strings.EqualFold(filepath.Ext(b.focusPath), ".csv"):
		return b, usagef("--focus: end the name in .csv")
	case out.writes(b.focusPath):
		return b, usagef("--focus and -o name the same file")
	}
	if err := protect(append(in.paths(), c.String("invoice")), append([]string{b.focusPath}, out.paths...)...); err != nil || !c.IsSet("invoice") {
		return b, err
	}
	b.invoice, err = invoice.Read(c.String("invoice"), q.Currency, in.logs.options.Dates)
	return b, err
}

// keep adds the reconciliation to the statement's document, and writes the FOCUS file.
func (b bookkeeping) keep(ctx context.Context, view *store.View, statement *cost.Statement, d *doc.Document) error {
	period := statement.Charged.In(view.Zone)
	if b.invoice != nil {
		billed := period
		if b.question.Period == (cost.Days{}) { // the logs may end before the invoice does, or run on
			billed = b.invoice.Period(view.Zone, period)
		}
		r, err := b.invoice.Reconcile(ctx, view, billed, b.question.ExchangeRate)
		if err != nil {
			return err
		}
		reports.AddReconciliation(d, r)
	}
	if b.focusPath == "" {
		return nil
	}
	rows, notes, err := focus.Export(ctx, view, focus.Options{
		Period: period, By: b.question.By, Currency: b.question.Currency, Rate: b.question.ExchangeRate,
	})
	if err != nil {
		return err
	}
	d.Notes = append(d.Notes, notes...)
	return atomicfile.WriteAll(ctx, atomicfile.File{Path: b.focusPath, Write: func(w io.Writer) error { return data.WriteCSV(w, rows, time.UTC) }})
}
