package metric_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/metric"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/storetest"
)

func TestEachRequestIsChargedToOneTagGroup(t *testing.T) {
	const log = `model,cost_usd,tags
app:decoy,1,prod;app:web
m,2,app:web;prod
m,4,app=web
m,8,prod;app: cli;app:web
m,16,myapp:web
m,32,
`
	for _, test := range []struct {
		by    string
		where []string
		want  map[string]float64
	}{
		{"tag", nil, map[string]float64{"app:web,prod": 3, "app=web": 4, "app: cli,app:web,prod": 8, "myapp:web": 16, "": 32}},
		{"tag:app", nil, map[string]float64{"web": 7, "cli,web": 8, "": 48}},
		{"tag:a.p", nil, map[string]float64{"": 63}},
		{"tag:app", []string{"tag=prod"}, map[string]float64{"web": 3, "cli,web": 8}},
		{"tag:app", []string{"tag!=prod"}, map[string]float64{"web": 4, "": 48}},
		{"tag:app", []string{"tag=app:web,prod"}, map[string]float64{"web": 3}},
		{"tag:app", []string{"tag:app=web"}, map[string]float64{"web": 7}},
		{"tag", []string{"tag:app="}, map[string]float64{"myapp:web": 16, "": 32}},
	} {
		by, err := metric.ParseDimension(test.by)
		storetest.Must(t, err)
		filters, err := metric.ParseFilters(test.where, time.UTC)
		storetest.Must(t, err)
		query := metric.Query{By: []metric.Dimension{by}, Metrics: []metric.Metric{metric.Cost}}
		groups, err := query.Run(t.Context(), storetest.Select(t, log, store.Selection{Filters: filters}))
		storetest.Must(t, err)
		got := map[string]float64{}
		for row := range groups.Rows() {
			got[row.Text(by.Field)] = metric.Cost.Of(row)
		}
		if !maps.Equal(got, test.want) {
			t.Errorf("by %s where %v: %v, want %v", test.by, test.where, got, test.want)
		}
	}
}

func TestATagThatIsInThousandsOfSets(t *testing.T) {
	var log strings.Builder
	log.WriteString("model,cost_usd,tags\n")
	for i := range 3300 {
		fmt.Fprintf(&log, "m,%d,customer:%d;env:%d\n", i%3+1, i, i%3)
	}
	by, err := metric.ParseDimension("tag:env")
	storetest.Must(t, err)
	filters, err := metric.ParseFilters([]string{"tag:env!=1"}, time.UTC)
	storetest.Must(t, err)
	batch := metric.NewBatch(storetest.Select(t, log.String(), store.Selection{Filters: filters}))
	tables, err := batch.AddTogether(t.Context(), metric.Query{By: []metric.Dimension{by}, Metrics: []metric.Metric{metric.Cost}})
	storetest.Must(t, err)
	if got := fmt.Sprint(tables[0].Column(by.Field).Texts, tables[0].Column(metric.Cost.Field).Numbers); got != "[0 2] [1100 3300]" {
		t.Errorf("got %s", got)
	}
}
