package plots

import (
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/hindcast/hindcast/reports/doc"
)

// WriteSVG writes c as an SVG file, with instants in zone.
func WriteSVG(w io.Writer, c doc.Chart, zone *time.Location) error {
	_, err := io.WriteString(w, svgElement(c, standalone(c, zone)))
	return err
}

// InlineSVG returns c as an svg element that is safe to put in an HTML page.
// Its title and caption are there for screen readers; the page must show them.
func InlineSVG(c doc.Chart, zone *time.Location, width Width) string {
	return svgElement(c, embedded(c, zone, width))
}

// svgRoot replaces gonum's root element, which has no accessible name and
// cannot stand inside HTML.
const svgRoot = `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g"` +
	` font-family="'Liberation Sans', Arial, Helvetica, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"` +
	` text-rendering="geometricPrecision" stroke-linejoin="round">
<title>%[3]s</title>
<desc>%[4]s</desc>
<g%[5]s`

// gonum names one font on every label, and a browser without it would fall back
// to a serif. Labels cannot contain this, since their quotes are escaped.
const fixedFont = `style="font-family:Liberation Sans;font-variant:normal;`

func svgElement(c doc.Chart, d *drawing) string {
	canvas := vgsvg.New(vg.Length(d.width), vg.Length(d.height()))
	d.paint(canvas)
	var file strings.Builder
	_, _ = canvas.WriteTo(&file) // a Builder never fails
	_, marks, _ := strings.Cut(file.String(), "<g")
	return fmt.Sprintf(svgRoot, d.width, d.height(),
		html.EscapeString(printable(c.Title)), html.EscapeString(printable(c.Caption)),
		strings.ReplaceAll(marks, fixedFont, `style="`))
}
