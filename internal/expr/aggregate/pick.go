package aggregate

import (
	"bytes"
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// choice says which row of a group is the best: that with the least or the greatest key.
type choice struct {
	by       keyKind
	greatest bool
}

type keyKind uint8

const (
	byValue    keyKind = iota // min, max
	byPosition                // first, last
	byOther                   // minBy, maxBy
)

// pick keeps the row with the best key in each group. Its columns, which are also its partial state, are
//
//	min, max:      the value, which is the key
//	first, last:   the value, and its position as the key
//	minBy, maxBy:  the value, the key, and the position that settles a tie
//
// A null key stands for no row.
type pick struct {
	choice
	columns   []*slots
	key       int // among columns
	positions column.Vector
}

func newPick(call *plan.AggregateCall, c choice) *pick {
	p := &pick{choice: c, positions: column.Vector{Type: column.IntType}}
	for _, arg := range call.Args {
		p.columns = append(p.columns, newSlots(arg.Type))
	}
	if p.by != byValue {
		p.columns, p.key = append(p.columns, newSlots(column.IntType)), 1
	}
	return p
}

func (p *pick) Reset() {
	for _, c := range p.columns {
		c.reset()
	}
}

func (p *pick) Grow(groups int) {
	for _, c := range p.columns {
		c.grow(groups)
	}
}

func (p *pick) Size() (size int) {
	for _, c := range p.columns {
		size += c.Size()
	}
	return size
}

func (p *pick) Add(groups []uint32, args []*column.Vector, position int64) {
	var buffer [3]*column.Vector
	rows := append(buffer[:0], args...)
	if p.by != byValue {
		p.positions.Resize(len(groups))
		for i := range p.positions.Ints {
			p.positions.Ints[i] = position + int64(i)
		}
		if p.by == byPosition {
			p.positions.Nulls = append(p.positions.Nulls, args[0].Nulls...)
		}
		rows = append(rows, &p.positions)
	}
	p.Merge(groups, rows)
}

func (p *pick) Merge(groups []uint32, rows []*column.Vector) {
	switch keys, best := rows[p.key], p.columns[p.key]; keys.Type.Kind {
	case column.Float:
		offerNumbers(p, groups, rows, keys.Floats, best.Floats)
	case column.Decimal, column.String, column.List:
		p.offerOthers(groups, rows)
	default:
		offerNumbers(p, groups, rows, keys.Ints, best.Ints)
	}
	for _, c := range p.columns {
		c.tidy()
	}
}

func offerNumbers[T int64 | float64](p *pick, groups []uint32, rows []*column.Vector, keys, best []T) {
	nulls, empty := rows[p.key].Nulls, p.columns[p.key].Nulls
	// Keys such as times tend to rise. Starting from the better end saves replacing a value again and again.
	i, step := 0, 1
	if p.greatest {
		i, step = len(groups)-1, -1
	}
	for ; uint(i) < uint(len(groups)); i += step {
		g := groups[i]
		if len(nulls) > 0 && nulls[i] {
			continue
		}
		if empty[g] || p.beats(cmp.Compare(keys[i], best[g]), g, rows, i) {
			p.take(g, rows, i)
		}
	}
}

func (p *pick) offerOthers(groups []uint32, rows []*column.Vector) {
	keys, best := rows[p.key], p.columns[p.key].Vector
	for i, g := range groups {
		if keys.IsNull(i) {
			continue
		}
		var order int
		switch keys.Type.Kind {
		case column.String:
			order = bytes.Compare(keys.Bytes(i), best.Bytes(int(g)))
		case column.Decimal:
			order = keys.Decimals[i].Compare(best.Decimals[g])
		default:
			order = column.Compare(keys, i, best, int(g))
		}
		if best.Nulls[g] || p.beats(order, g, rows, i) {
			p.take(g, rows, i)
		}
	}
}

// beats reports whether a row is better than a group's, given the order of their keys.
func (p *pick) beats(order int, g uint32, rows []*column.Vector, row int) bool {
	if order != 0 {
		return order > 0 == p.greatest
	}
	return p.by == byOther && rows[2].Ints[row] < p.columns[2].Ints[g]
}

func (p *pick) take(g uint32, rows []*column.Vector, row int) {
	for i, c := range p.columns {
		c.set(g, rows[i], row)
	}
}

func (p *pick) StateTypes() []column.Type {
	types := make([]column.Type, len(p.columns))
	for i, c := range p.columns {
		types[i] = c.Type
	}
	return types
}

func (p *pick) State(from, to int, out []*column.Vector) {
	for i, c := range p.columns {
		c.copyTo(out[i], from, to)
	}
}

func (p *pick) Result(out *column.Vector) *column.RowError {
	p.columns[0].copyTo(out, 0, p.columns[0].Len())
	return nil
}
