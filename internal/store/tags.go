package store

import (
	"context"
	"fmt"
	"regexp"

	"github.com/hindcast/hindcast/internal/duck"
	"github.com/hindcast/hindcast/internal/request"
)

// TagPrefix and a key name the dimension of that key's values.
const TagPrefix = "tag:"

// TagValues returns SQL for a table like names, of the sets of tags that give
// key a value. The name is that value, or all of them if there are several.
func TagValues(key string) string {
	pattern := fmt.Sprintf(`(?:^|%[1]s)%[2]s *[:=] *([^%[1]s]+)`, request.TagSeparator, regexp.QuoteMeta(key))
	return fmt.Sprintf(`(SELECT code, array_to_string(regexp_extract_all(names.name, %[1]s, 1), '%[2]s') AS name
		FROM names WHERE regexp_matches(names.name, %[1]s))`, duck.Quote(pattern), request.TagSeparator)
}

// TagTable names the table that DefineTag makes. It has TagValues, and least_code: the first of the sets with the same value.
func TagTable(key string) string { return fmt.Sprintf("tag_%x", key) }

// DefineTag makes a key's TagTable, unless that is there. Searching a million names takes too long to do in each query.
func (v *View) DefineTag(ctx context.Context, key string) error {
	return v.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE IF NOT EXISTS %s AS SELECT *, min(code) OVER (PARTITION BY name) AS least_code FROM %s",
		TagTable(key), TagValues(key)))
}
