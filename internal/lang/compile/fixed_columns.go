package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// A constancy says that an expression has one value in all the rows of a node.
type constancy struct {
	expr  *plan.Expr
	value *column.Vector
	term  *plan.Expr // the term of a where that makes it so; nil for a constant column

	orNull bool // but for the totals of a rollup, where it is null
}

type constancies []constancy

func (cs constancies) find(e *plan.Expr) (constancy, bool) {
	if e.Kind == plan.Literal {
		return constancy{expr: e, value: e.Value}, true
	}
	for _, k := range cs {
		if equal(k.expr, e) {
			return k, true
		}
	}
	return constancy{}, false
}

// with adds that col is constant, if e is constant in from.
func (cs constancies) with(col plan.Column, e *plan.Expr, from constancies) constancies {
	k, found := from.find(e)
	if !found {
		return cs
	}
	k.expr = plan.Ref(col)
	return append(slices.Clip(cs), k)
}

// constantsOf returns what is constant in the rows of root, and the terms of all the wheres that they have passed.
// In the body of a loop, given says what is constant in each of the loop's inputs.
func constantsOf(root *plan.Node, given []constancies) (constancies, []*plan.Expr) {
	known := map[*plan.Node]constancies{}
	var terms []*plan.Expr
	for _, n := range plan.Walk(root) {
		inputs := collect(n.Inputs, func(input *plan.Node) constancies { return known[input] })
		switch op := n.Op.(type) {
		case *plan.Filter:
			own := conjuncts(op.Condition, map[*plan.Expr]bool{})
			known[n], terms = slices.Clone(inputs[0]), append(terms, own...)
			for _, term := range own {
				if e, value := fixedBy(term); value != nil {
					known[n] = append(known[n], constancy{expr: e, value: value, term: term})
				}
			}
		case *plan.Compute:
			known[n] = inputs[0]
			for _, a := range op.Assignments {
				known[n] = known[n].with(a.Column, a.Expr, inputs[0])
			}
		case *plan.Union:
			known[n] = constantInUnion(op, n.Inputs, inputs)
			if n.Stage == "rollup" {
				known[n] = append(known[n], constantInRollup(op, n.Inputs[0], inputs[0])...)
			}
		case *plan.Loop:
			kept, own := constantInLoop(op, inputs)
			known[n], terms = kept, append(terms, own...)
		case *plan.LoopInput:
			known[n] = given[op.Number]
		case *plan.Pipe: // the program may leave out any row, as a where does
			terms = append(terms, plan.Bool(true))
		case *plan.Join:
			known[n] = constantInJoin(op, inputs[0], inputs[1])
		case *plan.Aggregate, *plan.Assert, *plan.Explode, *plan.Limit, *plan.Locate, *plan.Lookup, *plan.Number, *plan.Require, *plan.Sort:
			known[n] = inputs[0]
		}
	}
	return known[root], terms
}

// conjuncts splits a condition at its &&. Lets can share a part any number of times, so each is opened once.
func conjuncts(e *plan.Expr, seen map[*plan.Expr]bool) []*plan.Expr {
	if seen[e] {
		return nil
	}
	seen[e] = true
	if e.Kind == plan.Call && e.Name == "&&" {
		return append(conjuncts(e.Args[0], seen), conjuncts(e.Args[1], seen)...)
	}
	return []*plan.Expr{e}
}

// fixedBy returns an expression that has only one value where a term is true. The value is nil if there is none.
func fixedBy(term *plan.Expr) (e *plan.Expr, value *column.Vector) {
	switch {
	case term.Kind != plan.Call:
		return term, plan.Bool(true).Value
	case term.Name == "!":
		return term.Args[0], plan.Bool(false).Value
	case term.Name == "== nil":
		return term.Args[0], plan.NullOf(term.Args[0].Type).Value
	case term.Name == "==" && term.Args[0].Kind == plan.Literal:
		e, value = term.Args[1], term.Args[0].Value
	case term.Name == "==" && term.Args[1].Kind == plan.Literal:
		e, value = term.Args[0], term.Args[1].Value
	case term.Name == "in" && term.Args[1].Kind == plan.Literal:
		if elements := elementsOf(term.Args[1].Value); len(elements) == 1 {
			e, value = term.Args[0], elements[0]
		}
	}
	if value == nil || value.IsNull(0) || value.Type.Kind != e.Type.Kind {
		return nil, nil
	}
	return e, value
}

