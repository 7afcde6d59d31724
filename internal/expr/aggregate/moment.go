package aggregate

import (
	"fmt"
	"math"
	"math/big"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// statistic is what a moment gives.
type statistic uint8

const (
	total statistic = iota
	mean
	variance
	deviation
)

// moment is sum, avg, variance and stddev, all from exact sums of the values and of their squares.
type moment struct {
	typ           column.Type // of the values
	source        string
	statistic     statistic
	sums, squares exactSums // squares has no words for sum and avg
	bias          int       // a sum counts units of 2^-bias
	nulls         nullFilter

	unitSquare   *big.Int // of a decimal
	a, b, c, d   big.Int
	scratchFloat big.Float
}

func newMoment(call *plan.AggregateCall, s statistic) *moment {
	m := &moment{typ: call.Args[0].Type, source: call.Source, statistic: s}
	m.sums.words = sumWords
	switch m.typ.Kind {
	case column.Float:
		m.sums.fullWords, m.bias = fullFloatWords, floatBias
	case column.Decimal:
		m.sums.fullWords = sumWords + 1
	}
	if s == variance || s == deviation {
		m.squares = exactSums{words: squareWords, fullWords: 2 * m.sums.fullWords}
		m.unitSquare = column.BigPow10(2 * int(m.typ.Scale))
	}
	return m
}

func (m *moment) hasSquares() bool { return m.squares.words > 0 }
func (m *moment) Size() int        { return m.sums.size() + m.squares.size() }

func (m *moment) Reset() {
	m.sums.reset()
	m.squares.reset()
}

func (m *moment) Grow(groups int) {
	m.sums.grow(groups)
	if m.hasSquares() {
		m.squares.grow(groups)
	}
}

func (m *moment) Add(groups []uint32, args []*column.Vector, _ int64) {
	groups, values := m.nulls.apply(groups, args[0])
	switch {
	case !m.hasSquares() && m.typ.Kind == column.Int && m.sums.addFewInts(groups, values.Ints):
	case !m.hasSquares() && m.typ.Kind == column.Decimal && m.sums.addFewDecimals(groups, values.Decimals):
	default:
		m.add(groups, values, 0, 1)
	}
}

// add gives groups[i] the value in row from+i, or takes it away if sign is -1.
func (m *moment) add(groups []uint32, values *column.Vector, from int, sign int64) {
	switch m.typ.Kind {
	case column.Float:
		m.sums.addFloats(groups, values.Floats[from:], sign)
	case column.Decimal:
		m.sums.addDecimals(groups, values.Decimals[from:], sign)
	default:
		m.sums.addInts(groups, values.Ints[from:], sign)
	}
	if !m.hasSquares() {
		return
	}
	for i, g := range groups {
		switch m.typ.Kind {
		case column.Float:
			mantissa, position := splitFloat(values.Floats[from+i])
			m.squares.addSquare(g, mantissa, position, sign)
		case column.Decimal:
			if x, short := values.Decimals[from+i].Int64(); short {
				m.squares.addSquare(g, x, 0, sign)
			} else {
				m.squares.addLongSquare(g, values.Decimals[from+i], sign)
			}
		default:
			m.squares.addSquare(g, values.Ints[from+i], 0, sign)
		}
	}
}

func (m *moment) StateTypes() []column.Type {
	if m.hasSquares() {
		return append(m.sums.stateTypes(), m.squares.stateTypes()...)
	}
	return m.sums.stateTypes()
}

func (m *moment) State(from, to int, out []*column.Vector) {
	if rest := m.sums.state(from, to, out); m.hasSquares() {
		m.squares.state(from, to, rest)
	}
}

func (m *moment) Merge(groups []uint32, state []*column.Vector) {
	if rest := m.sums.merge(groups, state); m.hasSquares() {
		m.squares.merge(groups, rest)
	}
}

func (m *moment) Result(out *column.Vector) *column.RowError {
	groups := m.sums.groups()
	out.Resize(groups)
	var first *column.RowError
	for g := range groups {
		if !m.result(uint32(g), out, g) {
			out.SetNull(g)
			if first == nil {
				first = m.overflow(out, g)
			}
		}
	}
	return first
}

func (m *moment) overflow(out *column.Vector, row int) *column.RowError {
	reason := "the result is beyond the largest float"
	switch out.Type.Kind {
	case column.Int:
		reason = "the total does not fit an int; sum decimal(x, 0) or float(x) instead"
	case column.Decimal:
		reason = fmt.Sprintf("the total has more than %d digits; sum float(x) instead", column.ComputedDigits)
	}
	return &column.RowError{Row: row, Err: fmt.Errorf("%s: overflow: %s", diag.Escape(m.source), reason)}
}

// result sets a row of out to the result of a group, and reports whether it fits.
func (m *moment) result(g uint32, out *column.Vector, row int) bool {
	sum, base, count := m.sums.total(g)
	if count == 0 || count == 1 && m.hasSquares() {
		out.SetNull(row)
		return true
	}
	short := column.Int128{Lo: sum[0], Hi: int64(sum[1])}
	switch out.Type.Kind {
	case column.Int:
		var fits bool
		out.Ints[row], fits = short.Int64()
		return fits
	case column.Decimal:
		out.Decimals[row] = short
		return sum.width() < 128 && short.FitsDecimal()
	}
	var x float64
	switch {
	case m.hasSquares():
		x = m.variance(g)
	case m.typ.Scale == 0:
		x = sum.float(base - m.bias)
	case sum.width() < 128:
		x = short.Float(int(m.typ.Scale))
	default:
		x = m.quotient(sum.abs(&m.a), column.BigPow10(int(m.typ.Scale)), 0) * float64(int64(sum.extension()|1))
	}
	switch m.statistic {
	case mean:
		x /= float64(count)
	case deviation:
		x = math.Sqrt(x)
	}
	if x == 0 {
		x = 0 // not -0
	}
	out.Floats[row] = x
	return !math.IsInf(x, 0)
}

// variance returns (nΣx² - (Σx)²) / n(n-1), rounded once.
func (m *moment) variance(g uint32) float64 {
	sum, sumBase, count := m.sums.total(g)
	squares, squareBase, _ := m.squares.total(g)
	base := min(2*sumBase, squareBase)
	m.a.Mul(squares.abs(&m.c), m.d.SetInt64(count))
	m.b.Mul(sum.abs(&m.c), &m.c)
	m.a.Sub(m.a.Lsh(&m.a, uint(squareBase-base)), m.b.Lsh(&m.b, uint(2*sumBase-base)))
	m.b.Mul(m.c.SetInt64(count-1), &m.d)
	return m.quotient(&m.a, m.d.Mul(&m.b, m.unitSquare), base-2*m.bias)
}

// quotient returns x/y times 2^exponent, rounded once. It overwrites x, which is not negative, and m.b and m.c.
func (m *moment) quotient(x, y *big.Int, exponent int) float64 {
	shift := max(y.BitLen()-x.BitLen()+63, 0)
	m.b.QuoRem(x.Lsh(x, uint(shift)), y, &m.c)
	if m.c.Sign() != 0 {
		m.b.SetBit(&m.b, 0, 1)
	}
	exact := m.scratchFloat.SetPrec(0).SetInt(&m.b)
	result, _ := exact.SetMantExp(exact, exponent-shift).Float64()
	return result
}
