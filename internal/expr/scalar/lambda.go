package scalar

import (
	"slices"

	"mrspec/internal/base/column"
)

func lambdaFunctions() []Function {
	return []Function{{
		name: "map", signature: "map(list, expression)", risk: OnlySize,
		doc:     "The value of `expression` for each element. In it, `#` is the element and `#index` its index.",
		example: "map(1..3, # * #)", result: "[1,4,9]",
		forms: []form{takes(computed, prepareMap, aList, anything)},
	}, {
		name: "filter", signature: "filter(list, condition)", risk: OnlySize,
		doc:     "The elements for which `condition` is true.",
		example: `filter(words("a big cat"), len(#) > 1)`, result: `["big","cat"]`,
		forms: []form{takes(computed, withCondition(likeFirst(rearrange(keepTrue))), aList, anything)},
	}, {
		name: "any", signature: "any(list, condition)", risk: OnlySize,
		doc:     "Whether `condition` is true for some element.",
		example: "any([1, 5], # > 4)", result: "true",
		forms: quantifier(true, true),
	}, {
		name: "all", signature: "all(list, condition)", risk: OnlySize,
		doc:     "Whether `condition` is true for every element.",
		example: "all([1, 5], # > 4)", result: "false",
		forms: quantifier(false, false),
	}, {
		name: "none", signature: "none(list, condition)", risk: OnlySize,
		doc:     "Whether `condition` is true for no element.",
		example: "none([1, 5], # > 9)", result: "true",
		forms: quantifier(true, false),
	}}
}

func prepareMap(s *site) kernel {
	s.Type = column.ListOf(s.Args[1].Type)
	return func(c *Call) {
		results := c.Args[1]
		for i := range c.rows {
			if c.afford(i, weight(results, i)) { // borrowed now, but whoever keeps the row copies it
				c.Out.Spans[i] = results.Spans[i]
			}
		}
		c.borrow(results)
	}
}

// withCondition prepares a function whose lambda must give a bool. A bare nil passes as it is, and is never true.
func withCondition(prepare func(*site) kernel) func(*site) kernel {
	return func(s *site) kernel {
		if t := s.Args[1].Type; t != column.BoolType && t != column.NullType {
			return s.refuse(1, "%s needs a bool here, not %s; compare the element with something, as in # > 0", s.function.title(), withArticle(t))
		}
		return prepare(s)
	}
}

func keepTrue(c *Call, row int, picks []int32) []int32 {
	results := c.Args[1]
	offset := int(results.Spans[row].Start) - int(c.Args[0].Spans[row].Start)
	return slices.DeleteFunc(picks, func(e int32) bool { return !holds(results.Elems, int(e)+offset, 1) })
}

// quantifier gives ifSettled for a list that has an element whose condition is as decisive says, and else the opposite.
func quantifier(decisive, ifSettled bool) []form {
	settles := func(results *column.Vector, element int) bool { return holds(results, element, 1) == decisive }
	return []form{takes(column.BoolType, withCondition(func(s *site) kernel {
		s.Settles = settles
		return func(c *Call) {
			for i := range c.rows {
				settled, list := false, c.Args[1].Spans[i]
				for e := list.Start; e < list.End && !settled; e++ {
					settled = settles(c.Args[1].Elems, int(e))
				}
				c.Out.Ints[i] = column.BoolInt(settled == ifSettled)
			}
		}
	}), aList, anything)}
}
