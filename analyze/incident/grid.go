package incident

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/analyze"
	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/table"
	"github.com/hindcast/hindcast/internal/unit"
)

// The dimensions of a group, in the order in which one is preferred as the name of a scope.
const (
	byModel = iota
	byTeam
	byProvider
	dimensions
)

var dimensionNames = [dimensions]string{"model", "team", "provider"}

// A group is the codes of its names.
type group [dimensions]uint32

// others stands for the names beyond the busiest few of a dimension.
const others = math.MaxUint32

// A grid is the traffic in cells, and what is usual for it.
type grid struct {
	view          *store.View
	period        analyze.Period
	origin, width request.Micros
	bins          int

	names      map[uint32]string
	kept       [dimensions][]uint32
	norms      map[uint32]norm // by model
	listsTries bool            // failed attempts have rows of their own
	groups     []group
	cells      [][]cell // by group, in order of time
	scopes     []*scope // the first is all the traffic

	dayOffset int                       // bins from the midnight before the logs, in the user's zone
	leftOut   int                       // incidents beyond the worst few
	searched  bool                      // the incidents are known, and marked in the cells
	asked     map[question]bool         // whether each is widespread
	likeness  [][2*nearDays + 1]float64 // of each day to those around it
	series    [signals][]*series        // by scope
}

// A cell is the sums over one group's attempts in one bin.
type cell struct {
	sums
	bin     int
	unusual bool // it is in an incident
}

// SQL over the facts.
const (
	uncachedSQL = "greatest(coalesce(input, 0) - coalesce(cache_read, 0), 0)"
	replySQL    = "greatest(coalesce(output, 1) - 1, 0)"
	queueSQL    = "coalesce(phase_queue_us, 0)"
	splitSQL    = "(decode_us IS NOT NULL AND e2e_us IS NOT NULL)"
	// leadSQL is an answer's time apart from queueing and measured decoding.
	leadSQL = "greatest(e2e_us - coalesce(decode_us, 0) - " + queueSQL + ", 1000)"
)

const leastRequests = 200

// ErrTooFew is for logs that are sound, but too short to draw anything from.
var ErrTooFew = Unsuitable(fmt.Sprintf("telling usual from unusual takes at least %d requests, over at least half an hour", leastRequests))

func readGrid(ctx context.Context, view *store.View, window Window) (g *grid, err error) {
	g = &grid{view: view, asked: map[question]bool{}}
	if g.period, err = analyze.FindPeriod(ctx, view); err != nil {
		return nil, err
	}
	switch {
	case g.period.Empty:
		return nil, Unsuitable("there are no single requests to investigate")
	case !g.period.Dated:
		return nil, Unsuitable("the logs have no dates, so they cannot show when anything happened")
	}
	combinations, err := g.survey(ctx)
	if err != nil {
		return nil, err
	}
	g.chooseBins(combinations, window)
	if err := g.readCells(ctx); err != nil {
		return nil, err
	}
	g.listScopes()
	if g.total(g.scopes[0], span{0, g.bins}, everything)[rows] < leastRequests || g.bins < 4*g.binsIn(shortest) {
		return nil, ErrTooFew
	}
	g.compareDays()
	return g, nil
}

func number(name string) table.Field { return table.Field{Name: name, Unit: unit.Number} }

// sum runs a query, and returns its keys and aggregates as columns. Unknown is 0.
func (g *grid) sum(ctx context.Context, where string, keys []string, aggregates ...string) (columns [][]float64, err error) {
	query := metric.Query{Name: "traffic over time", Where: where}
	for i, key := range keys {
		query.By = append(query.By, metric.NewDimension(number(fmt.Sprint("key", i)), key))
	}
	for i, aggregate := range aggregates {
		query.Metrics = append(query.Metrics, metric.New(number(fmt.Sprint("sum", i)), "coalesce("+aggregate+", 0)"))
	}
	t, err := query.Run(ctx, g.view)
	if err != nil {
		return nil, err
	}
	for _, column := range t.Columns {
		columns = append(columns, column.Numbers)
	}
	return columns, nil
}

// thousandths makes a value whole, so that its sum does not depend on the order of rows.
func thousandths(value string) string { return "(1000 * (" + value + "))::BIGINT" }

func logarithm(value string) string { return thousandths("ln(" + value + ")") }

