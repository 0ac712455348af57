package plots

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"time"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/hindcast/hindcast/reports/doc"
)

// dpi gives two image pixels to each pixel of the drawing, which stays sharp on
// dense screens and on slides.
const dpi = 2 * 72

// WritePNG writes c as a PNG image, with instants in zone. Chinese, Japanese
// and Korean need a font on the system; without one they are drawn as boxes, with a note.
func WritePNG(w io.Writer, c doc.Chart, zone *time.Location) error {
	d := standalone(c, zone)
	d.explainBoxes(fallbackFont)
	canvas := &raster{Canvas: vgimg.NewWith(vgimg.UseWH(vg.Length(d.width), vg.Length(d.height())), vgimg.UseDPI(dpi))}
	d.paint(canvas)
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, canvas.Image())
}

// explainBoxes adds a note if some character is in no font.
func (d *drawing) explainBoxes(fallback func() *opentype.Font) {
	if slices.ContainsFunc(d.labels, func(l label) bool {
		return strings.ContainsFunc(l.text, func(r rune) bool { return !hasGlyph(l.style.face().Face, r) && !hasGlyph(fallback(), r) })
	}) {
		d.y += panelGap
		d.paragraph("□ is a character for which no font was found. The SVG file and the page have the full names. "+
			"For Chinese, Japanese or Korean, install Noto Sans CJK and run hindcast again.", captionStyle)
	}
}

// A raster is gonum's image canvas with text of its own: gonum leaves a blank
// for any character that the font lacks, and resamples every glyph.
type raster struct {
	*vgimg.Canvas
	colour color.Color
}

func (r *raster) SetColor(c color.Color) {
	r.colour = c
	r.Canvas.SetColor(c)
}

func (r *raster) FillString(face font.Face, at vg.Point, text string) {
	_, height := r.Size()
	builtIn := face.FontFace(dpi)
	drawer := xfont.Drawer{Dst: r.Image(), Src: image.NewUniform(r.colour)}
	for _, char := range text {
		drawer.Face, drawer.Dot = builtIn, fixed.Point26_6{X: dots(at.X), Y: dots(height - at.Y)}
		at.X += advance(face, char)
		switch {
		case hasGlyph(face.Face, char):
		case hasGlyph(fallbackFont(), char):
			drawer.Face = (&font.Face{Font: face.Font, Face: fallbackFont()}).FontFace(dpi)
		default:
			char = '□'
		}
		drawer.DrawString(string(char))
	}
}

func dots(l vg.Length) fixed.Int26_6 { return fixed.Int26_6(l.Dots(dpi) * 64) }
