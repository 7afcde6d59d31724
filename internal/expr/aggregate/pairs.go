package aggregate

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// relation is what pairs gives.
type relation uint8

const (
	covariance relation = iota
	correlation
	slope
	intercept
)

// pairs is corr, covariance, slope and intercept, from exact sums over the rows in which both arguments are set.
type pairs struct {
	relation relation
	y, x     *moment // of the first argument, and of the second
	products exactSums
}

func relating(r relation) computation {
	return computation{
		combiner: func(call *plan.AggregateCall) Combiner { return newPairs(call, r) },
		slider: func(call *plan.AggregateCall, f frames) Slider {
			s := &pairSlider{pairs: newPairs(call, r)}
			if f.moving {
				s.held = []*column.Backlog{column.NewBacklog(s.y.typ), column.NewBacklog(s.x.typ)}
			}
			return f.meteredIfMoving(s)
		},
	}
}

func resolvePairs(call *plan.AggregateCall) error {
	if err := needNumbers(&plan.AggregateCall{Name: call.Name, Args: call.Args[1:]}); err != nil {
		return err
	}
	return floatOfNumbers(call)
}

func newPairs(call *plan.AggregateCall, r relation) *pairs {
	p := &pairs{relation: r, y: newMoment(call, variance), x: newMoment(&plan.AggregateCall{Args: call.Args[1:]}, variance)}
	const leastWords = sumWords + 1
	p.products = exactSums{words: squareWords, fullWords: max(p.y.sums.fullWords, leastWords) + max(p.x.sums.fullWords, leastWords)}
	return p
}

func (p *pairs) Size() int { return p.y.Size() + p.x.Size() + p.products.size() }

func (p *pairs) Reset() {
	p.y.Reset()
	p.x.Reset()
	p.products.reset()
}

func (p *pairs) Grow(groups int) {
	p.y.Grow(groups)
	p.x.Grow(groups)
	p.products.grow(groups)
}

func (p *pairs) Add(groups []uint32, args []*column.Vector, _ int64) {
	for row := range groups {
		p.add(groups[row:row+1], args[0], args[1], row, 1)
	}
}

// add gives one group a row, or takes it away if sign is -1.
func (p *pairs) add(group []uint32, y, x *column.Vector, row int, sign int64) {
	if y.IsNull(row) || x.IsNull(row) {
		return
	}
	p.y.add(group, y, row, sign)
	p.x.add(group, x, row, sign)
	a, aNegative, aPosition := sizeOf(y, row)
	b, bNegative, bPosition := sizeOf(x, row)
	var product [squareWords]uint64
	product[1], product[0] = bits.Mul64(a[0], b[0])
	for _, at := range [...][2]int{{0, 1}, {1, 0}, {1, 1}} {
		if hi, lo := bits.Mul64(a[at[0]], b[at[1]]); hi|lo != 0 { // only for long decimals
			limbs(product[:]).add(limbs{lo, hi, 0}, 64*(at[0]+at[1]))
		}
	}
	if aNegative != bNegative != (sign < 0) {
		limbs(product[:]).negate()
	}
	p.products.add(group[0], product[:], aPosition+bPosition)
}

// sizeOf returns a number as a moment counts it: ±size times 2^position.
func sizeOf(v *column.Vector, row int) (size [2]uint64, negative bool, position int) {
	var whole column.Int128
	switch v.Type.Kind {
	case column.Float:
		var mantissa int64
		mantissa, position = splitFloat(v.Floats[row])
		whole = column.Int128Of(mantissa)
	case column.Decimal:
		whole = v.Decimals[row]
	default:
		whole = column.Int128Of(v.Ints[row])
	}
	negative = whole.Hi < 0
	if negative {
		whole = whole.Neg()
	}
	return [2]uint64{whole.Lo, uint64(whole.Hi)}, negative, position
}

func (p *pairs) StateTypes() []column.Type {
	return slices.Concat(p.products.stateTypes(), p.y.StateTypes(), p.x.StateTypes())
}

func (p *pairs) State(from, to int, out []*column.Vector) {
	rest := p.products.state(from, to, out)
	p.y.State(from, to, rest)
	p.x.State(from, to, rest[len(p.y.StateTypes()):])
}

