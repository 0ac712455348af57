package store_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/ingest"
	"github.com/hindcast/hindcast/internal/store"
	"github.com/hindcast/hindcast/internal/synth"
)

func load(t *testing.T, s *store.Store, lines []string) {
	t.Helper()
	files, err := ingest.Find([]string{writeFile(t, "log.jsonl", strings.Join(lines, ""))})
	must(t, err)
	_, err = ingest.Load(t.Context(), s, files, ingest.Options{})
	must(t, err)
}

// truth returns requests, attempts, output tokens and the time spent before last attempts.
func truth(calls []synth.Call) string {
	var attempts, output int
	var waited int64
	for _, c := range calls {
		attempts, waited = attempts+len(c.Attempts), waited+c.Last().Start.Sub(c.Start()).Microseconds()
		if c.Last().OK() {
			output += c.Last().Output
		}
	}
	return fmt.Sprint(len(calls), attempts, output, waited)
}

// everything is all that is known of each attempt but where it was read.
const everything = `
	SELECT priced.* EXCLUDE (row_id, source, line, linked, provider, team, key, session, service)
		REPLACE (models.name AS model, users.name AS "user")
	FROM priced LEFT JOIN names models ON models.code = model LEFT JOIN names users ON users.code = "user"
	ORDER BY fingerprint, number`

func TestImportsInPiecesEqualOneImport(t *testing.T) {
	story := synth.Week()
	story.Requests = 3000
	var calls []synth.Call
	for c := range story.Calls() {
		if !c.CacheHit && (len(c.Attempts) > 1 || len(calls)%2 == 1) {
			calls = append(calls, c)
		}
	}
	for name, write := range map[string]func(io.Writer) error{
		"litellm": func(w io.Writer) error { return synth.WriteLiteLLM(w, slices.Values(calls), synth.LiteLLMOptions{}) },
		"otlp": func(w io.Writer) error {
			return synth.WriteOTLP(w, slices.Values(calls), synth.OTLPOptions{SelfHosted: "qwen"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log strings.Builder
			must(t, write(&log))
			// Each service exports its own spans, so those of one trace can part.
			split := strings.ReplaceAll(log.String(), `,{"resource":`, "]}\n"+`{"resourceSpans":[{"resource":`)
			lines := slices.Collect(strings.Lines(split))

			whole := newStore(t)
			load(t, whole, lines)
			v := view(t, whole, store.Selection{})
			checkRows(t, v, "SELECT count(*) FILTER (is_request), count(*), sum(output_tokens), "+
				"sum(waited_us) FILTER (is_request) FROM facts", truth(calls))
			want := rows(t, v, everything)

			for seed := range uint64(2) {
				path := importInPieces(t, rand.New(rand.NewPCG(seed, 0)), lines, seed == 1)
				s, err := store.Open(t.Context(), path)
				must(t, err)
				if got := rows(t, view(t, s, store.Selection{}), everything); !slices.Equal(got, want) {
					t.Errorf("seed %d: the %d attempts differ from the %d of one import", seed, len(got), len(want))
				}
				must(t, s.Close())
			}
		})
	}
}

// importInPieces shuffles lines and imports them in three parts, with some delivered twice.
func importInPieces(t *testing.T, random *rand.Rand, lines []string, large bool) (path string) {
	t.Helper()
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	path = filepath.Join(t.TempDir(), "store.duckdb")
	half := len(lines) / 2
	first, second := 1+random.IntN(half), half+random.IntN(half)
	for _, piece := range [][]string{lines[:first], lines[first/2 : second], lines[second-5:]} {
		must(t, store.Update(t.Context(), path, func(s *store.Store) error {
			if s.SetAssemblyPage(32); large {
				s.ActLarge()
			}
			load(t, s, piece)
			return nil
		}))
	}
	return path
}
