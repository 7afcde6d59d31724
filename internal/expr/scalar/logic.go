package scalar

import (
	"mrspec/internal/base/column"
)

// Conditional is the name of the operator in c ? a : b.
const Conditional = "?:"

func logicOperators() []Function {
	compareIt := hint{anything, "; compare it with something, as in x != nil or x > 0"}
	return []Function{{
		name: "&&", signature: "a && b", operator: true, hints: []hint{compareIt}, risk: NoFailure,
		doc:     "Both are true. False if either is false, even beside a null. `b` cannot fail where `a` is false. Also written `and`.",
		example: "nil && false", result: "false",
		forms: []form{takes(column.BoolType, prepareConnective(0), aBool, aBool)},
	}, {
		name: "||", signature: "a || b", operator: true, hints: []hint{{aString, "; strings are joined with +, and a default is given with ??"}, compareIt}, risk: NoFailure,
		doc:     "Either is true, even beside a null. `b` cannot fail where `a` is true. Also written `or`.",
		example: "nil || true", result: "true",
		forms: []form{takes(column.BoolType, prepareConnective(1), aBool, aBool)},
	}, {
		name: "!", signature: "!x", operator: true, hints: []hint{{anything, "; to negate a comparison, put it in parentheses"}}, risk: NoFailure,
		doc:     "The opposite. Also written `not x`.",
		example: "!(1 > 2)", result: "true",
		forms: []form{takes(column.BoolType, cheap(plain(negate)), aBool)},
	}, {
		name: Conditional, signature: "c ? a : b", operator: true, hints: []hint{compareIt}, risk: NoFailure,
		doc:     "`a` where `c` is true, and `b` where it is false or null. Only the chosen one can fail. Also written `if c { a } else { b }`.",
		example: `0 != 0 ? 1 / 0 : -1`, result: "-1",
		forms: []form{takes(computed, prepareConditional, aBool, anything, anything)},
	}, {
		name: "??", signature: "a ?? b", operator: true, risk: NoFailure,
		doc:     "`a`, or `b` where `a` is null. Beside arithmetic it needs parentheses.",
		example: "(nil ?? 1) + 2", result: "3",
		forms: []form{takes(computed, prepareCoalesce, anything, anything)},
	}}
}

// holds reports whether a row of a bool vector is true (1) or false (0), as wanted, rather than null or the other.
func holds(v *column.Vector, row int, wanted int64) bool {
	return v.Ints[row] == wanted && !v.IsNull(row)
}

// prepareConnective prepares && or ||: either operand settles the result by being the decisive value.
func prepareConnective(decisive int64) func(*site) kernel {
	return func(s *site) kernel {
		s.seesNulls, s.Cheap = true, true
		s.Reaches = func(_ int, first *column.Vector, row int) bool { return !holds(first, row, decisive) }
		return func(c *Call) {
			out, a, b := c.ints()
			for i := range out {
				out[i] = (a[i]^decisive)&(b[i]^decisive) ^ decisive
			}
			c.addNulls(c.Args[0].Nulls)
			c.addNulls(c.Args[1].Nulls)
			for i, null := range c.Out.Nulls {
				if null && (holds(c.Args[0], i, decisive) || holds(c.Args[1], i, decisive)) {
					out[i], c.Out.Nulls[i] = decisive, false
				}
			}
		}
	}
}

func negate(c *Call) {
	for i, x := range c.Args[0].Ints {
		c.Out.Ints[i] = x ^ 1
	}
}

func prepareConditional(s *site) kernel {
	s.Type = s.unify(1)
	s.Reaches = func(arg int, first *column.Vector, row int) bool { return holds(first, row, 1) == (arg == 1) }
	var taken []bool
	return s.choice(func(c *Call) {
		taken = column.Sized(taken, c.Len)
		for i := range taken {
			taken[i] = holds(c.Args[0], i, 1)
		}
		c.choose(taken, c.Args[1], c.Args[2])
	})
}

func prepareCoalesce(s *site) kernel {
	s.Type = s.unify(0)
	s.Reaches = func(_ int, first *column.Vector, row int) bool { return first.IsNull(row) }
	return s.choice(func(c *Call) {
		if nulls := c.Args[0].Nulls; len(nulls) > 0 {
			c.choose(nulls, c.Args[1], c.Args[0])
		} else {
			identity(c)
		}
	})
}

func (s *site) choice(k kernel) kernel {
	s.seesNulls, s.Cheap = true, true
	if (aString | aList).has(s.Type.Kind) {
		s.Cheap, s.Risk = false, OnlySize
	}
	return k
}

// choose gives a's rows where taken is true, and b's elsewhere.
func (c *Call) choose(taken []bool, a, b *column.Vector) {
	switch out := c.Out; out.Type.Kind {
	case column.String, column.List:
		for i := range c.rows {
			if taken[i] {
				c.copyRow(i, a)
			} else {
				c.copyRow(i, b)
			}
		}
		return
	case column.Float:
		blend(out.Floats, taken, a.Floats, b.Floats)
	case column.Decimal:
		blend(out.Decimals, taken, a.Decimals, b.Decimals)
	default:
		blend(out.Ints, taken, a.Ints, b.Ints)
	}
	if len(a.Nulls)+len(b.Nulls) > 0 {
		c.Out.Nulls = column.Sized(c.Out.Nulls, c.Len)
		for i, first := range taken {
			c.Out.Nulls[i] = first && a.IsNull(i) || !first && b.IsNull(i)
		}
	}
}

func blend[T any](out []T, taken []bool, a, b []T) {
	for i, first := range taken {
		pair := [2]T{b[i], a[i]} // indexing costs less than a branch that cannot be predicted
		out[i] = pair[column.BoolInt(first)]
	}
}
