package format

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/request"
	"github.com/zeebo/xxh3"
)

// The hashes in this file are stored, and compared across imports. Changing
// one changes the schema.

// hashID reduces an id to a number that is never 0.
func hashID(id string) uint64 { return max(xxh3.HashString(id), 1) }

// fingerprint reduces some text and numbers to a record's Key.
func fingerprint(text string, numbers ...int64) [2]uint64 {
	var buffer [64]byte
	packed := buffer[:0]
	for _, n := range numbers {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(n))
	}
	sum := xxh3.HashString128Seed(text, xxh3.Hash(packed))
	return [2]uint64{sum.Lo, sum.Hi}
}

// minUniqueID is the length of the shortest id that is trusted by itself. A
// shorter one may be a row number, which the next file uses again.
const minUniqueID = 16

// identify gives a row its Key, Role and Trace. content returns the whole entry.
func (d *draft) identify(file *File, content func() string) {
	began := int64(d.Start.OrZero())
	withFigures := func(id string) [2]uint64 {
		// A request has one answer, which two logs may number differently.
		var failure int64
		if d.Outcome.Failed() {
			failure = int64(d.Number.OrZero())
		}
		return fingerprint(id, began, int64(d.Duration.OrZero()), int64(d.Outcome),
			int64(d.Input.OrZero()), int64(d.Output.OrZero()), failure)
	}
	switch id, chain := d.texts[entryID], d.texts[requestID]; {
	case d.Key != [2]uint64{}: // the format has chosen it
	case len(id) >= minUniqueID && !d.Outcome.Failed():
		// Some servers reuse ids, so the second in which the call began counts too.
		d.Key = fingerprint(id, began/int64(request.Second))
	case len(id) >= minUniqueID && d.Dated:
		d.Key = fingerprint(id, began/int64(request.Second), int64(d.End().OrZero()/request.Millisecond))
	case id+chain != "" && (d.Dated || !d.Outcome.Failed()):
		d.Key = withFigures(cmp.Or(id, chain))
	case d.Dated:
		d.Key, d.Anonymous = fingerprint(content()), true
	default:
		// With no time either, equal entries are common. They are copies only at
		// the same place in a file that begins the same.
		d.Key, d.Anonymous = fingerprint(content(), int64(file.Beginning), d.Line), true
	}
	switch {
	case d.texts[requestID] != "":
		d.Role, d.Trace = request.AttemptRow, hashID(d.texts[requestID])
	case d.texts[traceID] != "":
		d.Role, d.Trace = request.TracedAttempt, hashID(d.texts[traceID])
	default:
		d.Role, d.Trace = request.WholeRequest, d.Key[0]
	}
}

// keyByFigures sets the Key from an id that other calls may share, and the
// figures as the log has them.
func (d *draft) keyByFigures(id string) {
	d.Key = fingerprint(id, int64(d.Start.OrZero()), int64(d.end.OrZero()), int64(d.Duration.OrZero()),
		int64(d.Input.OrZero()), int64(d.Output.OrZero()), int64(d.Number.OrZero()))
}

// maxLabel is the longest name that is stored. Anything longer is not a name,
// and may be a prompt in the wrong column.
const maxLabel = 256

// safeLabel returns a name, or a digest of it if it should not be stored.
func safeLabel(name string) string {
	if len(name) > maxLabel || len(name) >= 16 && (strings.HasPrefix(name, "sk-") || strings.HasPrefix(name, "Bearer ")) {
		return digest(name)
	}
	if name == "" || utf8.ValidString(name) { // which is far quicker to find out
		return name
	}
	return strings.ToValidUTF8(name, "\ufffd")
}

// randomRun matches the long unbroken stretch that keys have and aliases do not.
var randomRun = regexp.MustCompile(`[A-Za-z0-9]{20}|^(sk|pk|rk|gsk|hf|xai|pplx)[-_]|^AIza`)

// safeAlias is safeLabel for a column that may hold the key itself.
func safeAlias(alias string) string {
	if strings.HasPrefix(alias, "sk-") || len(alias) >= 20 && randomRun.MatchString(alias) {
		return digest(alias)
	}
	return safeLabel(alias)
}

// digest stands in for a secret: enough to tell two apart, and no more.
func digest(secret string) string {
	if secret == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(secret))
	return "#" + hex.EncodeToString(sum[:5])
}
