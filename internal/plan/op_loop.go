package plan

import (
	"fmt"
	"slices"
)

// Loop runs Body round after round, and makes Columns: the rows that the last round gave, in their order.
// Its first input is what the first round gets. The others are what Body needs and no round changes.
type Loop struct {
	Columns Columns
	// Given lists the columns that Body takes of each input. Those of the first are laid out as Columns.
	Given []Columns
	// Body reads only LoopInputs. Its first output is a round's result, laid out as Columns.
	// Unless the rounds are counted, a second output has rows if the loop is to go on.
	Body   *Plan
	Ends   LoopEnd
	Rounds int64  // how many there are if they are counted, or else may be
	While  string // the step of EndsWhenEmpty
}

// LoopEnd says when a loop ends.
type LoopEnd uint8

// A loop ends after a number of rounds, after one in which a step has no rows, or after one that gives the rows it got.
const (
	EndsByCount LoopEnd = iota
	EndsWhenEmpty
	EndsWhenSame
)

// Traits implements Op.
func (*Loop) Traits() Traits { return Traits{} }

// Reads implements Op.
func (op *Loop) Reads() []ColumnID { return slices.Concat(op.Given...).IDs() }

// Describe implements Op.
func (op *Loop) Describe() string {
	switch op.Ends {
	case EndsWhenEmpty:
		return fmt.Sprintf("while %s has rows, for at most %d rounds", op.While, op.Rounds)
	case EndsWhenSame:
		return fmt.Sprintf("until a round gives the rows that it got, for at most %d rounds", op.Rounds)
	default:
		return fmt.Sprintf("%d times", op.Rounds)
	}
}

// Prune implements Op. The optimizer itself prunes the body.
func (op *Loop) Prune(Demand) (Op, bool) { return op, true }

// LoopInput gives a loop's body the rows of one of the loop's inputs. Number 0 has the last round's result.
type LoopInput struct {
	Number  int
	Columns Columns
	Ordered bool // the body can see their order
}

// Traits implements Op.
func (*LoopInput) Traits() Traits { return Traits{} }

// Reads implements Op.
func (*LoopInput) Reads() []ColumnID { return nil }

// Describe implements Op.
func (*LoopInput) Describe() string { return "" }

// Prune implements Op.
func (op *LoopInput) Prune(d Demand) (Op, bool) {
	if op.Number == 0 {
		return op, false
	}
	return &LoopInput{Number: op.Number, Columns: d.Of(op.Columns), Ordered: d.Ordered}, false
}

// WalkWithBodies is Walk, but after a loop it also lists the nodes of its body.
func WalkWithBodies(roots ...*Node) []*Node {
	var nodes []*Node
	for _, node := range Walk(roots...) {
		nodes = append(nodes, node)
		if loop, ok := node.Op.(*Loop); ok {
			nodes = append(nodes, Walk(loop.Body.Roots()...)...)
		}
	}
	return nodes
}
