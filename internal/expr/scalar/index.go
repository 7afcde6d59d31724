package scalar

import (
	"errors"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

// The names of the operators that are written with brackets, and of x in low..high.
const (
	ListLiteral = "[]"
	Index       = "[i]"
	Slice       = "[:]"
	InRange     = "in .."
)

var errNoSuchIndex = errors.New("the index is out of range; get(x, i) gives null there")

func listOperators() []Function {
	return []Function{{
		name: "in", signature: "x in list", operator: true, risk: NoFailure,
		hints:   []hint{{anything, "; write a list as [a, b], or to search text, s contains part"}},
		doc:     "Whether an element equals `x`. As in SQL, null if none does and one is null.",
		example: `"b" in ["a", "b"]`, result: "true",
		forms: []form{takes(column.BoolType, prepareIn, anything, aList)},
	}, {
		name: InRange, signature: "x in a..b", operator: true, risk: NoFailure,
		doc:     "Whether the int `x` is from `a` to `b`.",
		example: "404 in 400..499", result: "true",
		forms: []form{takes(column.BoolType, cheap(plain(inRange)), anInt, anInt, anInt)},
	}, {
		name: "..", signature: "a..b", operator: true, risk: OnlySize,
		doc:     "The list of the ints from `a` to `b`.",
		example: "1..3", result: "[1,2,3]",
		forms: []form{takes(column.ListOf(column.IntType), plain(intRange), anInt, anInt)},
	}, {
		name: ListLiteral, signature: "[a, b, …]", operator: true, risk: OnlySize,
		doc:     "A list of values of one type.",
		example: "[1, 2.5, nil]", result: "[1.0,2.5,null]",
		forms: []form{takes(computed, prepareListLiteral, anything|optional|repeated)},
	}, {
		name: Index, signature: "x[i]", operator: true,
		doc:     "An element of a list or a character of a string, counting from 0, or from -1 at the end. Out of range is an error.",
		example: `words("a b c")[-1]`, result: "c",
		forms: indexForms(func(c *Call, row int) { c.fail(row, errNoSuchIndex) }),
	}, {
		name: Slice, signature: "x[from:to]", operator: true, risk: NoFailure,
		doc:     "The elements or characters from `from` up to `to`, as far as there are any. Either may be negative or left out.",
		example: `"世界人"[:2]`, result: "世界",
		forms: []form{
			takes(column.StringType, plain(sliceStrings), aString, anInt, anInt),
			takes(computed, likeFirst(sliceLists), aList, anInt, anInt),
		},
	}}
}

func intRange(c *Call) {
	elements := c.Out.Elems
	for i := range c.rows {
		first, last := c.Args[0].Ints[i], c.Args[1].Ints[i]
		count := int64(min(uint64(last-first), MaxBytes)) + 1
		if first <= last && c.afford(i, times(count, ElementBytes)) {
			for k := range count {
				elements.Ints = append(elements.Ints, first+k)
			}
			c.Out.Spans[i] = span(len(elements.Ints)-int(count), len(elements.Ints))
		}
	}
}

func prepareListLiteral(s *site) kernel {
	s.Type, s.seesNulls = column.ListOf(s.unify(0)), true
	return func(c *Call) {
		for i := range c.rows {
			size := 0
			for _, arg := range c.Args {
				size += ElementBytes + weight(arg, i)
			}
			if !c.afford(i, size) {
				continue
			}
			for _, arg := range c.Args {
				c.Out.Elems.AppendRow(arg, i)
			}
			c.Out.Spans[i] = span(c.Out.Elems.Len()-len(c.Args), c.Out.Elems.Len())
		}
	}
}

// indexForms gives the forms of x[i], with what becomes of a row whose index is out of range.
func indexForms(missing func(c *Call, row int)) []form {
	character := func(c *Call) {
		src := c.Args[0]
		for i := range c.rows {
			s, index := src.Bytes(i), c.Args[1].Ints[i]
			at := offsetOf(s, index)
			if at == len(s) || index < 0 && at == 0 && index < -int64(characters(s)) {
				missing(c, i)
				continue
			}
			_, size := utf8.DecodeRune(s[at:])
			c.Out.Spans[i] = within(src.Spans[i], at, at+size)
		}
		c.borrow(src)
	}
	element := func(c *Call) {
		c.picks = column.Sized(c.picks, c.Len)
		for i, list := range c.Args[0].Spans {
			index, length := c.Args[1].Ints[i], int64(list.Len())
			if c.Out.IsNull(i) || index >= length || index < -length {
				c.picks[i] = -1
				missing(c, i)
			} else {
				c.picks[i] = int32(int(list.Start) + clampIndex(index, list.Len()))
			}
		}
		c.Out.Gather(c.Args[0].Elems, c.picks)
	}
	return []form{
		takes(column.StringType, plain(character), aString, anInt),
		takes(computed, func(s *site) kernel {
			s.Type = s.Args[0].Type.Elem()
			return element
		}, aList, anInt),
	}
}

// clampIndex counts a negative index from the end, and keeps it from 0 to length.
func clampIndex(index int64, length int) int {
	if index < 0 {
		index += int64(length)
	}
	return int(min(max(index, 0), int64(length)))
}

func sliceStrings(c *Call) {
	src := c.Args[0]
	for i := range c.rows {
		from, to := offsetOf(src.Bytes(i), c.Args[1].Ints[i]), offsetOf(src.Bytes(i), c.Args[2].Ints[i])
		c.Out.Spans[i] = within(src.Spans[i], min(from, to), to)
	}
	c.borrow(src)
}

func sliceLists(c *Call) {
	src := c.Args[0]
	for i := range c.rows {
		list := src.Spans[i]
		from, to := clampIndex(c.Args[1].Ints[i], list.Len()), clampIndex(c.Args[2].Ints[i], list.Len())
		c.Out.Spans[i] = within(list, min(from, to), to)
	}
	c.borrow(src)
}
