package store

import (
	"unsafe"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

type record = request.Record

// A column says how one field of a record is stored.
type column struct {
	name, sqlType string
	write, read   func(chunk duck.Chunk, index int, records []record)
}

// recordColumns is the one mapping between records and rows. Rows are all
// numbers, which DuckDB stores about twice as fast as text.
func recordColumns(names *dictionary) []column {
	columns := []column{
		plain("source", func(r *record) *uint32 { return &r.Source }),
		plain("line", func(r *record) *int64 { return &r.Line }),
		plain("fingerprint", func(r *record) *duck.Wide { return &r.Key }),
		plain("anonymous", func(r *record) *bool { return &r.Anonymous }),
		plain("role", func(r *record) *uint8 { return (*uint8)(&r.Role) }),
		plain("trace", func(r *record) *uint64 { return &r.Trace }),
		plain("span", func(r *record) *uint64 { return &r.Span }),
		plain("parent", func(r *record) *uint64 { return &r.Parent }),
		plain("response", func(r *record) *uint64 { return &r.Response }),

		optional[int64]("start_us", func(r *record) *request.Time { return &r.Start }),
		plain("dated", func(r *record) *bool { return &r.Dated }),
		plain("rough", func(r *record) *bool { return &r.Rough }),
		optional[int64]("duration_us", func(r *record) *request.Time { return &r.Duration }),
		optional[int64]("first_token_us", func(r *record) *request.Time { return &r.FirstToken }),
		optional[int64]("longest_gap_us", func(r *record) *request.Time { return &r.LongestGap }),
		optional[int64]("run_us", func(r *record) *request.Time { return &r.RunLength }),
		optional[int64]("gateway_us", func(r *record) *request.Time { return &r.Gateway }),
		optional[int64]("queue_us", func(r *record) *request.Time { return &r.Queue }),
		optional[int64]("prefill_us", func(r *record) *request.Time { return &r.Prefill }),
		optional[int64]("server_decode_us", func(r *record) *request.Time { return &r.Decode }),

		optional[int32]("input", func(r *record) *request.Count { return &r.Input }),
		optional[int32]("cache_read", func(r *record) *request.Count { return &r.CacheRead }),
		optional[int32]("cache_write", func(r *record) *request.Count { return &r.CacheWrite }),
		optional[int32]("cache_write_1h", func(r *record) *request.Count { return &r.CacheWrite1h }),
		optional[int32]("output", func(r *record) *request.Count { return &r.Output }),
		optional[int32]("reasoning", func(r *record) *request.Count { return &r.Reasoning }),

		optional[int32]("number", func(r *record) *request.Count { return &r.Number }),
		plain("waited_us", func(r *record) *int64 { return (*int64)(&r.Waited) }),
		plain("backoff_us", func(r *record) *int64 { return (*int64)(&r.Backoff) }),
		plain("superseded", func(r *record) *bool { return &r.Superseded }),
		plain("inferred", func(r *record) *bool { return &r.Inferred }),

		plain("outcome", func(r *record) *uint8 { return (*uint8)(&r.Outcome) }),
		optional[int32]("http_status", func(r *record) *request.Count { return &r.HTTPStatus }),
		plain("stream", func(r *record) *uint8 { return (*uint8)(&r.Stream) }),
		plain("tier", func(r *record) *uint8 { return (*uint8)(&r.Tier) }),
		optional[int64]("logged_pusd", func(r *record) *request.Money { return &r.Cost }),
		plain("sample_weight", func(r *record) *float64 { return &r.Weight }),
	}
	for label := range request.LabelNames {
		columns = append(columns, coded(request.Label(label), names))
	}
	return columns
}

// A position is where a field of type V lies in a record. Reaching the field through
// it is three times as quick as calling a function, which adds up over every value stored.
type position[V any] uintptr

func positionOf[V any](field func(*record) *V) position[V] {
	r := new(record)
	return position[V](uintptr(unsafe.Pointer(field(r))) - uintptr(unsafe.Pointer(r)))
}

func (p position[V]) in(r *record) *V { return (*V)(unsafe.Add(unsafe.Pointer(r), p)) }

func plain[V duck.Fixed](name string, field func(*record) *V) column {
	at := positionOf(field)
	return column{name, duck.TypeOf[V](),
		func(chunk duck.Chunk, index int, records []record) {
			values := duck.Write[V](chunk, index).Values
			for i := range records {
				values[i] = *at.in(&records[i])
			}
		},
		func(chunk duck.Chunk, index int, records []record) {
			for i, value := range duck.Read[V](chunk, index).Values {
				*at.in(&records[i]) = value
			}
		},
	}
}

// optional stores a T as a V, or as NULL where it is unknown.
func optional[V int32 | int64, T ~int32 | ~int64](name string, field func(*record) *request.Optional[T]) column {
	at := positionOf(field)
	return column{name, duck.TypeOf[V](),
		func(chunk duck.Chunk, index int, records []record) {
			blank := duck.Write[V](chunk, index)
			for i := range records {
				setOptional(blank, i, *at.in(&records[i]))
			}
		},
		func(chunk duck.Chunk, index int, records []record) {
			vector := duck.Read[V](chunk, index)
			for i := range records {
				if value, known := vector.At(i); known {
					*at.in(&records[i]) = request.Some(T(value))
				}
			}
		},
	}
}

func setOptional[V int32 | int64, T ~int32 | ~int64](blank duck.Blank[V], row int, value request.Optional[T]) {
	if v, known := value.Get(); known {
		blank.Values[row] = V(v)
	} else {
		blank.SetNull(row)
	}
}

func writeOptional[V int32 | int64, T ~int32 | ~int64, Row any](chunk duck.Chunk, index int, rows []Row, field func(*Row) *request.Optional[T]) {
	blank := duck.Write[V](chunk, index)
	for i := range rows {
		setOptional(blank, i, *field(&rows[i]))
	}
}

// coded stores a label as its code in names, where 0 is unknown.
func coded(label request.Label, names *dictionary) column {
	return column{request.LabelNames[label], duck.TypeOf[uint32](),
		func(chunk duck.Chunk, index int, records []record) {
			codes := duck.Write[uint32](chunk, index).Values
			for i := range records {
				if codes[i] = 0; records[i].Labels[label] != "" {
					codes[i] = names.code(records[i].Labels[label])
				}
			}
		},
		func(chunk duck.Chunk, index int, records []record) {
			for i, code := range duck.Read[uint32](chunk, index).Values {
				records[i].Labels[label] = names.name(code)
			}
		},
	}
}
