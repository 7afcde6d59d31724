package typecheck

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// exactForms rewrites the arithmetic inside a rounding to work on fractions, so that 99.90 / 12 * 3 is
// 24.975 there, and not the float just below it.
type exactForms struct {
	written   map[*plan.Expr]operation  // what gave each float, before its arguments were widened and constants folded
	fractions map[*plan.Expr]*plan.Expr // the answers of fractionOf, so that shared parts stay shared
}

// operation is a call of a built-in.
type operation struct {
	name string
	args []*plan.Expr
}

func newExactForms() exactForms {
	return exactForms{map[*plan.Expr]operation{}, map[*plan.Expr]*plan.Expr{}}
}

// refine notes that e is the result of op, and returns e, or its exact form if it rounds and has one.
func (x exactForms) refine(e *plan.Expr, op operation) *plan.Expr {
	if e.Type == column.FloatType {
		x.written[e] = op
	}
	if len(op.args) == 0 || op.args[0].Type != column.FloatType {
		return e
	}
	switch op.name {
	case "round", "floor", "ceil":
		if rounded := x.fractionOf(e); rounded != nil {
			result := callLike(e, scalar.Exact("float"), rounded)
			x.fractions[result] = rounded
			return result
		}
	case "decimal", "int":
		if value := x.fractionOf(op.args[0]); value != nil {
			return callLike(e, scalar.Exact(op.name), slices.Concat([]*plan.Expr{value}, op.args[1:])...)
		}
	}
	return e
}

// fractionOf returns the exact value of a float, or nil if it is not made of ints and decimals alone.
func (x exactForms) fractionOf(e *plan.Expr) *plan.Expr {
	value, known := x.fractions[e]
	if !known {
		value = x.rewrite(e)
		x.fractions[e] = value
	}
	return value
}

func (x exactForms) rewrite(e *plan.Expr) *plan.Expr {
	op := x.written[e]
	f := scalar.Exact(op.name)
	chooses := op.name == scalar.Conditional || op.name == "??" || op.name == "try"
	switch {
	case chooses:
		f = scalar.Named(op.name)
	case f == nil, op.name == "float", op.name == "**" && op.args[1].Type != column.IntType:
		return nil
	}
	args := slices.Clone(op.args)
	for i, arg := range args {
		switch {
		case arg.Type == column.FloatType:
			args[i] = x.fractionOf(arg)
		case chooses && arg.Type.IsNumber():
			args[i] = callLike(arg, scalar.Exact(scalar.AsFraction), arg)
		}
	}
	if slices.Contains(args, nil) {
		return nil
	}
	return callLike(e, f, args...)
}

// callLike returns a call of f that has the text and place of e. The arguments fit, as e's did.
func callLike(e *plan.Expr, f *scalar.Function, args ...*plan.Expr) *plan.Expr {
	bound, _ := f.Bind(args, plan.Locale{})
	call := f.Call(bound, plan.Locale{})
	call.Source, call.Pos = e.Source, e.Pos
	return fold(call)
}
