package workload

import (
	"cmp"
	"slices"
)

// Attempts come from the database in any order. Dice are drawn by position, so
// everything is first put in an order that depends only on what was logged.

func (l *Reading) sortClasses() {
	byName := func(a, b Class) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Tier, b.Tier))
	}
	sorted, places := slices.SortedFunc(slices.Values(l.Classes), byName), make([]int32, len(l.Classes))
	for i, class := range l.Classes {
		place, _ := slices.BinarySearchFunc(sorted, class, byName)
		places[i] = int32(place)
	}
	for i := range l.Attempts {
		l.Attempts[i].Class = places[l.Attempts[i].Class]
	}
	l.Classes = sorted
}

// sortAttempts sorts the rows, and moves each attempt to its row's place.
func (l *Reading) sortAttempts() {
	slices.SortFunc(l.rows, func(a, b row) int {
		if a.began != b.began {
			return cmp.Compare(a.began, b.began)
		}
		x, y := &l.Attempts[a.attempt], &l.Attempts[b.attempt]
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.waited, b.waited), cmp.Compare(rank(x), rank(y)),
			cmp.Compare(x.Outcome, y.Outcome), cmp.Compare(x.Duration.OrZero(), y.Duration.OrZero()))
	})
	// Following each cycle of the permutation saves a second copy of the attempts.
	for first := range int32(len(l.rows)) {
		for at := first; l.rows[at].attempt != at; {
			from := l.rows[at].attempt
			if l.rows[at].attempt = at; from == first {
				break
			}
			l.swap(at, from)
			at = from
		}
	}
}

func (l *Reading) swap(i, j int32) {
	l.Attempts[i], l.Attempts[j] = l.Attempts[j], l.Attempts[i]
	if l.Origins != nil {
		l.Origins[i], l.Origins[j] = l.Origins[j], l.Origins[i]
	}
}

// rank puts a request's last attempt last, where their times cannot.
func rank(a *Attempt) int {
	if a.Superseded {
		return 0
	}
	return 1
}