// survey finds the names that are followed and each model's pace, and counts the groups.
func (g *grid) survey(ctx context.Context) (combinations int, err error) {
	const mostNames, sampled = 40, 500_000
	columns, err := g.sum(ctx, "in_period", dimensionNames[:], "count(*)", "count(*) FILTER (superseded)")
	if err != nil {
		return 0, err
	}
	counts, total := columns[dimensions], 0.0
	g.listsTries = slices.Max(columns[dimensions+1]) > 0
	var codes []uint32
	for d := range dimensions {
		byCode := map[uint32]float64{}
		for i, code := range columns[d] {
			byCode[uint32(code)], total = byCode[uint32(code)]+counts[i], total+counts[i]/dimensions
		}
		g.kept[d] = slices.SortedFunc(maps.Keys(byCode), func(a, b uint32) int { return cmp.Or(cmp.Compare(byCode[b], byCode[a]), cmp.Compare(a, b)) })
		g.kept[d] = g.kept[d][:min(len(byCode), mostNames)]
		codes = append(codes, g.kept[d]...)
	}
	if g.names, err = g.view.Names(ctx, codes); err != nil {
		return 0, err
	}
	combinations = min(len(counts), mostNames*mostNames)

	octave := func(tokens string) string { return "floor(log2(" + tokens + " + 1))" }
	columns, err = g.sum(ctx, fmt.Sprintf("e2e_us IS NOT NULL AND hash(start_us) %% %d = 0", max(int(total)/sampled, 1)),
		[]string{g.key(byModel), splitSQL + "::INTEGER", octave(uncachedSQL), octave(replySQL)},
		"count(*)", "avg("+uncachedSQL+")", "avg("+replySQL+")", "avg("+logarithm(leadSQL)+")", "avg("+logarithm("tpot_ns / 1000")+")")
	if err != nil {
		return 0, err
	}
	type bins struct{ leads, decodes, wholes []sizeBin }
	all := map[uint32]bins{}
	for i, model := range columns[0] {
		b, bin := all[uint32(model)], sizeBin{columns[4][i], columns[5][i], columns[6][i], math.Exp(columns[7][i] / 1000)}
		if columns[1][i] == 1 {
			b.leads, b.decodes = append(b.leads, bin), append(b.decodes, sizeBin{answers: bin.answers, took: math.Exp(columns[8][i] / 1000)})
		} else {
			b.wholes = append(b.wholes, bin)
		}
		all[uint32(model)] = b
	}
	g.norms = map[uint32]norm{}
	for _, model := range append(slices.Clone(g.kept[byModel]), others) {
		g.norms[model] = newNorm(all[model].leads, all[model].decodes, all[model].wholes)
	}
	return combinations, nil
}

func list(codes []uint32) string {
	return strings.Trim(strings.Join(strings.Fields(fmt.Sprint(codes)), ", "), "[]")
}

// key returns SQL for an attempt's code in a dimension.
func (g *grid) key(dimension int) string {
	return fmt.Sprintf("CASE WHEN %s IN (%s) THEN %[1]s ELSE %[3]d END", dimensionNames[dimension], list(g.kept[dimension]), uint32(others))
}

// chooseBins takes five minutes, or less for a short log, or more where that would be too many cells.
func (g *grid) chooseBins(groups int, window Window) {
	const mostBins, mostCells = 12_000, 1_500_000
	length := g.period.LastStart - g.period.From
	for _, minutes := range []request.Micros{1, 5, 10, 15, 30, 60, 120, 240, 480, 1440} {
		g.width = minutes * request.Minute
		if bins := int(length / g.width); (minutes > 1 || length <= request.Day) && bins <= mostBins && bins*groups <= mostCells {
			break
		}
	}
	var aligned request.Micros
	if !window.Since.IsZero() {
		aligned = request.Micros(window.Since.UnixMicro())
	}
	g.origin = g.period.From - ((g.period.From-aligned)%g.width+g.width)%g.width
	g.bins = int((g.period.LastStart-g.origin)/g.width) + 1
}

func (g *grid) readCells(ctx context.Context) error {
	if err := g.listOpenings(ctx); err != nil {
		return err
	}
	keys := []string{g.key(0), g.key(1), g.key(2), fmt.Sprintf("(start_us - %d) // %d", g.origin, g.width), "(" + opensSession + ")::INTEGER"}
	columns, err := g.sum(ctx, "is_attempt AND "+g.during(&scope{}, span{0, g.bins}), keys, g.aggregates()...)
	if err != nil {
		return err
	}
	for i, bin := range columns[dimensions] {
		if of := groupAt(columns, i); i == 0 || of != g.groups[len(g.groups)-1] {
			g.groups, g.cells = append(g.groups, of), append(g.cells, nil)
		}
		cells := &g.cells[len(g.cells)-1]
		if len(*cells) == 0 || (*cells)[len(*cells)-1].bin != int(bin) {
			*cells = append(*cells, cell{bin: int(bin)})
		}
		var part sums
		for column := range part {
			part[column] = columns[len(keys)+column][i]
		}
		if opening := columns[dimensions+1][i] == 1; opening {
			part.forget(missShare)
		}
		(*cells)[len(*cells)-1].add(part, 1)
	}
	return nil
}

// groupAt reads a row of a query whose first keys are the dimensions.
func groupAt(columns [][]float64, row int) (of group) {
	for d := range of {
		of[d] = uint32(columns[d][row])
	}
	return of
}
