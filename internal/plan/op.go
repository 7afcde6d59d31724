package plan

import "slices"

// Op is what a node does. Its methods are all that the optimizer, explain and the tools need to know of most
// operations. Beyond them, one has its lowering in package physical, and its work in package operator.
type Op interface {
	Traits() Traits
	// Reads returns the columns that the operation itself looks at, as opposed to passing them on.
	Reads() []ColumnID
	// Describe tells people what it does, in the job's words, or nothing if they would not notice it.
	Describe() string
	// Prune returns an operation that does no more than is demanded, or nil if the input would serve as well,
	// and whether that needs the order of its inputs. It leaves the receiver unchanged.
	Prune(Demand) (pruned Op, needsOrder bool)
}

// Ops returns an empty operation of each type. A test holds it to the types in this package.
func Ops() []Op {
	return []Op{
		&Scan{}, &Values{}, &Union{}, &Compute{}, &Filter{}, &Explode{}, &Number{}, &Limit{}, &Assert{},
		&Lookup{}, &Join{}, &Sort{}, &Aggregate{}, &Locate{}, &Require{}, &Pipe{}, &Loop{}, &LoopInput{},
	}
}

// Traits is what other stages may assume of an operation.
type Traits struct {
	// RowByRow: what it gives for a row of its first input depends on no other row there, so rows that
	// will be dropped later need not reach it. Any further input is a table that it consults, in no order.
	RowByRow bool
	// Carries: it has one input, and each of its rows comes from one row of that, with any columns added to it.
	Carries bool
	// Checks: it must see every row, and pass on none before it has.
	Checks bool
}

// Demand is what the readers of a node need of it.
type Demand struct {
	Node    *Node
	Columns map[ColumnID]bool
	Ordered bool
	// SeesOrder reports whether the order of rows can change a call's result, which only its function knows.
	SeesOrder func(*AggregateCall) bool
}

// Of returns those of the columns that are demanded.
func (d Demand) Of(columns Columns) Columns {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return !d.Columns[c.ID] })
}
