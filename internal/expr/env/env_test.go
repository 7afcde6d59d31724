package env_test

import (
	"slices"
	"testing"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/expr/eval"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/lang/typecheck/typechecktest"
	"mrspec/internal/plan"
)

func TestAFunctionHidesABuiltInOnlyWhereItIsNamed(t *testing.T) {
	// In this environment float is a copy of abs. The int beside 1e0 must still be widened by the built-in.
	hiding, _ := env.Standard().Find("abs")
	own := *hiding.Scalar
	hiding.Name, hiding.Scalar = "float", &own

	var mistakes diag.List
	table := typechecktest.NewTable(t, "n:int", "-3")
	scope := table.Scope(&mistakes)
	scope.Functions = env.Standard().With(hiding)
	e := typecheck.Expression(typechecktest.Text("[float(n), n + 1e0]"), scope, &mistakes)
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	if got := typechecktest.Rows(eval.New([]*plan.Expr{e}, table.Layout), table.Batch); !slices.Equal(got, []string{"[3,-2]"}) {
		t.Errorf("got %v", got)
	}
	table.Expect(t, "float(n)", "-3")
}
