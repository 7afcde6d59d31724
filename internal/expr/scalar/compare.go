package scalar

import (
	"bytes"
	"cmp"
	"math"
	"math/big"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// outcomes holds a comparison's result for less, equal and greater.
type outcomes [3]int64

func comparisonOperators() []Function {
	comparison := func(name, doc, example string, results outcomes) Function {
		return Function{
			name: name, signature: "a " + name + " b", operator: true, doc: doc, example: example, result: "true", risk: NoFailure,
			forms: []form{takes(column.BoolType, results.prepare, anything, anything)},
		}
	}
	nullTest := func(name, doc, example string, ifNull bool) Function {
		return Function{
			name: name, signature: "x " + name, operator: true, doc: doc, example: example, result: "true", risk: NoFailure,
			forms: []form{takes(column.BoolType, prepareNullTest(ifNull), anything)},
		}
	}
	return []Function{
		comparison("==", "Equal. Numbers of any type compare by value.", "1.50 == 1.5", outcomes{0, 1, 0}),
		comparison("!=", "Not equal.", `"a" != "A"`, outcomes{1, 0, 1}),
		comparison("<", "Less. Text compares by its UTF-8 bytes. Comparisons chain.", "1 < 2 < 3", outcomes{1, 0, 0}),
		comparison("<=", "Less or equal.", "2 <= 2.0", outcomes{1, 1, 0}),
		comparison(">", "Greater.", `"b" > "a"`, outcomes{0, 0, 1}),
		comparison(">=", "Greater or equal. A constant string beside a date or timestamp is read as one.",
			`date("2024-03-05") >= "2024-03-01"`, outcomes{0, 1, 1}),
		nullTest("== nil", "Whether `x` is null.", "1 + nil == nil", true),
		nullTest("!= nil", "Whether `x` is not null.", `"" != nil`, false),
	}
}

func prepareNullTest(ifNull bool) func(*site) kernel {
	return func(s *site) kernel {
		s.seesNulls, s.Cheap = true, true
		return func(c *Call) {
			for i := range c.Out.Ints {
				c.Out.Ints[i] = column.BoolInt(c.Args[0].IsNull(i) == ifNull)
			}
		}
	}
}

func (o outcomes) prepare(s *site) kernel {
	for i := range 2 {
		s.readAsTime(i, s.Args[1-i].Type)
		if holdsLiteral(s.Args[1-i].Type, s.Args[i]) {
			s.convert(i, s.Args[1-i].Type)
		}
	}
	a, b := s.Args[0].Type, s.Args[1].Type
	if a != b && a.IsNumber() && b.IsNumber() {
		return o.byOrder(compareNumbers)
	}
	common, ok := Unify(a, b)
	if !ok {
		return s.refuseComparison(a, b)
	}
	s.convert(0, common)
	s.convert(1, common)
	s.Cheap = common.Kind != column.List
	switch common.Kind {
	case column.Float:
		return func(c *Call) { compareAll(&o, c.Out.Ints, c.Args[0].Floats, c.Args[1].Floats) }
	case column.String:
		return o.compareStrings
	case column.Decimal:
		return o.compareDecimals
	case column.List:
		return o.byOrder(column.Compare)
	default:
		return func(c *Call) { compareAll(&o, c.Out.Ints, c.Args[0].Ints, c.Args[1].Ints) }
	}
}

func (s *site) refuseComparison(a, b column.Type) kernel {
	hint := cmp.Or(conversionHint(a, 1<<b.Kind&^aString), conversionHint(b, 1<<a.Kind&^aString))
	if s.Args[1].Kind == plan.Literal && b.Kind == column.String && a.IsNumber() {
		hint = "; write the number without quotes"
	}
	if aTime.has(a.Kind) && b.IsNumber() || aTime.has(b.Kind) && a.IsNumber() {
		hint = `; write a date in quotes, as in "2024-03-01", or compare a part such as year(t)`
	}
	return s.refuse(Whole, "cannot compare %s with %s%s", withArticle(a), withArticle(b), hint)
}

// holdsLiteral reports whether e is a literal number that compares the same once it is widened to t.
func holdsLiteral(t column.Type, e *plan.Expr) bool {
	if e.Kind != plan.Literal || !exact.has(e.Type.Kind) {
		return false
	}
	x := exactAt(e.Value, 0)
	if t.Kind == column.Float {
		return hasFewDigits(x)
	}
	_, fits := shift(x, int(t.Scale)-int(e.Type.Scale), halfAway)
	return t.Kind == column.Decimal && t.Scale >= e.Type.Scale && fits
}

// hasFewDigits reports whether a decimal's nearest float is sure to print as the decimal.
func hasFewDigits(x column.Int128) bool {
	n, small := x.Int64()
	return small && n > -1e15 && n < 1e15
}

// readAsTime replaces a literal string, or list of strings, by the dates or timestamps that it spells.
func (s *site) readAsTime(arg int, t column.Type) {
	texts, ok := s.literal(arg)
	if !ok || !isTime(t) || texts.Type != column.StringType && texts.Type != column.ListOf(column.StringType) {
		return
	}
	parser, _ := cell.NewParser(t, cell.Options{}) // only options can be wrong
	times := column.NewVector(t)
	value := times
	if texts.Type.Kind == column.List {
		elements := texts.Elems.Slice(int(texts.Spans[0].Start), int(texts.Spans[0].End))
		texts, value = &elements, column.NewVector(column.ListOf(t))
		value.Elems = times
		value.AppendSpan(0, texts.Len())
	}
	for _, failure := range parser.Column(times, texts) {
		s.refuse(arg, "cannot read %s as %s: %v", diag.Quote(column.Text(texts, failure.Row)), withArticle(t), failure.Err)
	}
	for i := range times.Len() {
		if times.IsNull(i) && !texts.IsNull(i) {
			s.refuse(arg, "%s is never blank text; an empty cell is null, so write x == nil", withArticle(t))
		}
	}
	read := plan.Constant(value)
	read.Source, read.Pos = s.Args[arg].Source, s.Args[arg].Pos
	s.Args[arg] = read
}

func compareAll[T int64 | float64](o *outcomes, out []int64, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = o[column.BoolInt(a[i] > b[i])+column.BoolInt(a[i] >= b[i])]
	}
}

