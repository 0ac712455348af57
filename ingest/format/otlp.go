package format

import (
	"slices"

	"github.com/hindcast/hindcast/ingest/jsonscan"
)

func otlpJSON() *Format {
	return &Format{
		Name:      "otlp-json",
		Title:     "OpenTelemetry traces as OTLP/JSON",
		Export:    "Add a file exporter to the Collector, or save a trace from Tempo or from Jaeger's API v3",
		Recorded:  true,
		Tells:     spansTell,
		Lacks:     spansLack,
		signature: []string{"resourceSpans|resource_spans|batches"},
		read:      otlpTraces.read,
	}
}

func otlpJSONLogs() *Format {
	return &Format{
		Name:      "otlp-logs",
		Title:     "OpenTelemetry events as OTLP/JSON",
		Export:    "Add a file exporter to the Collector's logs pipeline",
		Tells:     "tokens, from GenAI events; tokens and durations, from Claude Code and Codex",
		Lacks:     "durations in GenAI events",
		signature: []string{"resourceLogs|resource_logs"},
		read:      otlpLogs.read,
	}
}

// An otlpSignal is the keys that lead to one kind of record, in each of their spellings.
type otlpSignal struct {
	resources, scopes, records []string
	readRecord                 func(*otlpReader)
}

var (
	otlpTraces = otlpSignal{
		resources:  []string{"resourceSpans", "resource_spans", "batches"},
		scopes:     []string{"scopeSpans", "scope_spans", "instrumentationLibrarySpans"},
		records:    []string{"spans"},
		readRecord: (*otlpReader).readSpan,
	}
	otlpLogs = otlpSignal{
		resources:  []string{"resourceLogs", "resource_logs"},
		scopes:     []string{"scopeLogs", "scope_logs", "instrumentationLibraryLogs"},
		records:    []string{"logRecords", "log_records"},
		readRecord: (*otlpReader).readLogRecord,
	}
)

func (signal *otlpSignal) read(p *Parser) (bool, error) {
	reader := otlpReader{Parser: p, signal: signal, s: &p.scanner, lines: lineCounter{entry: p.entry}}
	return reader.readExport(), nil
}

// An otlpReader walks one OTLP/JSON document, in either of protobuf's spellings of keys.
type otlpReader struct {
	*Parser
	signal   *otlpSignal
	s        *jsonscan.Scanner
	resource []attribute
	found    bool
	lines    lineCounter
}

func (r *otlpReader) readExport() bool {
	for key := range r.s.Members() {
		if slices.Contains(r.signal.resources, key) {
			r.found = r.found || key != "batches" // which is too common a word to go by
			for range r.s.Elements() {
				r.readResource()
			}
		}
	}
	return r.found
}

func (r *otlpReader) readResource() {
	r.resource = r.resource[:0]
	var (
		early    *jsonscan.Scanner // at spans that came before their resource
		resolved bool
	)
	for key := range r.s.Members() {
		switch {
		case key == "resource":
			resolved = true
			for key := range r.s.Members() {
				if key == "attributes" {
					r.readAttributes(func(a attribute) { r.resource = append(r.resource, a) })
				}
			}
		case slices.Contains(r.signal.scopes, key):
			if r.found = true; resolved {
				r.readScopes()
			} else {
				early = new(*r.s)
			}
		}
	}
	if early != nil {
		r.s, early = early, r.s
		r.readScopes()
		r.s = early
	}
}

func (r *otlpReader) readScopes() {
	for range r.s.Elements() {
		for key := range r.s.Members() {
			if slices.Contains(r.signal.records, key) {
				for range r.s.Elements() {
					r.signal.readRecord(r)
				}
			}
		}
	}
}

