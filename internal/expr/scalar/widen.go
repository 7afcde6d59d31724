package scalar

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Unify returns the narrowest type that values of both types widen to.
func Unify(a, b column.Type) (column.Type, bool) {
	switch {
	case a == b || b.Kind == column.Null:
		return a, true
	case a.Kind == column.Null:
		return b, true
	case a.IsNumber() && b.IsNumber():
		if a.Kind == column.Float || b.Kind == column.Float {
			return column.FloatType, true
		}
		return column.DecimalOf(int(max(a.Scale, b.Scale))), true
	case a.Kind == column.Timestamp && isTime(b):
		return a, true
	case isTime(a) && b.Kind == column.Timestamp:
		return b, true
	case a.Kind == column.List && b.Kind == column.List:
		element, ok := Unify(a.Elem(), b.Elem())
		return column.ListOf(element), ok
	default:
		return column.Type{}, false
	}
}

func isTime(t column.Type) bool { return aTime.has(t.Kind) }

// Convert widens e to a type that Unify gave for it.
func Convert(e *plan.Expr, to column.Type) *plan.Expr {
	if e.Type == to || e.Kind == plan.Invalid {
		return e
	}
	wide := &plan.Expr{Kind: plan.Call, Type: to, Name: to.Kind.String(), Args: []*plan.Expr{e}}
	switch {
	case e.Type.Kind == column.Null:
		wide = plan.NullOf(to)
	case to.Kind == column.Timestamp:
		wide.Locale.Zone = to.Zone().String()
	case to.Kind == column.Decimal:
		wide.Args = append(wide.Args, plan.Int(int64(to.Scale)))
	case to.Kind == column.List:
		element := &plan.Expr{Kind: plan.Element, Type: e.Type.Elem(), Name: "#", Source: e.Source, Pos: e.Pos}
		body := Convert(element, to.Elem())
		wide.Name = "map"
		wide.Args = append(wide.Args, &plan.Expr{Kind: plan.Lambda, Type: body.Type, Args: []*plan.Expr{body}})
	}
	wide.Source, wide.Pos = e.Source, e.Pos
	return wide
}
