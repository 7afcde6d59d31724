package reference

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// expr is an expression's text together with its meaning.
type expr struct {
	text string
	typ  dataType
	eval func(row) value
}

func ref(c column) expr { return expr{c.name, c.typ, func(r row) value { return r[c.name] }} }

func constant(text string, t dataType, v value) expr {
	return expr{text, t, func(row) value { return v }}
}

// call gives an expression whose function sees null arguments too. format has a %s for each argument.
func call(format string, t dataType, f func(v ...value) value, args ...expr) expr {
	for _, arg := range args {
		format = strings.Replace(format, "%s", arg.text, 1)
	}
	return expr{format, t, func(r row) value { return f(evalAll(args, r)...) }}
}

// strict is call for a function that gives null for a null argument.
func strict(format string, t dataType, f func(v ...value) value, args ...expr) expr {
	return call(format, t, func(v ...value) value {
		if slices.Contains(v, nil) {
			return nil
		}
		return f(v...)
	}, args...)
}

func evalAll(exprs []expr, r row) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = e.eval(r)
	}
	return values
}

func ofType(columns []column, t dataType) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.typ != t })
}

func scalars(columns []column) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.typ.list })
}

// someType prefers the types that there are columns of.
func (g *generator) someType(columns []column) dataType {
	if usable := scalars(columns); len(usable) > 0 && g.chance(85) {
		return pick(g, usable...).typ
	}
	return pick(g, scalarTypes...)
}

func (g *generator) anyExpr(columns []column) expr { return g.expr(g.someType(columns), columns) }

func (g *generator) expr(t dataType, columns []column) expr {
	return g.nested(t, columns, pick(g, 0, 0, 1, 1, 2))
}

// condition is true for a fair share of rows, so that later steps have some.
func (g *generator) condition(columns []column) expr {
	return or(g.nested(boolType, columns, 1), g.nested(boolType, columns, 2))
}

func (g *generator) nested(t dataType, columns []column, depth int) expr {
	if g.reckless && g.chance(12) {
		if e, ok := g.fallible(t, columns); ok {
			return e
		}
	}
	if depth == 0 {
		if matching := ofType(columns, t); len(matching) > 0 && g.chance(92) {
			return ref(pick(g, matching...))
		}
		return g.literal(t)
	}
	sub := func(t dataType) expr { return g.nested(t, columns, depth-1) }
	switch {
	case g.chance(10):
		return coalesce(sub(t), sub(t))
	case g.chance(4):
		a, b := sub(t), sub(t)
		return expr{fmt.Sprintf("either(%s, %s)", a.text, b.text), t, coalesce(a, b).eval}
	case g.chance(12):
		return call(pick(g, "(%s ? %s : %s)", "choose(%s, %s, %s)"), t, func(v ...value) value {
			if isTrue(v[0]) {
				return v[1]
			}
			return v[2]
		}, sub(boolType), sub(t), sub(t))
	case t == boolType:
		return g.logic(g.someType(columns), sub)
	case t == stringType:
		return g.textual(g.someType(columns), sub)
	case t == dateType && g.chance(30):
		return strict("date(%s)", t, func(v ...value) value {
			return ofInt(int(toMoment(v[0]).Truncate(24*time.Hour).UnixMicro() / microsPerDay))
		}, sub(momentType))
	case t == dateType:
		return strict("addDays(%s, %s)", t, func(v ...value) value { return ofNumber(add(v[0].number, v[1].number)) }, sub(t), g.literal(intType))
	case t == momentType:
		return strict("timestamp(%s)", t, func(v ...value) value { return ofNumber(multiply(v[0].number, ofInt(microsPerDay).number)) }, sub(dateType))
	case g.chance(50):
		return g.arithmetic(sub(t), sub(t))
	default:
		return g.conversion(t, sub)
	}
}

func (g *generator) literal(t dataType) expr {
	n := g.IntN(7) - 2
	switch t.kind {
	case boolKind:
		return constant(fmt.Sprint(n > 0), t, ofBool(n > 0))
	case intKind:
		return constant(fmt.Sprintf("(%d)", n), t, ofInt(n)) // YAML's quotes around a bare number are refused
	case floatKind:
		return constant(fmt.Sprintf("float(%d)", n), t, ofInt(n))
	case decimalKind:
		return constant(fmt.Sprintf("decimal(%d, %d)", n, t.scale), t, ofInt(n))
	case dateKind:
		return constant(fmt.Sprintf("date(%q)", printValue(t, ofInt(firstDay+n))), t, ofInt(firstDay+n))
	case timestampKind:
		moment := commonMoment(n)
		return constant(fmt.Sprintf("timestamp(%q)", printValue(t, moment)), t, moment)
	default:
		text := pick(g, "w1 é1", "w3", "z", "a,b")
		return constant(fmt.Sprintf("%q", text), t, ofText(text))
	}
}

func coalesce(a, b expr) expr {
	return call("(%s ?? %s)", a.typ, func(v ...value) value {
		if v[0] == nil {
			return v[1]
		}
		return v[0]
	}, a, b)
}

