// Package prose writes the words around the tables that people read.
package prose

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/diag"
)

// Count spells a number of things, as in "1,200 rows".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// AppendHeading appends a line, escaped, and in bold if there is colour.
func AppendHeading(dst []byte, text string, color bool) []byte {
	if color {
		return fmt.Appendf(dst, "\x1b[1m%s\x1b[0m\n", diag.Escape(text))
	}
	return fmt.Appendf(dst, "%s\n", diag.Escape(text))
}

// AppendRest appends a line that says how many things a list leaves out, if it does.
func AppendRest(dst []byte, indent string, n int64, noun string) []byte {
	if n == 0 {
		return dst
	}
	return fmt.Appendf(dst, "%s… and %s\n", indent, Count(n, "more "+noun))
}
