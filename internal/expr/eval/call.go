package eval

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// call computes a function or an operator.
type call struct {
	expr   *plan.Expr
	frame  *frame
	bound  *scalar.Bound
	args   []func() value
	run    scalar.Call
	own    []fault // the kernel's
	faults faultSet
}

func (c *compiler) newCall(e *plan.Expr, f *frame) *call {
	bound := c.facts[e].bound
	k := &call{expr: e, frame: f, bound: bound}
	k.run = scalar.Call{Args: make([]*column.Vector, len(bound.Args)), Out: column.NewVector(e.Type)}
	for i, arg := range bound.Args {
		switch {
		case arg.Kind == plan.Lambda:
			k.args = append(k.args, c.newLambda(k, arg).compute)
		case i > 0 && bound.Reaches != nil:
			k.args = append(k.args, c.guarded(k, i))
		default:
			k.args = append(k.args, c.compile(arg, f).get)
		}
	}
	return k
}

func (k *call) compute() value {
	k.faults.reset()
	for i, arg := range k.args {
		v := arg()
		k.run.Args[i] = v.vector
		k.faults.add(v.faults)
	}
	k.run.Len = k.frame.len
	k.bound.Run(&k.run)
	k.own = k.own[:0]
	for _, failure := range k.run.Failures {
		k.own = append(k.own, fault{int32(failure.Row), int32(failure.Row), k, failure.Err})
	}
	k.faults.add(k.own)
	if k.bound.Catches {
		k.catch()
	}
	return value{k.run.Out, k.faults.list}
}

// catch turns failures into nulls, but for the limit on size, which depends on the rows around.
func (k *call) catch() {
	kept := k.faults.list[:0]
	for _, f := range k.faults.list {
		k.run.Out.SetNull(int(f.row))
		if errors.Is(f.err, scalar.ErrTooLarge) {
			kept = append(kept, f)
		}
	}
	k.faults.list = kept
}