func not(a expr) expr {
	return strict("(!%s)", boolType, func(v ...value) value { return ofBool(isFalse(v[0])) }, a)
}

func or(a, b expr) expr {
	return call("(%s || %s)", boolType, func(v ...value) value {
		if isTrue(v[0]) || isTrue(v[1]) {
			return ofBool(true)
		} else if slices.Contains(v, nil) {
			return nil
		}
		return ofBool(false)
	}, a, b)
}

func (g *generator) logic(compared dataType, sub func(dataType) expr) expr {
	switch g.IntN(9) {
	case 0:
		return not(sub(boolType))
	case 1:
		return or(sub(boolType), sub(boolType))
	case 2:
		a, b := sub(boolType), sub(boolType)
		return expr{fmt.Sprintf("(%s && %s)", a.text, b.text), boolType, not(or(not(a), not(b))).eval}
	case 3:
		return call("(%s != nil)", boolType, func(v ...value) value { return ofBool(v[0] != nil) }, sub(compared))
	default:
		return g.comparison(sub(compared), sub(compared))
	}
}

func (g *generator) comparison(a, b expr) expr {
	outcomes := map[string][]int{"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
	operator := pick(g, "==", "!=", "<", "<=", ">", ">=")
	if a.typ == boolType {
		operator = pick(g, "==", "!=")
	}
	return strict("(%s "+operator+" %s)", boolType, func(v ...value) value {
		return ofBool(slices.Contains(outcomes[operator], compare(v[0], v[1])))
	}, a, b)
}

func (g *generator) textual(other dataType, sub func(dataType) expr) expr {
	switch g.IntN(4) {
	case 0:
		return strict("(%s + %s)", stringType, func(v ...value) value { return ofText(v[0].text + v[1].text) }, sub(stringType), sub(stringType))
	case 1:
		return strict("upper(%s)", stringType, func(v ...value) value { return ofText(strings.ToUpper(v[0].text)) }, sub(stringType))
	case 2:
		return strict("%s[0:2]", stringType, func(v ...value) value {
			characters := []rune(v[0].text)
			return ofText(string(characters[:min(len(characters), 2)]))
		}, sub(stringType))
	default:
		return strict("string(%s)", stringType, func(v ...value) value { return ofText(printValue(other, v[0])) }, sub(other))
	}
}

func add(a, b *big.Rat) *big.Rat      { return new(big.Rat).Add(a, b) }
func subtract(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func multiply(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func divide(a, b *big.Rat) *big.Rat   { return new(big.Rat).Quo(a, b) }

func (g *generator) arithmetic(a, b expr) expr {
	operator := pick(g, "+", "-", "*")
	if operator == "*" && a.typ.kind == decimalKind {
		b = g.literal(intType) // keeps the scale
	}
	f := map[string]func(a, b *big.Rat) *big.Rat{"+": add, "-": subtract, "*": multiply}[operator]
	return strict("(%s "+operator+" %s)", a.typ, func(v ...value) value { return fit(a.typ, f(v[0].number, v[1].number)) }, a, b)
}

// conversion makes a number out of values of other types.
func (g *generator) conversion(t dataType, sub func(dataType) expr) expr {
	switch {
	case t == floatType:
		return strict("(float(%s) / 3)", t, func(v ...value) value { return ofFloat(toFloat(v[0].number) / 3) }, sub(intType))
	case t == productType:
		return strict("(%s * 1.05)", t, func(v ...value) value { return fit(t, multiply(v[0].number, big.NewRat(105, 100))) }, sub(moneyType))
	case t == moneyType:
		return strict("round(%s, 2)", t, func(v ...value) value {
			rounded, _ := new(big.Rat).SetString(v[0].number.FloatString(2)) // halves go away from zero
			return ofNumber(rounded)
		}, sub(productType))
	case g.chance(30):
		return strict("len(%s)", t, func(v ...value) value { return ofInt(utf8.RuneCountInString(v[0].text)) }, sub(stringType))
	case g.chance(20):
		return strict("hour(%s)", t, func(v ...value) value { return ofInt(toMoment(v[0]).Hour()) }, sub(momentType))
	case g.chance(40) || g.reckless: // the evaluator does not know what try catches
		return strict("month(%s)", t, func(v ...value) value { return ofInt(int(toDate(v[0]).Month())) }, sub(dateType))
	default:
		return strict("try(div(%s, %s))", t, func(v ...value) value {
			if v[1].number.Sign() == 0 {
				return nil
			}
			return fit(t, new(big.Rat).SetInt(new(big.Int).Quo(v[0].number.Num(), v[1].number.Num())))
		}, sub(intType), sub(intType))
	}
}

// list gives a list to explode, and the type of its elements.
func (g *generator) list(columns []column) (expr, dataType) {
	for _, c := range columns {
		if c.typ.list && g.chance(70) {
			return ref(c), dataType{kind: c.typ.kind, scale: c.typ.scale}
		}
	}
	return strict("words(%s)", listOf(stringType), func(v ...value) value {
		words := &datum{}
		for _, word := range strings.Fields(v[0].text) {
			words.items = append(words.items, ofText(word))
		}
		return words
	}, g.expr(stringType, columns)), stringType
}
