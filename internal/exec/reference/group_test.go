package reference

import (
	"fmt"
	"math"
	"math/big"
	"slices"
)

// aggregate is a call of an aggregate function, over the rows of a key.
type aggregate struct {
	text string
	typ  dataType
	eval func([]row) value
}

// ofValues gives an aggregate that skips nulls, and is null over fewer than least values.
func ofValues(format string, t dataType, least int, f func([]value) value, arg expr) aggregate {
	return aggregate{fmt.Sprintf(format, arg.text), t, func(rows []row) value {
		var values []value
		for _, r := range rows {
			if v := arg.eval(r); v != nil {
				values = append(values, v)
			}
		}
		if len(values) < least {
			return nil
		}
		return f(values)
	}}
}

func (g *generator) aggregate(columns []column) aggregate {
	x, number := g.anyExpr(columns), g.expr(pick(g, numberTypes...), columns)
	counted := x
	if x.typ == boolType { // a condition is for countIf
		counted = number
	}
	fraction := pick(g, 0, 0.25, 0.9, 1)
	return pick(g,
		aggregate{"count()", intType, func(rows []row) value { return ofInt(len(rows)) }},
		ofValues("count(%s)", intType, 0, func(vs []value) value { return ofInt(len(vs)) }, counted),
		ofValues("countIf(%s)", intType, 0, func(vs []value) value { return ofInt(len(slices.DeleteFunc(vs, isFalse))) }, g.expr(boolType, columns)),
		ofValues("countDistinct(%s)", intType, 0, func(vs []value) value { return ofInt(len(firstOfEach(vs, compare))) }, x),
		ofValues("sum(%s)", number.typ, 1, func(vs []value) value { return fit(number.typ, sum(vs)) }, number),
		ofValues("min(%s)", x.typ, 1, func(vs []value) value { return slices.MinFunc(vs, compare) }, x),
		ofValues("max(%s)", x.typ, 1, func(vs []value) value { return slices.MaxFunc(vs, compare) }, x),
		ofValues("avg(%s)", floatType, 1, func(vs []value) value { return ofFloat(toFloat(sum(vs)) / float64(len(vs))) }, number),
		ofValues("median(%s)", floatType, 1, func(vs []value) value { return quantile(vs, 0.5) }, number),
		ofValues(fmt.Sprintf("quantile(%%s, %v)", fraction), floatType, 1, func(vs []value) value { return quantile(vs, fraction) }, number),
		ofValues("variance(%s)", floatType, 2, variance, number),
		ofValues("stddev(%s)", floatType, 2, func(vs []value) value { return ofFloat(math.Sqrt(toFloat(variance(vs).number))) }, number),
		ofValues("first(%s)", x.typ, 1, func(vs []value) value { return vs[0] }, x),
		ofValues("last(%s)", x.typ, 1, func(vs []value) value { return vs[len(vs)-1] }, x),
		ofValues("collect(%s)", listOf(x.typ), 0, collect, x),
		ofValues("collectDistinct(%s)", listOf(x.typ), 0, func(vs []value) value { return collect(firstOfEach(vs, compare)) }, x),
		ofValues("mode(%s)", x.typ, 1, mode, x),
		sumIf(number, g.expr(boolType, columns)),
		covariance(number, g.expr(pick(g, numberTypes...), columns)),
		extremeBy("minBy", -1, x, g.anyExpr(columns)),
		extremeBy("maxBy", 1, x, g.anyExpr(columns)),
	)
}

// collect keeps lists short, since a row must fit in a quarter of the least memory that the engine is given.
func collect(values []value) value {
	size := 0
	for _, v := range values {
		size += 16 + len(v.text)
	}
	if size > leastMemory/32 {
		panic(unfit{})
	}
	return &datum{items: values}
}

func sum(values []value) *big.Rat {
	total := new(big.Rat)
	for _, v := range values {
		total.Add(total, v.number)
	}
	return total
}

func variance(values []value) value {
	count := ofInt(len(values)).number
	mean, squares := divide(sum(values), count), new(big.Rat)
	for _, v := range values {
		distance := subtract(v.number, mean)
		squares.Add(squares, multiply(distance, distance))
	}
	return fit(floatType, divide(squares, subtract(count, ofInt(1).number)))
}

func mode(values []value) (best value) {
	slices.SortFunc(values, compare)
	most, start := 0, 0
	for i, v := range values {
		if compare(v, values[start]) != 0 {
			start = i
		}
		if i-start+1 > most {
			best, most = v, i-start+1
		}
	}
	return best
}

func sumIf(x, condition expr) aggregate {
	total := ofValues("%s", x.typ, 1, func(vs []value) value { return fit(x.typ, sum(vs)) }, x)
	return aggregate{fmt.Sprintf("sumIf(%s, %s)", x.text, condition.text), x.typ, func(rows []row) value {
		return total.eval(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !isTrue(condition.eval(r)) }))
	}}
}

func covariance(x, y expr) aggregate {
	return aggregate{fmt.Sprintf("covariance(%s, %s)", x.text, y.text), floatType, func(rows []row) value {
		var xs, ys, products []value
		for _, r := range rows {
			if a, b := x.eval(r), y.eval(r); a != nil && b != nil {
				xs, ys, products = append(xs, a), append(ys, b), append(products, ofNumber(multiply(a.number, b.number)))
			}
		}
		if len(xs) < 2 {
			return nil
		}
		return fit(floatType, divide(subtract(sum(products), divide(multiply(sum(xs), sum(ys)), ofInt(len(xs)).number)), ofInt(len(xs)-1).number))
	}}
}

