package workbook

import (
	"github.com/hindcast/hindcast/internal/plaintext"
	"github.com/xuri/excelize/v2"
)

// Widths are in Excel's unit, a digit of the default font.
const (
	pixelsPerWidth  = 8
	padding         = 3   // of a cell: its indent and margins
	minColumnWidth  = 13  // leaves room for what a changed input may bring
	maxColumnWidth  = 48  // longer text wraps
	maxAmongFigures = 20  // and sooner if it is aligned with figures
	minSpanWidth    = 48  // of text that runs on to the right edge
	pageWidth       = 128 // fills a landscape page at about full size
	// proseDensity is how many characters of a sentence fit in a unit of width. It
	// is on the low side, because a spare line does less harm than a hidden one.
	proseDensity = 1.2
	boldWidth    = 1.08 // times that of regular text
)

// Heights are in points.
const (
	rowHeight   = 18
	lineSpacing = 1.3 // times the font size
	rowPadding  = rowHeight - lineSpacing*fontSize
	// pageHeight is the room on a landscape A4 page, less a row to spare. Letter has more.
	pageHeight = 500
)

// columnWidths makes each column wide enough for its numbers and short texts,
// and the sheet wide enough for the text that spans it.
func (s *sheet) columnWidths() []float64 {
	var widths []float64
	spanStart := -1 // the last column in which spanning text starts
	for _, row := range s.rows {
		for i, c := range row() {
			if c.spans {
				spanStart = max(spanStart, i)
				continue
			}
			if i == len(widths) {
				widths = append(widths, minColumnWidth)
			}
			widths[i] = max(widths[i], c.columnWidth())
		}
	}
	if spanStart < 0 && s.isData {
		return widths
	}
	if lack := max(pageWidth-sum(widths), minSpanWidth-sum(widths[max(spanStart, 0):])); lack > 0 {
		widths = append(widths, lack)
	}
	return widths
}

// columnWidth is the room that c asks for.
func (c cell) columnWidth() float64 {
	text, isText := c.value.(string)
	most := float64(maxColumnWidth)
	if c.style.right {
		most = maxAmongFigures
	}
	switch {
	case !isText:
		return min(float64(c.width+padding), excelize.MaxColumnWidth)
	case c.style.role == headerRole:
		// A label takes two lines rather than widen a column of short figures.
		return min(float64(plaintext.TwoLineWidth(text)+padding), most)
	}
	return min(float64(c.width+padding), most)
}

// fittedHeight returns the height that shows all the text of a row. Spreadsheets do
// not work it out for merged cells, and page breaks depend on it.
func fittedHeight(cells []cell, widths []float64) float64 {
	height := float64(rowHeight)
	for i, c := range cells {
		text, isText := c.value.(string)
		if !isText {
			continue
		}
		look, width := looks[c.style.role], widths[i]-padding
		if c.spans {
			width = (sum(widths[i:]) - padding) * proseDensity
			if look.bold {
				width /= boldWidth
			}
		}
		lines := len(plaintext.Wrap(text, int(width*fontSize/look.size)))
		height = max(height, float64(lines)*look.size*lineSpacing+rowPadding)
	}
	return min(height, excelize.MaxRowHeight)
}

// pageBreaks returns the index of each row that should start a printed page, so
// that no block is cut which would fit on one.
func pageBreaks(blocks []int, heights, widths []float64) []int {
	room := pageHeight * max(1, sum(widths)/pageWidth) // a wide sheet is printed smaller
	var breaks []int
	top := 0
	for i, start := range blocks {
		end := len(heights)
		if i+1 < len(blocks) {
			end = blocks[i+1] - 1
		}
		for row := top; row < start; row++ { // a block that was longer than a page has broken by itself
			if sum(heights[top:row+1]) > room {
				top = row
			}
		}
		// The first block stays with the title, whatever its size.
		if i > 0 && sum(heights[top:end]) > room {
			breaks, top = append(breaks, start), start
		}
	}
	return breaks
}

func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}
