package flow

import (
	"mrspec/internal/expr/sieve"
	"mrspec/internal/plan"
)

// estimate is a guess at a node's rows, and at how many it would have without any filter.
type estimate struct{ rows, whole float64 }

func (e estimate) share() float64 { return e.rows / max(e.whole, 1) }

func (e estimate) after(sieves []sieve.Sieve) estimate {
	for _, s := range sieves {
		e.rows *= s.Share
	}
	return e
}

func (r *Run[S]) estimate(node *plan.Node) estimate {
	e, known := r.estimates[node]
	if !known {
		e = r.guess(node)
		r.estimates[node] = e
	}
	return e
}

func (r *Run[S]) guess(node *plan.Node) estimate {
	var e estimate
	if len(node.Inputs) > 0 {
		e = r.estimate(node.Inputs[0])
	}
	switch op := node.Op.(type) {
	case *plan.Scan:
		e.rows = float64(r.inputs[node].opened[0].Measure().Rows)
		e.whole = e.rows
	case *plan.Values:
		e = estimate{float64(op.Rows.Len), float64(op.Rows.Len)}
	case *plan.LoopInput:
		e.rows = float64(r.given[op.Number].rows)
		e.whole = e.rows
	case *plan.Filter:
		e.rows *= sieve.Share(op.Condition)
	case *plan.Limit:
		e.rows = min(e.rows, float64(op.Rows))
	case *plan.Sort:
		if op.Keep > 0 && len(op.Key) == 0 {
			e.rows = min(e.rows, float64(op.Keep))
		}
	case *plan.Aggregate:
		const rowsInGroup = 4
		e = estimate{e.rows / rowsInGroup, e.whole / rowsInGroup}
		if len(op.Key) == 0 {
			e = estimate{1, 1}
		}
	case *plan.Union:
		for _, input := range node.Inputs[1:] {
			more := r.estimate(input)
			e = estimate{e.rows + more.rows, e.whole + more.whole}
		}
	case *plan.Join:
		e = joined(op.Kind, e, r.estimate(node.Inputs[1]))
	}
	return e
}

// joined estimates a join, assuming that each row of the larger table refers to one row of the smaller.
func joined(kind plan.JoinKind, left, right estimate) estimate {
	whole := max(left.whole, right.whole)
	pairs := whole * left.share() * right.share()
	switch kind {
	case plan.Semi:
		return estimate{min(left.rows, pairs), left.whole}
	case plan.Anti:
		return left
	case plan.Left:
		return estimate{max(pairs, left.rows), whole}
	case plan.Right:
		return estimate{max(pairs, right.rows), whole}
	case plan.Full:
		return estimate{max(pairs, left.rows, right.rows), whole}
	default:
		return estimate{pairs, whole}
	}
}

// valuesFit reports whether one worker could hold a value from every row that an aggregate reads, for each of its calls.
func (r *Run[S]) valuesFit(aggregate *plan.Node) bool {
	const perValue = 40 // bytes, with the room that growing leaves
	rows, known := r.mostRows(aggregate.Inputs[0])
	room := int64(min(r.options.rowMemory(), r.options.WorkerMemory()))
	return known && rows <= room/perValue/int64(len(aggregate.Op.(*plan.Aggregate).Calls))
}

// mostRows returns a number that a node's rows are sure not to exceed, if one is known.
func (r *Run[S]) mostRows(node *plan.Node) (int64, bool) {
	switch node.Op.(type) {
	case *plan.Scan:
		most := r.inputs[node].opened[0].Measure().MostRows
		return most, most > 0
	case *plan.Compute, *plan.Filter, *plan.Lookup, *plan.Sort, *plan.Limit, *plan.Assert:
		return r.mostRows(node.Inputs[0])
	case *plan.Aggregate:
		rows, known := r.mostRows(node.Inputs[0])
		return max(rows, 1), known
	default:
		return 0, false
	}
}
