package jsonscan

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text   string
		err    error
		offset int
	}{
		{`[NaN, Infinity, -Infinity]`, nil, 26},
		{`{"a":1,}`, ErrSyntax, 7},
		{`{"a":01}`, ErrSyntax, 6},
		{`["\x"]`, ErrSyntax, 3},
		{"[\"a\nb\"]", ErrSyntax, 3},
		{`[-NaN]`, ErrSyntax, 2},
		{strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth), nil, 2 * MaxDepth},
		{strings.Repeat("[", MaxDepth+1), ErrDepth, MaxDepth},
	} {
		s := Scanner{text: c.text}
		if s.Value(); !errors.Is(s.Err(), c.err) || s.Offset() != c.offset {
			t.Errorf("%.30q: %v at %d; want %v at %d", c.text, s.Err(), s.Offset(), c.err, c.offset)
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const text = `{"a": [true, false, null, NaN, -Infinity, -1.5e+3], "b\u00e9\n": {}}`
	for n := range len(text) {
		s := Scanner{text: text[:n]}
		if s.Value(); !errors.Is(s.Err(), ErrTruncated) {
			t.Errorf("%q: %v", text[:n], s.Err())
		}
	}
}

func TestUnreadValuesAreSkipped(t *testing.T) {
	s := Scanner{text: `{"skip": {"x": [1]}, "list": [[0], "b", 2], "scalar": 3, "end": null}`}
	var got []string
	for key := range s.Members() {
		if got = append(got, key); key == "skip" {
			continue
		}
		for i := range s.Elements() {
			if i == 1 {
				got = append(got, s.Value().Text())
			}
		}
	}
	if want := []string{"skip", "list", "b", "scalar", "end"}; s.Err() != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, s.Err(), want)
	}
}

func TestSelector(t *testing.T) {
	selector := Selector{Loose: true}
	paths := []string{"usage/in", "usage/In", "list/1/n", "quoted/n", "missing"}
	for slot, path := range paths {
		selector.Add(path, slot)
	}
	slots := make([]Value, len(paths))
	selector.Read(&Scanner{text: `{"USAGE": {"in": 1}, "list": [{"n": 2}, {"n": 3}], "quoted": "{\"n\": \"é\"}"}`}, slots)
	for slot, want := range []string{"1", "", "3", "é", ""} {
		if got := slots[slot].Text(); got != want {
			t.Errorf("%s: got %q; want %q", paths[slot], got, want)
		}
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": "x\"\ud83d\ude00 and more than eight bytes", "b": {"a": -0.5e1, "c": [1, {"a": null}]}}`,
		`{"\u0061": [true], "b": {"c": [false]}} `, `[1, 2,]`, `{"a":1}x`, "\"\x7f\xff\"", `1.e2`, `"\u12g4"`,
		`{"a": "` + strings.Repeat(`long \\\"\u00e9\n`, 12) + `"}`,
	} {
		f.Add(seed)
	}
	paths := [][]string{{"a"}, {"b", "a"}, {"b", "c"}}
	var selector Selector
	for slot, path := range paths {
		selector.Add(strings.Join(path, "/"), slot)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, slots := Scanner{text: text}, make([]Value, len(paths))
		selector.Read(&s, slots)
		valid := s.Err() == nil && s.Offset() == len(text)
		if errors.Is(s.Err(), ErrDepth) || valid && (strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")) {
			return
		}
		if valid != json.Valid([]byte(text)) {
			t.Fatalf("%q: valid is %t, but not to encoding/json (%v)", text, valid, s.Err())
		}
		// The selector looks into strings and into each of repeated keys, which encoding/json does not.
		document, isObject := decode(text).(map[string]any)
		_, quoted := document["b"].(string)
		if !valid || !isObject || quoted || !utf8.ValidString(text) || countKey(text, "b") > 1 {
			return
		}
		for slot, path := range paths {
			var want any = document
			found := false
			for _, key := range path {
				object, _ := want.(map[string]any)
				want, found = object[key]
			}
			value := slots[slot]
			var got any = value.Text()
			if value.Kind != String {
				got = decode(value.Text())
			}
			if found != (value.Kind != Absent) || !reflect.DeepEqual(got, want) {
				t.Errorf("%q at %q: got %#v; want %#v", text, path, got, want)
			}
		}
	})
}

// decode returns nil for what is not JSON.
func decode(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func countKey(object, wanted string) (n int) {
	for key := range (&Scanner{text: object}).Members() {
		if key == wanted {
			n++
		}
	}
	return n
}

// Blocks must find what a byte at a time finds, wherever in them an escape or a fault lies.
func TestLongStringsAgreeWithEncodingJSON(t *testing.T) {
	check := func(content string) {
		t.Helper()
		text := `"` + content + `"` + strings.Repeat(" ", blockSize)
		s := Scanner{text: text}
		got := s.Value().Text()
		var want string
		err := json.NewDecoder(strings.NewReader(text)).Decode(&want)
		syntax, _ := errors.AsType[*json.SyntaxError](err)
		if (err == nil) != (s.Err() == nil) || syntax != nil && int(syntax.Offset)-1 != s.Offset() ||
			err == nil && utf8.ValidString(text) && got != want {
			t.Fatalf("%q: got %q, %v at %d; want %q, %v", text, got, s.Err(), s.Offset(), want, err)
		}
	}
	for at := 48; at < 48+2*blockSize; at++ {
		for c := range 256 {
			for _, before := range []string{"", `\`, `\u`, `\u00a`} {
				check(strings.Repeat("x", at) + before + string([]byte{byte(c)}) + "000")
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\\`, `\\`, `\"`, `\n`, `\u4e2D`, `\ud83d`, `\ude00`, `\b\f\r\t\/`, "u", "a", "é", "plain text"}
	for range 20_000 {
		var content strings.Builder
		for range random.IntN(100) {
			content.WriteString(pieces[random.IntN(len(pieces))])
		}
		check(content.String())
		check(content.String()[random.IntN(content.Len()+1):] + content.String()[:random.IntN(content.Len()+1)])
	}
}

func TestKeysThatHashAlike(t *testing.T) {
	var keys Keys[int]
	name := func(n int) string { return fmt.Sprintf("the same %03d beginning and end", n) }
	for n := range 100 {
		keys.Set(name(n), n+1)
	}
	keys.Set("", -1)
	for n := range 100 {
		if got := keys.Get(name(n)); got != n+1 {
			t.Errorf("%s: got %d", name(n), got)
		}
	}
	if absent, empty := keys.Get(name(100)), keys.Get(""); absent != 0 || empty != -1 {
		t.Errorf("got %d for an absent key and %d for the empty one", absent, empty)
	}
}