func (o outcomes) compareDecimals(c *Call) {
	a, b := c.Args[0].Decimals[:c.Len], c.Args[1].Decimals[:c.Len]
	for i := range a {
		x, y := a[i], b[i]
		high := column.BoolInt(x.Hi > y.Hi) - column.BoolInt(x.Hi < y.Hi)
		low := column.BoolInt(x.Lo > y.Lo) - column.BoolInt(x.Lo < y.Lo)
		c.Out.Ints[i] = o[min(max(2*high+low, -1), 1)+1]
	}
}

func (o outcomes) compareStrings(c *Call) {
	a, b, out := c.Args[0], c.Args[1], c.Out.Ints
	if o[0] == o[2] {
		others := b.Spans[:len(out)]
		for i, s := range a.Spans[:len(out)] {
			out[i] = o[0]
			if s.Len() == others[i].Len() && bytes.Equal(a.Bytes(i), b.Bytes(i)) {
				out[i] = o[1]
			}
		}
		return
	}
	for i := range out {
		out[i] = o[bytes.Compare(a.Bytes(i), b.Bytes(i))+1]
	}
}

// Order compares row i of a with row j of b, neither of them null.
type Order func(a *column.Vector, i int, b *column.Vector, j int) int

// OrderOf returns the order that comparisons give values of two types, or nil if one would have to be converted first.
func OrderOf(a, b column.Type) Order {
	switch {
	case a == b && a.Kind != column.Null:
		return column.Compare
	case a.IsNumber() && b.IsNumber():
		return compareNumbers
	default:
		return nil
	}
}

func (o outcomes) byOrder(compare Order) kernel {
	return func(c *Call) {
		for i := range c.rows {
			c.Out.Ints[i] = o[compare(c.Args[0], i, c.Args[1], i)+1]
		}
	}
}

// compareNumbers is the order of numbers of two different types, neither of which need hold the other's value.
func compareNumbers(a *column.Vector, i int, b *column.Vector, j int) int {
	switch {
	case a.Type.Kind == column.Float:
		return compareFloat(a.Floats[i], exactAt(b, j), int(b.Type.Scale))
	case b.Type.Kind == column.Float || a.Type.Scale > b.Type.Scale:
		return -compareNumbers(b, j, a, i)
	}
	x := exactAt(a, i)
	widened, fits := shift(x, int(b.Type.Scale-a.Type.Scale), halfAway)
	if !fits {
		return x.Compare(column.Int128{})
	}
	return widened.Compare(exactAt(b, j))
}

// compareFloat takes a float with a fraction as it prints, so that the float 0.1 equals the decimal 0.1.
func compareFloat(f float64, x column.Int128, scale int) int {
	if near := x.Float(scale); f != near || hasFewDigits(x) {
		return cmp.Compare(f, near)
	}
	value := new(big.Rat).SetFloat64(f)
	if f != math.Trunc(f) {
		mantissa, exponent := printed(f)
		value = ratio(column.Int128Of(mantissa), -exponent)
	}
	return value.Cmp(ratio(x, scale))
}
