package scalar

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
)

func textOperators() []Function {
	test := func(name, doc, example string, f func(s, part []byte) bool) Function {
		return Function{
			name: name, signature: "s " + name + " part", operator: true, doc: doc, example: example, result: "true", risk: NoFailure,
			forms: testForms(f), hints: []hint{{aList, "; to search a list, write x in list"}},
		}
	}
	return []Function{
		test("contains", "Whether `part` occurs in `s`. `not` may stand before this and the next four operators.", `"haystack" contains "st"`, bytes.Contains),
		test("startsWith", "Whether `s` starts with `part`.", `"/api/v1" startsWith "/api"`, bytes.HasPrefix),
		test("endsWith", "Whether `s` ends with `part`.", `"a.csv" not endsWith ".tsv"`, bytes.HasSuffix),
		{
			name: "matches", signature: "s matches pattern", operator: true, risk: NoFailure,
			doc:     "Whether a regular expression, in [RE2 syntax](https://pkg.go.dev/regexp/syntax), matches anywhere in `s`.",
			example: `"13800138000" matches "^[0-9]+$"`, result: "true",
			forms: []form{takes(column.BoolType, prepareMatches, aString, aString)},
		},
	}
}

func textFunctions() []Function {
	return []Function{{
		name: "len", signature: "len(x)", risk: NoFailure,
		doc:     "The number of characters in a string, or of elements in a list.",
		example: `len("héllo")`, result: "5",
		forms: []form{takes(column.IntType, plain(countCharacters), aString), takes(column.IntType, cheap(plain(countElements)), aList)},
	}, {
		name: "lower", signature: "lower(s)", risk: OnlySize,
		doc:     "`s` in lower case.",
		example: `lower("École")`, result: "école",
		forms: []form{takes(column.StringType, plain(changeCase('A', unicode.ToLower)), aString)},
	}, {
		name: "upper", signature: "upper(s)", risk: OnlySize,
		doc:     "`s` in upper case.",
		example: `upper("école")`, result: "ÉCOLE",
		forms: []form{takes(column.StringType, plain(changeCase('a', unicode.ToUpper)), aString)},
	}, {
		name: "trim", signature: "trim(s[, characters])", risk: NoFailure,
		doc:     "`s` without white space, or without any of `characters`, at either end.",
		example: `trim("--a-b-", "-")`, result: "a-b",
		forms: []form{
			takes(column.StringType, plain(cut(func(s, _ []byte) []byte { return bytes.TrimSpace(s) })), aString),
			takes(column.StringType, plain(cut(func(s, set []byte) []byte { return bytes.Trim(s, string(set)) })), aString, aString),
		},
	}, {
		name: "trimPrefix", signature: "trimPrefix(s, prefix)", risk: NoFailure,
		doc:     "`s` without `prefix`, if it starts with it.",
		example: `trimPrefix("+8613800", "+86")`, result: "13800",
		forms: []form{takes(column.StringType, plain(cut(bytes.TrimPrefix)), aString, aString)},
	}, {
		name: "trimSuffix", signature: "trimSuffix(s, suffix)", risk: NoFailure,
		doc:     "`s` without `suffix`, if it ends with it.",
		example: `trimSuffix("june.xls", ".xls")`, result: "june",
		forms: []form{takes(column.StringType, plain(cut(bytes.TrimSuffix)), aString, aString)},
	}, {
		name: "hasPrefix", signature: "hasPrefix(s, prefix)", risk: NoFailure,
		doc:     "The same as `s startsWith prefix`.",
		example: `hasPrefix("abc", "ab")`, result: "true",
		forms: testForms(bytes.HasPrefix),
	}, {
		name: "hasSuffix", signature: "hasSuffix(s, suffix)", risk: NoFailure,
		doc:     "The same as `s endsWith suffix`.",
		example: `hasSuffix("abc", "ab")`, result: "false",
		forms: testForms(bytes.HasSuffix),
	}, {
		name: "indexOf", signature: "indexOf(s, part)", risk: NoFailure,
		doc:     "The number of characters before the first `part` in `s`, or -1 if there is none.",
		example: `indexOf("世界人", "人")`, result: "2",
		forms: []form{takes(column.IntType, plain(indexOf), aString, aString)},
	}, {
		name: "replace", signature: "replace(s, old, new[, n])", risk: OnlySize,
		doc:     "`s` with `new` in place of each `old`, or of the first `n`.",
		example: `replace("a-b-c", "-", "+")`, result: "a+b+c",
		forms: []form{takes(column.StringType, plain(replace), aString, aString, aString, anInt|optional)},
	}, {
		name: "repeat", signature: "repeat(s, n)",
		doc:     "`s`, `n` times over.",
		example: `repeat("ab", 3)`, result: "ababab",
		forms: []form{takes(column.StringType, plain(repeat), aString, anInt)},
	}, {
		name: "padLeft", signature: "padLeft(s, width[, fill])",
		doc:     "`s` with `fill` (default a space) before it, up to `width` characters. A longer `s` stays whole.",
		example: `padLeft("7", 3, "0")`, result: "007",
		forms: []form{takes(column.StringType, plain(pad(true)), aString, anInt, aString|optional)},
	}, {
		name: "padRight", signature: "padRight(s, width[, fill])",
		doc:     "Like `padLeft`, with the fill after `s`.",
		example: `padRight("ab", 4, ".")`, result: "ab..",
		forms: []form{takes(column.StringType, plain(pad(false)), aString, anInt, aString|optional)},
	}, {
		name: "sha256", signature: "sha256(s)", risk: OnlySize,
		doc:     "The SHA-256 hash of the UTF-8 bytes of `s`, as 64 hexadecimal digits.",
		example: `sha256("abc")[:8]`, result: "ba7816bf",
		forms: []form{takes(column.StringType, plain(hash), aString)},
	}, {
		name: "jsonAt", signature: "jsonAt(s, path)",
		doc:     "The value at `path` in the JSON text `s`: a string's content, other values as JSON text, and null if it is null or missing.",
		example: `jsonAt('{"tags": ["a", "b"]}', "tags[1]")`, result: "b",
		forms: []form{takes(column.StringType, prepareJSONAt, aString, aString)},
	}}
}

