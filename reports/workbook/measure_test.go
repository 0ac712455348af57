package workbook

import (
	"slices"
	"testing"
)

func TestABlockFollowsTheEndOfALongOne(t *testing.T) {
	// A page holds 25 of these rows, so the first block leaves 2 on the second page.
	heights := slices.Repeat([]float64{pageHeight / 25}, 60)
	if got := pageBreaks([]int{0, 28, 40}, heights, []float64{pageWidth}); !slices.Equal(got, []int{40}) {
		t.Errorf("pages break at the rows %v, want only 40", got)
	}
}