// elementsOf returns each element of a constant list as a vector of one row.
func elementsOf(list *column.Vector) []*column.Vector {
	if list.Type.Kind != column.List || list.IsNull(0) {
		return nil
	}
	var elements []*column.Vector
	for row := list.Spans[0].Start; row < list.Spans[0].End; row++ {
		element := column.NewVector(list.Elems.Type)
		element.Gather(list.Elems, []int32{int32(row)})
		elements = append(elements, element)
	}
	return elements
}

func constantInUnion(op *plan.Union, nodes []*plan.Node, inputs []constancies) (known constancies) {
	for j, col := range op.Columns {
		sources := make([]*plan.Expr, len(nodes))
		for i, node := range nodes {
			sources[i] = plan.Ref(node.Columns[node.Columns.Index(op.Sources[i][j])])
		}
		if agree(sources, inputs) {
			known = known.with(col, sources[0], inputs[0])
		}
	}
	return known
}

// constantInRollup goes by the rows that have the whole key.
func constantInRollup(op *plan.Union, whole *plan.Node, input constancies) constancies {
	known := constantInUnion(op, []*plan.Node{whole}, []constancies{input})
	for i := range known {
		known[i].orNull = true
	}
	return known
}

// constantInLoop returns the constants of a loop's start that every round keeps, and the terms of a round's wheres.
func constantInLoop(op *plan.Loop, inputs []constancies) (constancies, []*plan.Expr) {
	var state constancies
	for i, col := range op.Columns {
		state = state.with(col, plan.Ref(op.Given[0][i]), inputs[0])
	}
	round := op.Body.Outputs[0].Table
	for {
		after, terms := constantsOf(round.Node, append([]constancies{state}, inputs[1:]...))
		var kept constancies
		for i, col := range op.Columns {
			if agree([]*plan.Expr{plan.Ref(col), plan.Ref(round.Columns[i])}, []constancies{state, after}) {
				kept = kept.with(col, plan.Ref(round.Columns[i]), after)
			}
		}
		if len(kept) == len(state) {
			return kept, terms
		}
		state = kept
	}
}

// constantInJoin trusts only the sides that every row of the result has a part of.
func constantInJoin(op *plan.Join, left, right constancies) (known constancies) {
	hasLeft := op.Kind != plan.Right && op.Kind != plan.Full
	hasRight := op.Kind == plan.Inner || op.Kind == plan.Right || op.Kind == plan.Semi
	if hasLeft {
		known = slices.Concat(known, left)
	}
	if hasRight {
		known = slices.Concat(known, right)
	}
	for i, col := range op.Key {
		leftKey, rightKey := plan.Ref(op.LeftKey[i]), plan.Ref(op.RightKey[i])
		if hasLeft || agree([]*plan.Expr{leftKey, rightKey}, []constancies{left, right}) {
			known = known.with(col, leftKey, left)
		}
		if hasRight {
			known = known.with(col, rightKey, right)
		}
	}
	return known
}

// agree reports whether each expression is constant in its input, and all have the same value.
func agree(exprs []*plan.Expr, inputs []constancies) bool {
	first, _ := inputs[0].find(exprs[0])
	for i, e := range exprs {
		k, found := inputs[i].find(e)
		if !found || k.orNull != first.orNull || !equal(plan.Constant(k.value), plan.Constant(first.value)) {
			return false
		}
	}
	return true
}