func testForms(test func(s, part []byte) bool) []form {
	return []form{takes(column.BoolType, plain(func(c *Call) {
		for i := range c.Out.Ints {
			c.Out.Ints[i] = column.BoolInt(test(c.Args[0].Bytes(i), c.Args[1].Bytes(i)))
		}
	}), aString, aString)}
}

func concatenate(c *Call) {
	a, b := c.Args[0], c.Args[1]
	for i := range c.rows {
		c.keepText(i, append(append(c.Out.Data, a.Bytes(i)...), b.Bytes(i)...))
	}
}

func countCharacters(c *Call) {
	for i := range c.Out.Ints {
		c.Out.Ints[i] = int64(characters(c.Args[0].Bytes(i)))
	}
}

func countElements(c *Call) {
	for i, list := range c.Args[0].Spans {
		c.Out.Ints[i] = int64(list.Len())
	}
}

// cut gives the subslice that f returns for each string, without copying it.
func cut(f func(s, other []byte) []byte) kernel {
	return func(c *Call) {
		src := c.Args[0]
		for i := range c.rows {
			s := src.Bytes(i)
			if part := f(s, c.textOr(1, i, nil)); len(part) > 0 {
				from := cap(s) - cap(part)
				c.Out.Spans[i] = within(src.Spans[i], from, from+len(part))
			}
		}
		c.borrow(src)
	}
}

func indexOf(c *Call) {
	for i := range c.rows {
		s := c.Args[0].Bytes(i)
		at := bytes.Index(s, c.Args[1].Bytes(i))
		if at > 0 {
			at = characters(s[:at])
		}
		c.Out.Ints[i] = int64(at)
	}
}

func replace(c *Call) {
	for i := range c.rows {
		s, old, substitute := c.Args[0].Bytes(i), c.Args[1].Bytes(i), c.Args[2].Bytes(i)
		count := int64(bytes.Count(s, old))
		if most := c.intOr(3, i, -1); most >= 0 {
			count = min(count, most)
		}
		if !c.afford(i, len(s)+int(count)*(len(substitute)-len(old))) {
			continue
		}
		data := c.Out.Data
		for n := range count {
			at := bytes.Index(s, old)
			if len(old) == 0 && n > 0 { // the empty string stands between all characters
				_, at = utf8.DecodeRune(s)
			}
			data, s = append(append(data, s[:at]...), substitute...), s[at+len(old):]
		}
		c.setText(i, append(data, s...))
	}
}

var (
	errNegativeCount = errors.New("the count must not be negative")
	errEmptyFill     = errors.New("the fill must not be empty")
)

func repeat(c *Call) {
	for i := range c.rows {
		s, n := c.Args[0].Bytes(i), c.Args[1].Ints[i]
		if n < 0 {
			c.fail(i, errNegativeCount)
		} else if size := times(n, len(s)); c.afford(i, size) {
			c.setText(i, appendCycle(c.Out.Data, s, size))
		}
	}
}

// appendCycle appends the first size bytes of s repeated without end.
func appendCycle(data, s []byte, size int) []byte {
	start := len(data)
	data = append(data, s[:min(size, len(s))]...)
	for done := len(data) - start; done < size; done = len(data) - start {
		data = append(data, data[start:start+min(done, size-done)]...)
	}
	return data
}

func pad(left bool) kernel {
	space := []byte(" ")
	return func(c *Call) {
		for i := range c.rows {
			s, fill := c.Args[0].Bytes(i), c.textOr(2, i, space)
			if len(fill) == 0 {
				c.fail(i, errEmptyFill)
				continue
			}
			length, fillLength := int64(characters(s)), int64(characters(fill))
			missing := max(c.Args[1].Ints[i], length) - length
			size := times(missing/fillLength, len(fill)) + offsetOf(fill, missing%fillLength)
			switch {
			case !c.afford(i, len(s)+size):
			case left:
				c.setText(i, append(appendCycle(c.Out.Data, fill, size), s...))
			default:
				c.setText(i, appendCycle(append(c.Out.Data, s...), fill, size))
			}
		}
	}
}

func hash(c *Call) {
	for i := range c.rows {
		sum := sha256.Sum256(c.Args[0].Bytes(i))
		c.keepText(i, hex.AppendEncode(c.Out.Data, sum[:]))
	}
}

func prepareJSONAt(s *site) kernel {
	scannerOf := settingOf(s, 1, "", func(text string) (*jsonscan.Scanner, error) {
		path, err := jsonscan.ParsePath(text)
		return jsonscan.NewScanner([]jsonscan.Path{path}), err
	})
	return func(c *Call) {
		for i := range c.rows {
			scanner, ok := scannerOf(c, i)
			if !ok {
				continue
			}
			switch text, found, err := scanner.Text(c.Args[0].Bytes(i)); {
			case err != nil:
				c.fail(i, err)
			case !found:
				c.Out.SetNull(i)
			default:
				c.keepText(i, append(c.Out.Data, text...))
			}
		}
	}
}