func (p *pairs) Merge(groups []uint32, state []*column.Vector) {
	rest := p.products.merge(groups, state)
	p.y.Merge(groups, rest)
	p.x.Merge(groups, rest[len(p.y.StateTypes()):])
}

func (p *pairs) Result(out *column.Vector) *column.RowError {
	out.Resize(p.products.groups())
	var first *column.RowError
	for g := range out.Floats {
		if !p.result(uint32(g), out, g) && first == nil {
			first = p.y.overflow(out, g)
		}
	}
	return first
}

// result sets a row of out to the result of a group, and reports whether it fits.
// With Sxy = nΣxy - ΣxΣy, the covariance is Sxy / n(n-1), the slope Sxy / Sxx, and the correlation Sxy / √(Sxx Syy).
func (p *pairs) result(g uint32, out *column.Vector, row int) bool {
	_, _, count := p.x.sums.total(g)
	n, x, y := dyadic{big.NewInt(count), 0}, dyadicOf(&p.x.sums, g, p.x.bias), dyadicOf(&p.y.sums, g, p.y.bias)
	xx, xy := dyadicOf(&p.x.squares, g, 2*p.x.bias), dyadicOf(&p.products, g, p.x.bias+p.y.bias)
	sxy, sxx := n.times(xy).minus(x.times(y)), n.times(xx).minus(x.times(x))
	xUnit, yUnit := dyadic{column.BigPow10(int(p.x.typ.Scale)), 0}, dyadic{column.BigPow10(int(p.y.typ.Scale)), 0}
	var above, below dyadic
	switch p.relation {
	case covariance:
		above, below = sxy, n.times(dyadic{big.NewInt(count - 1), 0}).times(xUnit).times(yUnit)
	case slope:
		above, below = sxy.times(xUnit), sxx.times(yUnit)
	case intercept:
		above, below = y.times(xx).minus(x.times(xy)), sxx.times(yUnit)
	default:
		above, below = sxy.times(sxy), sxx.times(n.times(dyadicOf(&p.y.squares, g, 2*p.y.bias)).minus(y.times(y)))
	}
	out.Floats[row] = 0
	if below.whole.Sign() == 0 {
		out.SetNull(row)
		return true
	}
	sign := above.whole.Sign()
	size := p.y.quotient(above.whole.Abs(above.whole), below.whole, above.exponent-below.exponent)
	if p.relation == correlation {
		size, sign = math.Sqrt(size), sxy.whole.Sign()
	}
	if math.IsInf(size, 0) {
		out.SetNull(row)
		return false
	}
	if size != 0 { // never -0
		out.Floats[row] = size * float64(sign)
	}
	return true
}

// dyadic is whole times 2^exponent.
type dyadic struct {
	whole    *big.Int
	exponent int
}

func dyadicOf(sums *exactSums, g uint32, bias int) dyadic {
	value, base, _ := sums.total(g)
	whole := value.abs(new(big.Int))
	if value.extension() != 0 {
		whole.Neg(whole)
	}
	return dyadic{whole, base - bias}
}

func (a dyadic) times(b dyadic) dyadic {
	return dyadic{new(big.Int).Mul(a.whole, b.whole), a.exponent + b.exponent}
}

func (a dyadic) minus(b dyadic) dyadic {
	low := min(a.exponent, b.exponent)
	whole := new(big.Int).Lsh(a.whole, uint(a.exponent-low))
	return dyadic{whole.Sub(whole, new(big.Int).Lsh(b.whole, uint(b.exponent-low))), low}
}

// pairSlider keeps the frame as one group, as momentSlider does.
type pairSlider struct {
	*pairs
	held        []*column.Backlog // of each argument, if frames move
	start, next int64
}

func (s *pairSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	for i, held := range s.held {
		held.Forget(s.start)
		held.AppendRows(args[i], 0, len(starts))
	}
	out.Resize(len(starts))
	group := []uint32{0}
	for i, start := range starts {
		if start == s.next {
			s.Reset()
			s.Grow(1)
			s.start = start
		}
		for ; s.start < start; s.start++ {
			s.add(group, s.held[0].Vector, s.held[1].Vector, s.held[0].Index(s.start), -1)
		}
		s.next++
		s.add(group, args[0], args[1], i, 1)
		if !s.result(0, out, i) {
			return s.y.overflow(out, i)
		}
	}
	return nil
}
