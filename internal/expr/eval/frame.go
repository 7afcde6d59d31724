package eval

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// frame is the rows that some nodes are computed for: those of the batch, those of the parent frame
// that reach a guarded operand, or one for each element of the parent's lists.
type frame struct {
	parent *frame
	nodes  map[*plan.Expr]*node
	binds  levels // the level of a lambda's frame

	round    uint64 // counts the times that the frame got new rows
	len      int
	batch    *column.Batch // in the root
	rows     []int32       // elsewhere: each row's row in the parent, ascending
	elements *column.Vector
	indexes  *column.Vector // of the elements in their lists; nil unless read
}

func newFrame(parent *frame) *frame { return &frame{parent: parent, nodes: map[*plan.Expr]*node{}} }

func (f *frame) begin(rows int) {
	f.round++
	f.len = rows
}

// value is what an expression gives for the rows of a frame.
type value struct {
	vector *column.Vector
	faults []fault // ascending, at most one a row
}

// node is an expression in a frame. It is computed on demand, once for the frame's rows.
type node struct {
	frame   *frame
	compute func() value
	round   uint64
	value   value
}

func (n *node) get() value {
	if n.round != n.frame.round {
		n.value, n.round = n.compute(), n.frame.round
	}
	return n.value
}

// broadcast repeats a literal for the rows of f.
func broadcast(literal *column.Vector, f *frame) func() value {
	repeated, view := column.NewVector(literal.Type), new(column.Vector)
	return func() value {
		if repeated.Len() < f.len {
			repeated.Gather(literal, make([]int32, f.len+f.len/4))
		}
		*view = repeated.Slice(0, f.len)
		return value{vector: view}
	}
}

// inherit picks the rows of f from a node of its parent.
func inherit(outer *node, t column.Type, f *frame) func() value {
	picked := column.NewVector(t)
	var faults []fault
	return func() value {
		v := outer.get()
		if f.binds == 0 && f.len == f.parent.len {
			return v
		}
		picked.Gather(v.vector, f.rows)
		faults = faults[:0]
		for i, rest := 0, v.faults; i < f.len && len(rest) > 0; {
			switch {
			case rest[0].row < f.rows[i]:
				rest = rest[1:]
			case rest[0].row == f.rows[i]:
				faults = append(faults, rest[0].at(int32(i)))
				i++
			default:
				i++
			}
		}
		return value{picked, faults}
	}
}
