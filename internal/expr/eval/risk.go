package eval

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// CanFail reports whether some row could make e fail. An expression that cannot may be computed for
// rows that the job as written shields it from. The answer is true wherever there is doubt.
func CanFail(e *plan.Expr) bool { return risks{}.of(e) != risk{} }

// risk is the ways in which an expression can fail. They are told apart because try catches only the first.
type risk struct{ byValue, bySize bool }

// risks remembers the answer for each part, since expressions share parts.
type risks map[*plan.Expr]risk

func (r risks) of(e *plan.Expr) risk {
	found, known := r[e]
	if !known {
		found = r.find(e)
		r[e] = found
	}
	return found
}

func (r risks) find(e *plan.Expr) risk {
	if e.Kind != plan.Call {
		return r.withParts(risk{}, e.Args)
	}
	bound, misuse := scalar.Of(e).Bind(e.Args, e.Locale)
	if misuse != nil {
		return risk{byValue: true}
	}
	hasSize := e.Type.Kind == column.String || e.Type.Kind == column.List
	own := risk{byValue: bound.Risk == scalar.AnyFailure}
	own.bySize = bound.Risk == scalar.OnlySize || own.byValue && hasSize
	whole := r.withParts(own, bound.Args)
	if bound.Catches {
		whole.byValue = false
	}
	return whole
}

func (r risks) withParts(whole risk, parts []*plan.Expr) risk {
	for _, e := range parts {
		part := r.of(e)
		whole = risk{whole.byValue || part.byValue, whole.bySize || part.bySize}
	}
	return whole
}
