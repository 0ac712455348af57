package table

import (
	"fmt"
	"testing"

	"github.com/hindcast/hindcast/internal/formula"
	"github.com/hindcast/hindcast/internal/unit"
)

func TestFold(t *testing.T) {
	count := func(name string) Field { return Field{Name: name, Unit: unit.Count} }
	whole := New("t", Field{Name: "name"}, count("sum"), count("median"), count("partial"), count("zero or unknown"), count("live"))
	unknown, live := unit.Unknown(), formula.Input(1)
	whole.Append("a", 1, 1, 1, 1, live)
	whole.Append("b", 2, 2, 2, 0, live)
	whole.Append("c", 4, 4, unknown, unknown, live)
	whole.Append("d", 8, 8, 8, 0, live)
	adds := func(f Field) bool { return f.Name != "median" }

	if whole.Fold(4, adds) != whole {
		t.Error("a table that fits was folded")
	}
	for _, folded := range []*Table{whole.Fold(2, adds), whole.Fold(3, adds).Fold(2, adds)} {
		got := fmt.Sprint(folded.Len(), folded.Folded, folded.Row(1).Values(folded.Fields()...))
		if want := "2 3 [ 14 NaN 10 NaN NaN]"; got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
