package scalar

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"mrspec/internal/base/column"
)

// likenessFunctions tell whether texts that differ in their bytes are the same, or nearly.
func likenessFunctions() []Function {
	return []Function{{
		name: "normalize", signature: "normalize(s)", risk: OnlySize,
		doc:     "The text in Unicode's form NFC, in which a letter and its accent are one character where they can be.",
		example: `len(normalize("e\u0301"))`, result: "1",
		forms: []form{takes(column.StringType, plain(normalize), aString)},
	}, {
		name: "unaccent", signature: "unaccent(s)", risk: OnlySize,
		doc:     "The text in NFC without the accents of Latin, Greek and Cyrillic letters, and without the strokes of ø, ł, đ and ħ.",
		example: `unaccent("Łódź, Malmö")`, result: "Lodz, Malmo",
		forms: []form{takes(column.StringType, plain(unaccent), aString)},
	}, {
		name: "levenshtein", signature: "levenshtein(a, b)",
		doc:     "How many characters must be added, removed or replaced to turn `a` into `b`. Each may have up to 10,000.",
		example: `levenshtein("kitten", "sitting")`, result: "3",
		forms: []form{takes(column.IntType, plain(editDistance), aString, aString)},
	}, {
		name: "md5", signature: "md5(s)", risk: OnlySize,
		doc:     "The MD5 hash of the UTF-8 bytes of `s`, as 32 hexadecimal digits.",
		example: `md5("abc")[:8]`, result: "90015098",
		forms: []form{takes(column.StringType, plain(md5Hash), aString)},
	}}
}

func normalize(c *Call) {
	var composed []byte // apart from the rows before, whose last letter must not take this one's accent
	for i := range c.rows {
		composed = norm.NFC.Append(composed[:0], c.Args[0].Bytes(i)...)
		c.keepText(i, append(c.Out.Data, composed...))
	}
}

func unaccent(c *Call) {
	const stroked, unstroked = "øØłŁđĐħĦ", "oOlLdDhH" // each of the first takes two bytes
	var apart, bare []byte
	for i := range c.rows {
		apart, bare = norm.NFD.Append(apart[:0], c.Args[0].Bytes(i)...), bare[:0]
		for _, r := range string(apart) {
			switch {
			case r >= 0x300 && r <= 0x36f: // the marks of other scripts are vowels, and the like
			case r >= utf8.RuneSelf && strings.ContainsRune(stroked, r):
				bare = append(bare, unstroked[strings.IndexRune(stroked, r)/2])
			default:
				bare = utf8.AppendRune(bare, r)
			}
		}
		c.keepText(i, append(c.Out.Data, norm.NFC.Bytes(bare)...))
	}
}

func editDistance(c *Call) {
	const most = 10_000 // the work is the product of the lengths
	for i := range c.rows {
		a, b := c.Args[0].Bytes(i), c.Args[1].Bytes(i)
		if max(utf8.RuneCount(a), utf8.RuneCount(b)) > most {
			c.fail(i, fmt.Errorf("a text has more than %d characters; compare their starts, as in s[:1000]", most))
			continue
		}
		c.Out.Ints[i] = int64(levenshtein.ComputeDistance(string(a), string(b)))
	}
}

func md5Hash(c *Call) {
	for i := range c.rows {
		sum := md5.Sum(c.Args[0].Bytes(i))
		c.keepText(i, hex.AppendEncode(c.Out.Data, sum[:]))
	}
}
