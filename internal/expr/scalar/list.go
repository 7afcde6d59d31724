package scalar

import (
	"slices"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

func listFunctions() []Function {
	return []Function{{
		name: "get", signature: "get(x, i)", risk: NoFailure,
		doc:     "Like `x[i]`, but null where the index is out of range.",
		example: `get(["a"], 3) ?? "none"`, result: "none",
		forms: indexForms(func(c *Call, row int) { c.Out.SetNull(row) }),
	}, {
		name: "take", signature: "take(list, n)",
		doc:     "The first `n` elements, or all if there are fewer.",
		example: "take([1, 2, 3], 2)", result: "[1,2]",
		forms: []form{takes(computed, likeFirst(take), aList, anInt)},
	}, {
		name: "sort", signature: `sort(list[, "desc"])`, risk: OnlySize,
		doc:     "The elements in ascending or descending order, with nulls last.",
		example: `sort([2, nil, 3], "desc")`, result: "[3,2,null]",
		forms: []form{takes(computed, prepareSort, aList, aString|optional)},
	}, {
		name: "uniq", signature: "uniq(list)", risk: OnlySize,
		doc:     "The first of each set of equal elements, in their order.",
		example: "uniq([3, 1, 3, 2, 1])", result: "[3,1,2]",
		forms: []form{takes(computed, likeFirst(rearrange(dropRepeats)), aList)},
	}, {
		name: "reverse", signature: "reverse(x)", risk: OnlySize,
		doc:     "The elements of a list, or the characters of a string, last first.",
		example: "reverse(1..3)", result: "[3,2,1]",
		forms: []form{
			takes(computed, likeFirst(rearrange(reversePicks)), aList),
			takes(column.StringType, plain(reverseStrings), aString),
		},
	}, {
		name: "concat", signature: "concat(list, list, …)", hints: []hint{{aString, "; strings are joined with +"}}, risk: OnlySize,
		doc:     "The elements of the lists, one list after another.",
		example: "concat([1], [2, 3])", result: "[1,2,3]",
		forms: []form{takes(computed, unified(concat), aList|repeated)},
	}}
}

func take(c *Call) {
	for i := range c.rows {
		if list, n := c.Args[0].Spans[i], c.Args[1].Ints[i]; n < 0 {
			c.fail(i, errNegativeCount)
		} else {
			c.Out.Spans[i] = within(list, 0, clampIndex(n, list.Len()))
		}
	}
	c.borrow(c.Args[0])
}

// rearrange returns a kernel that lets change reorder or shorten, in place, the places of each list's elements.
func rearrange(change func(c *Call, row int, picks []int32) []int32) kernel {
	return func(c *Call) {
		src := c.Args[0]
		for i := range c.rows {
			list, start := src.Spans[i], len(c.picks)
			if !c.afford(i, list.Len()*ElementBytes) {
				continue
			}
			for e := list.Start; e < list.End; e++ {
				c.picks = append(c.picks, int32(e))
			}
			c.picks = c.picks[:start+len(change(c, i, c.picks[start:]))]
			c.Out.Spans[i] = span(start, len(c.picks))
		}
		c.Out.Elems.Gather(src.Elems, c.picks)
	}
}

// sortPicks sorts places in elements by their values, nulls last, and equal ones by place. sign is -1 to descend.
func sortPicks(picks []int32, elements *column.Vector, sign int) {
	slices.SortFunc(picks, func(a, b int32) int {
		order := column.Compare(elements, int(a), elements, int(b))
		switch {
		case order == 0:
			return int(a - b)
		case elements.IsNull(int(a)) || elements.IsNull(int(b)):
			return order
		default:
			return order * sign
		}
	})
}

func prepareSort(s *site) kernel {
	s.Type = s.Args[0].Type
	directionOf := settingOf(s, 1, "asc", oneOf("direction", "asc", "desc"))
	return rearrange(func(c *Call, row int, picks []int32) []int32 {
		sign := 1
		if direction, _ := directionOf(c, row); direction == "desc" {
			sign = -1
		}
		sortPicks(picks, c.Args[0].Elems, sign)
		return picks
	})
}

func dropRepeats(c *Call, _ int, picks []int32) []int32 {
	elements := c.Args[0].Elems
	sortPicks(picks, elements, 1)
	picks = slices.CompactFunc(picks, func(a, b int32) bool { return column.Compare(elements, int(a), elements, int(b)) == 0 })
	slices.Sort(picks)
	return picks
}

func reversePicks(_ *Call, _ int, picks []int32) []int32 {
	slices.Reverse(picks)
	return picks
}

func reverseStrings(c *Call) {
	for i := range c.rows {
		data := c.Out.Data
		for s := c.Args[0].Bytes(i); len(s) > 0; {
			r, size := utf8.DecodeLastRune(s)
			data, s = utf8.AppendRune(data, r), s[:len(s)-size]
		}
		c.keepText(i, data)
	}
}

func concat(c *Call) {
	elements := c.Out.Elems
	for i := range c.rows {
		if slices.ContainsFunc(c.Args, func(arg *column.Vector) bool { return !c.afford(i, weight(arg, i)) }) {
			continue
		}
		start := elements.Len()
		for _, arg := range c.Args {
			elements.AppendRows(arg.Elems, int(arg.Spans[i].Start), int(arg.Spans[i].End))
		}
		c.Out.Spans[i] = span(start, elements.Len())
	}
}
