package metric

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/stats"
	"github.com/hindcast/hindcast/internal/store"
	"golang.org/x/sync/errgroup"
)

// A pass reads a view once, and sorts the values that several queries need into their groups.
type pass struct {
	guide   pilot
	columns []string // SQL; the first is the weight
	sorters []*sorter
}

// A sorter collects the values of one part.
type sorter struct {
	part
	where, group int // columns of the pass
	slots        groupIndex
	collectors   []*collector
}

// A collector has a sieve for each row of a part.
type collector struct {
	target
	column int
	busy   sync.Mutex
	sieves []stats.Sieve
}

func newPass(parts []part, guide pilot) *pass {
	p := &pass{guide: guide, columns: []string{"exact_weight"}}
	for _, part := range parts {
		s := &sorter{
			part: part, slots: newGroupIndex(len(part.rows)),
			where: p.column("(" + cmp.Or(part.Where, "true") + ")::BOOLEAN"), group: p.column(groupOf(part.keySQL())),
		}
		for slot, row := range part.rows {
			s.slots.add(part.groups[row], slot)
		}
		for _, t := range part.targets() {
			s.collectors = append(s.collectors,
				&collector{target: t, column: p.column("(" + t.value + ")::DOUBLE"), sieves: make([]stats.Sieve, len(part.rows))})
		}
		p.sorters = append(p.sorters, s)
	}
	return p
}

// column returns the index of a column, which DuckDB then computes once however many need it.
func (p *pass) column(sql string) int {
	if !slices.Contains(p.columns, sql) {
		p.columns = append(p.columns, sql)
	}
	return slices.Index(p.columns, sql)
}

func (p *pass) run(ctx context.Context, view *store.View) error {
	var by []Dimension
	for _, s := range p.sorters {
		by = With(by, s.By...)
	}
	query := fmt.Sprintf("SELECT %s FROM %s attempt%s WHERE true", strings.Join(p.columns, ", "), store.Facts, joins(by))
	if where := p.sorters[0].where; !slices.ContainsFunc(p.sorters, func(s *sorter) bool { return s.where != where }) {
		query += " AND " + p.columns[where] // which lets DuckDB skip row groups
	}
	guided := func(s *sorter) bool {
		return slices.ContainsFunc(s.rows, func(row int) bool { return p.guide.guides(s.sizes[row]) })
	}
	if slices.ContainsFunc(p.sorters, guided) {
		if err := view.Stream(ctx, query+" AND "+OneIn(int(p.guide), "hash(row_id)"), p.visit); err != nil {
			return err
		}
	}
	p.eachCollector(func(s *sorter, c *collector) {
		for slot, row := range s.rows {
			var sieve stats.Sieve
			if p.guide.guides(s.sizes[row]) {
				sieve = stats.NewSieve(&c.sieves[slot].Sample, c.quantiles...)
			}
			sieve.Grow(p.guide.keeps(s.sizes[row], c.target))
			c.sieves[slot] = sieve
		}
	})
	return view.Stream(ctx, query, p.visit)
}

// visit may run on several threads, which mostly find different collectors free.
func (p *pass) visit(chunk duck.Chunk) {
	weights := duck.Read[float64](chunk, 0).Values
	slots := make([]int32, chunk.Len())
	for _, s := range p.sorters {
		wanted := duck.Read[bool](chunk, s.where)
		for row, group := range duck.Read[uint64](chunk, s.group).Values {
			slots[row] = absent
			if yes, _ := wanted.At(row); yes {
				slots[row] = s.slots.find(group)
			}
		}
		for _, c := range s.collectors {
			c.add(slots, duck.Read[float64](chunk, c.column), weights)
		}
	}
}

func (c *collector) add(slots []int32, values duck.Vector[float64], weights []float64) {
	c.busy.Lock()
	defer c.busy.Unlock()
	for row, slot := range slots {
		if value, known := values.At(row); known && slot != absent {
			c.sieves[slot].Add(value, weights[row])
		}
	}
}

// fill writes the quantiles into their tables, and returns the rows that the pilot misled.
func (p *pass) fill() (missed []part) {
	var noting sync.Mutex
	misses := map[*sorter][]int{}
	p.eachCollector(func(s *sorter, c *collector) {
		for slot, row := range s.rows {
			quantiles, ok := c.sieves[slot].Quantiles(c.quantiles...)
			if !ok {
				noting.Lock()
				misses[s] = append(misses[s], row)
				noting.Unlock()
			}
			for i, quantile := range quantiles {
				c.columns[i].Numbers[row] = quantile
			}
		}
		c.sieves = nil
	})
	for s, rows := range misses {
		slices.Sort(rows)
		missed = append(missed, part{s.answer, slices.Compact(rows)})
	}
	return missed
}

func (p *pass) eachCollector(do func(*sorter, *collector)) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range p.sorters {
		for _, c := range s.collectors {
			workers.Go(func() error { do(s, c); return nil })
		}
	}
	_ = workers.Wait() // none can fail
}
