package prefix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
	"github.com/hindcast/hindcast/internal/store"
)

const (
	// maxDistinct bounds memory, of which a distinct block takes 20 to 30 bytes.
	// A block that comes again takes none.
	maxDistinct = 50_000_000
	// pageRows is how many rows of prefix_blocks are held at once.
	pageRows = 8 * duck.RowGroupSize
)

// Load reads the prompts of the selected requests. The trace is nil if none of
// them has blocks. More than 50 million distinct blocks are an error.
func Load(ctx context.Context, view *store.View) (*Trace, error) {
	trace, err := newLoader(view).load(ctx)
	if err != nil {
		return nil, fmt.Errorf("load prompt blocks: %w", err)
	}
	return trace, nil
}

// A loader joins requests to their blocks. SQL would have to sort the blocks
// afterwards, whereas the store has those of each prompt together and in order.
type loader struct {
	view        *store.View
	maxDistinct int
	pageRows    int64

	files   map[uint32]uint32 // by source
	prompts []prompt
	keys    []key // of each prompt
	chains  map[key]*chain
	tree    tree
}

// A key finds a request's blocks. Identical entries on one line share it.
type key struct {
	source      uint32
	fingerprint duck.Wide
}

// A chain is the blocks of a key that have been read so far.
type chain struct {
	scope
	last block
}

func newLoader(view *store.View) *loader {
	return &loader{
		view: view, maxDistinct: maxDistinct, pageRows: pageRows,
		files: filesOf(view.Sources), chains: make(map[key]*chain), tree: tree{forks: make(map[edge]block)},
	}
}

// filesOf maps each source to the first that was a version of the same file.
func filesOf(sources []store.Source) map[uint32]uint32 {
	files, firsts := make(map[uint32]uint32), make(map[string]uint32)
	for _, source := range sources {
		// Standard input is another file each time.
		if _, seen := firsts[source.Location]; !seen || source.Location == "-" {
			firsts[source.Location] = source.ID
		}
		files[source.ID] = firsts[source.Location]
	}
	return files
}

func (l *loader) load(ctx context.Context) (*Trace, error) {
	rows, err := l.view.Integers(ctx, "SELECT max(rowid) + 1 FROM prefix_blocks")
	if err != nil || rows[0] == 0 {
		return nil, err
	}
	err = l.view.Scan(ctx, fmt.Sprintf(`
		SELECT source, fingerprint, line, start_us, input FROM %s
		WHERE input > 0 AND source IN (SELECT source FROM prefix_blocks)
		ORDER BY source, line, row_id`, store.Facts), l.addRequests)
	if err != nil || len(l.prompts) == 0 {
		return nil, err
	}
	for from := int64(0); from < rows[0]; from += l.pageRows {
		err := l.view.Scan(ctx, fmt.Sprintf(`
			SELECT source, fingerprint, position, block, tokens FROM prefix_blocks
			WHERE rowid >= %d AND rowid < %d ORDER BY rowid`, from, from+l.pageRows), l.addBlocks)
		if err != nil {
			return nil, err
		}
	}
	return l.trace(), nil
}

func (l *loader) addRequests(chunk duck.Chunk) error {
	fingerprints, lines := duck.Read[duck.Wide](chunk, 1).Values, duck.Read[int64](chunk, 2).Values
	starts, inputs := duck.Read[int64](chunk, 3), duck.Read[int32](chunk, 4).Values
	for row, source := range duck.Read[uint32](chunk, 0).Values {
		p := prompt{origin: origin{source, lines[row]}, input: inputs[row]}
		if start, known := starts.At(row); known {
			p.time = request.Micros(start)
		} else if n := len(l.prompts); n > 0 && l.prompts[n-1].source == source {
			p.time = l.prompts[n-1].time // the file's clock has not been seen to move
		}
		k := key{source, fingerprints[row]}
		l.prompts, l.keys = append(l.prompts, p), append(l.keys, k)
		l.chains[k] = &chain{scope: scope{file: l.files[source]}, last: none}
	}
	return nil
}

func (l *loader) addBlocks(chunk duck.Chunk) error {
	fingerprints, positions := duck.Read[duck.Wide](chunk, 1).Values, duck.Read[int32](chunk, 2).Values
	ids, tokens := duck.Read[int64](chunk, 3).Values, duck.Read[int32](chunk, 4).Values
	var c *chain // nil for a request that is not selected
	for row, source := range duck.Read[uint32](chunk, 0).Values {
		if row == 0 || positions[row] == 0 {
			c = l.chains[key{source, fingerprints[row]}]
		}
		if c == nil {
			continue
		}
		if positions[row] == 0 { // a shared key has its blocks once for each entry
			c.last, c.blockTokens = none, tokens[row]
		}
		c.last = l.tree.follow(edge{c.scope, c.last, ids[row]})
	}
	if len(l.tree.parents) > l.maxDistinct {
		return fmt.Errorf("more than %d are distinct; select fewer requests", l.maxDistinct)
	}
	return nil
}

// trace returns the prompts that have blocks, or nil if none has.
func (l *loader) trace() *Trace {
	for i, k := range l.keys {
		c := l.chains[k]
		l.prompts[i].last, l.prompts[i].blockTokens = c.last, c.blockTokens
	}
	prompts := slices.DeleteFunc(l.prompts, func(p prompt) bool { return p.last == none })
	if len(prompts) == 0 {
		return nil
	}
	// Another file may have been imported between two versions of one.
	slices.SortStableFunc(prompts, func(a, b prompt) int { return cmp.Compare(l.files[a.source], l.files[b.source]) })
	return newTrace(prompts, l.tree.parents)
}
