package plots

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"

	"github.com/hindcast/hindcast/internal/unit"
	"github.com/hindcast/hindcast/reports/doc"
)

func pngOf(t *testing.T, c doc.Chart) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := WritePNG(&file, c, time.UTC); err != nil {
		t.Error(err)
	}
	return file.Bytes()
}

// longestRuns returns the most pixels of each colour in a row, and in a column.
func longestRuns(t *testing.T, c doc.Chart) map[doc.Colour]image.Point {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(pngOf(t, c)))
	if err != nil {
		t.Fatal(err)
	}
	colourAt := func(p image.Point) doc.Colour {
		c := color.RGBAModel.Convert(img.At(p.X, p.Y)).(color.RGBA)
		return doc.Colour(c.R)<<16 | doc.Colour(c.G)<<8 | doc.Colour(c.B)
	}
	longest := map[doc.Colour]image.Point{}
	size := img.Bounds().Size()
	down := make([]int, size.X)
	for y := range size.Y {
		across := 0
		for x := range size.X {
			colour := colourAt(image.Pt(x, y))
			if colour == paper {
				continue
			}
			if colour != colourAt(image.Pt(x-1, y)) {
				across = 0
			}
			if colour != colourAt(image.Pt(x, y-1)) {
				down[x] = 0
			}
			across++
			down[x]++
			longest[colour] = image.Pt(max(longest[colour].X, across), max(longest[colour].Y, down[x]))
		}
	}
	return longest
}

func TestBarsAreProportional(t *testing.T) {
	for kind, length := range map[doc.ChartKind]func(image.Point) float64{
		doc.StackedBars: func(p image.Point) float64 { return float64(p.X) },
		doc.Columns:     func(p image.Point) float64 { return float64(p.Y) },
	} {
		runs := longestRuns(t, chartOf(kind, names("Model", "a"),
			numbers("One", unit.Count, 100), numbers("Three", unit.Count, 300), numbers("Minus two", unit.Count, -200)))
		one := length(runs[doc.Blue])
		for colour, times := range map[doc.Colour]float64{doc.Orange: 3, doc.Green: 2} {
			if got := length(runs[colour]) / one; !(math.Abs(got-times) < 0.06) {
				t.Errorf("kind %d: bar %s is %.2f times the first, want %v", kind, colour.Hex(), got, times)
			}
		}
	}
}

func TestDashedLineLetsAnotherShowThrough(t *testing.T) {
	c := chartOf(doc.Lines, numbers("Day", unit.Days, 0, 30), numbers("A", unit.Count, 5, 5), numbers("B", unit.Count, 5, 5))
	c.Panels[0].Series[0].Dashed = true
	runs := longestRuns(t, c)
	for _, colour := range []doc.Colour{doc.Blue, doc.Orange} {
		// The legend has the longest unbroken stroke, at two pixels to the point.
		if run := runs[colour].X; run == 0 || run > 2*strokeLength {
			t.Errorf("colour %s runs unbroken for %d pixels", colour.Hex(), run)
		}
	}
}

func TestIsolatedPointIsVisible(t *testing.T) {
	c := chartOf(doc.Lines, numbers("Day", unit.Days, 0, 1, 2), numbers("Requests", unit.Count, unknown, 5, unknown))
	if run := longestRuns(t, c)[doc.Blue]; run.X < 6 || run.Y < 6 {
		t.Errorf("the dot measures %v pixels", run)
	}
}

// With or without a font for them, ideographs must leave ink.
func TestIdeographsAreNeverBlank(t *testing.T) {
	c := chartOf(doc.Columns, names("Model"), numbers("Requests", unit.Count))
	c.Title = "延迟"
	if longestRuns(t, c)[strongInk] == (image.Point{}) {
		t.Error("the title is blank")
	}
}

func TestBoxesAreExplained(t *testing.T) {
	for name, want := range map[string]bool{"客服": true, "support": false} {
		d := standalone(chartOf(doc.StackedBars, names("Team", name), numbers("Cost", unit.USD, 1)), time.UTC)
		before := len(d.labels)
		d.explainBoxes(func() *opentype.Font { return findFont(t.TempDir()) })
		if explained := len(d.labels) > before; explained != want {
			t.Errorf("%s: explained is %t", name, explained)
		}
	}
}

func TestChineseIsNotDrawnWithJapaneseForms(t *testing.T) {
	if fallbackFont() == nil {
		t.Skip("no font for Chinese is installed")
	}
	if family, err := fallbackFont().Name(nil, sfnt.NameIDFamily); err != nil || strings.HasSuffix(family, " JP") {
		t.Errorf("the font is %s: %v", family, err)
	}
}

func TestConcurrentImagesAreEqual(t *testing.T) {
	c := samples()[0]
	images := make([][]byte, 3)
	var group sync.WaitGroup
	for i := range images {
		group.Go(func() { images[i] = pngOf(t, c) })
	}
	group.Wait()
	for _, other := range images[1:] {
		if !bytes.Equal(other, images[0]) {
			t.Error("images of one chart differ")
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, c := range samples() {
		for format, write := range map[string]func(io.Writer, doc.Chart, *time.Location) error{"png": WritePNG, "svg": WriteSVG} {
			b.Run(format+"/"+c.Name, func(b *testing.B) {
				for b.Loop() {
					if err := write(io.Discard, c, time.UTC); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
