package doc

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

func TestUnknownFiguresAreLeftOutWithTheirReason(t *testing.T) {
	figures := table.New("figures",
		table.Field{Name: "side", Label: "Side"},
		table.Field{Name: "cost", Label: "Cost", Unit: unit.USD, Missing: "there is no price"},
		table.Field{Name: "low", Label: "Low", Unit: unit.Count, Missing: "there are no counts"},
		table.Field{Name: "high", Label: "High", Unit: unit.Count, Missing: "there are no counts"})
	figures.Append("before", 1.5, unit.Unknown(), unit.Unknown())
	figures.Append("after", unit.Unknown(), unit.Unknown(), unit.Unknown())

	layout := Grid{Table: figures, Transposed: true}.Layout(time.UTC)
	if !slices.Equal(layout.Header, []string{"Side", "before", "after"}) ||
		layout.Height != 1 || !slices.Equal(layout.Line(0), []string{"Cost", "$1.50", unit.Dash}) {
		t.Errorf("layout %+v", layout)
	}
	want := []string{"Cost: unknown where there is no price.", "Low; High: unknown, because there are no counts."}
	if got := Gaps(figures); !slices.Equal(got, want) {
		t.Errorf("Gaps = %q", got)
	}
}
