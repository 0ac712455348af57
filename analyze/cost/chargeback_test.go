package cost

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/metric"
)

func TestAMultitudeOfAccountsAddsUp(t *testing.T) {
	t.Parallel()
	const users, unpricedUsers, rate = mostListed + 500, 7, 7.1
	var log strings.Builder
	tokens := 0
	for user := range users {
		model, input := "small", 1+user*7919%20_000
		if user < unpricedUsers {
			model = "nameless"
		} else {
			tokens += input
		}
		fmt.Fprintf(&log, ",%s,,u%d,200,%d,0,0\n", model, user, input)
	}
	user, _ := metric.ParseDimension("user")
	s := run(t, header+log.String(), prices, nil, func(q *Question) { q.By, q.ExchangeRate = []metric.Dimension{user}, rate })

	want := int(math.Round(float64(tokens) / 1e6 * rate * 100))
	shown := column(s.Shown, "amount")
	for name, amounts := range map[string][]float64{
		"chargeback": column(s.Chargeback, "amount")[:users-unpricedUsers], "accounts": column(s.Accounts, "amount"),
		"rows shown": shown[:len(shown)-1], "total shown": shown[len(shown)-1:],
	} {
		if got := cents(amounts); got != want {
			t.Errorf("%s: %d cents, want %d", name, got, want)
		}
	}
	if s.Chargeback.Len() != users || s.Accounts.Len() != mostListed+1 || s.Accounts.Folded != users-mostListed {
		t.Fatalf("%d rows, and %d with formulas of which the last stands for %d", s.Chargeback.Len(), s.Accounts.Len(), s.Accounts.Folded)
	}
	if last := s.Chargeback.Row(users - 1); !math.IsNaN(last.Number(Amount)) || last.Number(metric.Unpriced.Field) != 1 {
		t.Errorf("the last account, which has no price, is %v", last.Values(s.Chargeback.Fields()...))
	}
	for _, formulas := range s.Accounts.Columns[1:] {
		plain := s.Chargeback.Column(formulas.Field).Numbers
		for row, value := range formulas.Numbers[:mostListed] {
			if !(math.Abs(value-plain[row]) <= 1e-7*value) {
				t.Fatalf("%s in row %d is %v by formula, and %v without", formulas.Name, row, value, plain[row])
			}
		}
	}
}
