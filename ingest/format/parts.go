package format

import (
	"cmp"
	"sync"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/request"
)

// A part describes an object within an entry.
type part func() *mapping

// describePart takes the part's rules, and other paths that code reads.
func describePart(rules []rule, uses ...string) part {
	return sync.OnceValue(func() *mapping { return newMapping(rules, uses, false) })
}

// read fills r from the scanner's next value.
func (pt part) read(s *jsonscan.Scanner, r *row) {
	r.reset(pt())
	r.selector.Read(s, r.values)
}

// each yields the row of each element of a JSON array. The row is reused.
func (pt part) each(array string, visit func(index int, r *row)) {
	var (
		s jsonscan.Scanner
		r row
	)
	s.Reset(array)
	for i := range s.Elements() {
		pt.read(&s, &r)
		visit(i, &r)
	}
}

// addParts adds the usage in each element of an array to a call, without making
// it a request of its own. refine may mend a part, or mark it as not an attempt.
func (p *Parser) addParts(pt part, call *request.Record, array string, refine func(*draft, *row)) {
	if array == "" {
		return
	}
	pt.each(array, func(i int, r *row) {
		d := draft{Record: request.Record{Origin: call.Origin}}
		err := d.fill(r, p.spelling)
		if refine(&d, r); d.notAttempt {
			return
		}
		if err = cmp.Or(err, d.finish(p.out)); err != nil {
			p.out.reject(call.Line, err)
			return
		}
		for label, name := range call.Labels {
			d.Labels[label] = cmp.Or(d.Labels[label], name)
		}
		d.Outcome, d.Tier, d.Start, d.Dated = request.UsageOnly, call.Tier, call.Start, call.Dated
		d.Key, d.Anonymous = fingerprint("part", int64(call.Key[0]), int64(call.Key[1]), int64(i)), call.Anonymous
		d.Role, d.Trace = request.WholeRequest, d.Key[0]
		p.out.Records = append(p.out.Records, d.Record)
	})
}

// addEarlier adds the nth failed attempt that a call's entry tells of, and returns
// it to be filled in. The call must have a requestID.
func (p *Parser) addEarlier(call *request.Record, nth int) *request.Record {
	failure := request.Record{Origin: call.Origin, Role: call.Role, Trace: call.Trace, Anonymous: call.Anonymous}
	failure.Key = fingerprint("earlier", int64(call.Key[0]), int64(call.Key[1]), int64(nth))
	failure.Labels, failure.Start, failure.Dated, failure.Outcome = call.Labels, call.Start, call.Dated, request.OtherError
	p.out.Records = append(p.out.Records, failure)
	return &p.out.Records[len(p.out.Records)-1]
}

// countAt returns the whole number at a path. Anything else is unknown.
func (r *row) countAt(path string, limit float64) request.Count {
	if text := r.text(path); text != "" {
		if n := toFloat(text); checkCount(n, limit) == nil {
			return request.Some(int32(n))
		}
	}
	return request.Count{}
}

// attemptsListed returns the length of the list at a path, unless it is empty or absurd.
func (r *row) attemptsListed(path string) request.Count {
	list := r.text(path)
	if list == "" {
		return request.Count{}
	}
	var (
		s jsonscan.Scanner
		n int32
	)
	s.Reset(list)
	for range s.Elements() {
		n++
	}
	if n == 0 || n > maxAttempts {
		return request.Count{}
	}
	return request.Some(n)
}
