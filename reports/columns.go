package reports

import (
	"strings"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

// Columns is the document that says what each column of d's tables holds.
func Columns(d *doc.Document) *doc.Document {
	text := func(name, label string) table.Field { return metric.Field(name, label, unit.Text, "", "") }
	columns := table.New("columns", text("table", "Table"), text("column", "Column"), text("type", "Type"), text("meaning", "Meaning"))
	for _, t := range d.Tables {
		for _, c := range t.Columns {
			columns.Append(t.Name, c.Name, typeOf(c.Unit), strings.TrimSuffix(strings.TrimSuffix(c.Label, ".")+". "+c.Help, ". "))
		}
	}
	return List(d.Command, columns, d.Zone)
}

// typeOf names a unit as programs get it.
func typeOf(u unit.Unit) string {
	switch u {
	case unit.Text:
		return "text"
	case unit.Flag:
		return "boolean"
	case unit.Share, unit.Change:
		return "fraction"
	case unit.Time:
		return "time"
	case unit.Date:
		return "day"
	case unit.Month:
		return "month"
	case unit.USD:
		return "USD"
	case unit.Money:
		return "money"
	case unit.Milliseconds, unit.Seconds, unit.Days, unit.TPS, unit.Bytes:
		return u.Symbol()
	default:
		return "number"
	}
}