func (r *otlpReader) readLogRecord() {
	record := logRecord{line: r.lines.at(r.s.Offset()), attributes: r.resource}
	var body, observed string
	for key := range r.s.Members() {
		switch key {
		case "timeUnixNano", "time_unix_nano":
			record.time = textOf(r.s.Value())
		case "observedTimeUnixNano", "observed_time_unix_nano":
			observed = textOf(r.s.Value())
		case "eventName", "event_name":
			record.name = textOf(r.s.Value())
		case "traceId", "trace_id":
			record.trace = textOf(r.s.Value())
		case "spanId", "span_id":
			record.span = textOf(r.s.Value())
		case "body":
			body = textOf(r.readAnyValue())
		case "attributes":
			r.readAttributes(func(a attribute) { record.attributes = append(record.attributes, a) })
		}
	}
	r.resource = record.attributes[:len(r.resource)] // which keeps the memory for the next
	if r.s.Err() == nil {
		record.resolve(body, observed)
		r.addLogRecord(&record)
	}
}

func (r *otlpReader) readSpan() {
	offset := r.s.Offset()
	sp := r.beginSpan(r.lines.at(offset), r.resource)
	for key := range r.s.Members() {
		switch key {
		case "traceId", "trace_id":
			sp.trace = textOf(r.s.Value())
		case "spanId", "span_id":
			sp.id = textOf(r.s.Value())
		case "parentSpanId", "parent_span_id":
			sp.parent = textOf(r.s.Value())
		case "traceState", "trace_state":
			sp.traceState = r.s.Value().Text()
		case "name":
			sp.name = r.s.Value().Text()
		case "kind":
			sp.setKind(r.s.Value().Text())
		case "startTimeUnixNano", "start_time_unix_nano":
			sp.start = textOf(r.s.Value())
		case "endTimeUnixNano", "end_time_unix_nano":
			sp.end = textOf(r.s.Value())
		case "attributes":
			r.readAttributes(r.setAttribute)
		case "events":
			for range r.s.Elements() {
				r.readEvent(&sp)
			}
		case "droppedEventsCount", "dropped_events_count":
			sp.lostEvents = toFloat(r.s.Value().Text()) > 0
		case "status":
			r.readStatus(&sp)
		}
	}
	if r.found = r.found || sp.start != ""; r.s.Err() == nil {
		r.addSpan(&sp, r.entry.Text[offset:r.s.Offset()])
	}
}

func (r *otlpReader) readStatus(sp *span) {
	for key := range r.s.Members() {
		switch key {
		case "code":
			sp.setStatus(r.s.Value().Text())
		case "message":
			sp.message = r.s.Value().Text()
		}
	}
}

func (r *otlpReader) readEvent(sp *span) {
	var name, time string
	for key := range r.s.Members() {
		switch key {
		case "name":
			name = r.s.Value().Text()
		case "timeUnixNano", "time_unix_nano":
			time = textOf(r.s.Value())
		case "attributes":
			r.readAttributes(r.setEventAttribute)
		}
	}
	sp.event(name, time)
}

func (r *otlpReader) readAttributes(set func(attribute)) {
	for range r.s.Elements() {
		start := *r.s
		a, ok := readUsualAttribute(r.s)
		if !ok {
			*r.s = start
			a = r.readAttribute()
		}
		set(a)
	}
}

// readUsualAttribute reads an attribute as the Collector spells it, in half the time. They are most of a log.
func readUsualAttribute(s *jsonscan.Scanner) (a attribute, ok bool) {
	if !s.Accept(`{"key":`) {
		return a, false
	}
	a.key = s.Value().Text()
	if !s.Accept(`,"value":{"stringValue":`) && !s.Accept(`,"value":{"intValue":`) {
		return a, false
	}
	a.value = s.Value()
	return a, a.value.Kind > jsonscan.Null && s.Accept("}}")
}

func (r *otlpReader) readAttribute() (a attribute) {
	for key := range r.s.Members() {
		switch key {
		case "key":
			a.key = r.s.Value().Text()
		case "value":
			a.value = r.readAnyValue()
		}
	}
	return a
}

func (r *otlpReader) readAnyValue() (value jsonscan.Value) {
	for range r.s.Members() { // one of stringValue, intValue and so on
		if v := r.s.Value(); v.Kind > jsonscan.Null {
			value = v
		}
	}
	return value
}
