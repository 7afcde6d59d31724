package compile

import (
	"testing"

	"mrspec/internal/plan"
)

func TestAFunctionCompilesToItsExpression(t *testing.T) {
	p := mustCompile(t, preamble+`functions:
  clean: {args: s, is: upper(trim(s))}
  twice: {args: s, is: s + s}
steps:
  s: {map: {from: a, value: {called: twice(clean(k)), written: upper(trim(k)) + upper(trim(k))}}}
`, Options{})
	assignments := p.Steps[0].Node.Op.(*plan.Compute).Assignments
	called, written := assignments[0].Expr, assignments[1].Expr
	if !equal(called, written) {
		t.Errorf("the call gives %+v, and the expression %+v", called, written)
	}
	if called.Args[0] != called.Args[1] {
		t.Error("an argument that is used twice is computed twice")
	}
}