// tiles deals the rows out to learn the groups' sizes.
func tiles(n int) window {
	return window{fmt.Sprintf("ntile(%d)", n), intType, func(rows []row) []value {
		values := make([]value, len(rows))
		for i := range rows {
			values[i] = ofInt(i%n + 1)
		}
		slices.SortFunc(values, compare)
		return values
	}}
}

func percentRank(order []ordering) window {
	return window{"percentRank()", floatType, func(rows []row) []value {
		ranks := ranked("", order, false).eval(rows)
		for i, rank := range ranks {
			ranks[i] = ofFloat((toFloat(rank.number) - 1) / float64(max(len(rows)-1, 1)))
		}
		return ranks
	}}
}

// quantile interpolates in floats, rounding each operation.
func quantile(values []value, fraction float64) value {
	slices.SortFunc(values, compare)
	index, part := math.Modf(fraction * float64(len(values)-1))
	low, high := toFloat(values[int(index)].number), toFloat(values[min(int(index)+1, len(values)-1)].number)
	return ofFloat(low + float64((high-low)*part))
}

func extremeBy(name string, better int, x, by expr) aggregate {
	return aggregate{fmt.Sprintf("%s(%s, %s)", name, x.text, by.text), x.typ, func(rows []row) value {
		var result, best value
		for _, r := range rows {
			if candidate, v := x.eval(r), by.eval(r); v != nil && (best == nil || compare(v, best) == better) {
				result, best = candidate, v
			}
		}
		return result
	}}
}

// firstOfEach drops the items that equal an earlier one.
func firstOfEach[T any](items []T, compare func(a, b T) int) []T {
	var kept, sorted []T
	for _, item := range items {
		if at, found := slices.BinarySearchFunc(sorted, item, compare); !found {
			kept, sorted = append(kept, item), slices.Insert(sorted, at, item)
		}
	}
	return kept
}

// window is a call of a window function: it gives a value for each of the ordered rows of a key.
type window struct {
	text string
	typ  dataType
	eval func([]row) []value
}

func perRow(text string, t dataType, f func(rows []row, i int) value) window {
	return window{text, t, func(rows []row) []value {
		values := make([]value, len(rows))
		for i := range rows {
			values[i] = f(rows, i)
		}
		return values
	}}
}

func (g *generator) window(columns []column, order []ordering) window {
	a, x, n := g.aggregate(columns), g.anyExpr(columns), 1+g.IntN(4)
	choices := []window{
		perRow("rowNumber()", intType, func(_ []row, i int) value { return ofInt(i + 1) }),
		tiles(n),
		shifted(fmt.Sprintf("lag(%s)", x.text), x, -1),
		shifted(fmt.Sprintf("lag(%s, %d)", x.text, n), x, -n),
		shifted(fmt.Sprintf("lead(%s, %d)", x.text, n), x, n),
		framed(fmt.Sprintf("running(%s)", a.text), a, func([]row, int, int) bool { return true }),
		framed(fmt.Sprintf("moving(%s, %d)", a.text, n), a, func(_ []row, i, earlier int) bool { return i-earlier < n }),
		{a.text, a.typ, func(rows []row) []value { return slices.Repeat([]value{a.eval(rows)}, len(rows)) }},
	}
	if len(order) > 0 {
		choices = append(choices, ranked("rank()", order, false), ranked("denseRank()", order, true), percentRank(order))
	}
	if len(order) > 0 && order[0].alongDays && g.chance(50) {
		return framed(fmt.Sprintf(`moving(%s, %d, "day")`, a.text, n), a, func(rows []row, i, earlier int) bool {
			return math.Abs(toFloat(subtract(order[0].eval(rows[i]).number, order[0].eval(rows[earlier]).number))) < float64(n)
		})
	}
	return pick(g, choices...)
}

func shifted(text string, x expr, by int) window {
	return perRow(text, x.typ, func(rows []row, i int) value {
		x.eval(rows[i]) // an overflow counts even where no row reads it
		if i+by < 0 || i+by >= len(rows) {
			return nil
		}
		return x.eval(rows[i+by])
	})
}

// framed gives an aggregate over each row and the earlier ones that its frame covers.
func framed(text string, a aggregate, covers func(rows []row, i, earlier int) bool) window {
	const longestFrame = 150 // each frame is aggregated anew
	return perRow(text, a.typ, func(rows []row, i int) value {
		first := i
		for first > 0 && covers(rows, i, first-1) {
			first--
		}
		if i-first > longestFrame {
			panic(unfit{})
		}
		return a.eval(rows[first : i+1])
	})
}

func ranked(text string, order []ordering, dense bool) window {
	return window{text, intType, func(rows []row) []value {
		var ranks []value
		for i, ties := range runs(rows, order) {
			rank := len(ranks) + 1
			if dense {
				rank = i + 1
			}
			ranks = append(ranks, slices.Repeat([]value{ofInt(rank)}, len(ties))...)
		}
		return ranks
	}}
}
