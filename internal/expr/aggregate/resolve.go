package aggregate

import (
	"errors"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// Resolve checks a call of a built-in aggregate, as Function.Resolve does.
func Resolve(name string, args []*plan.Expr) (*plan.AggregateCall, error) {
	return Named(name).Resolve(args)
}

// Resolve checks a call. It sets Name, Fraction, Column.Type, and Args to the
// arguments that are evaluated for each row. The error has no place.
func (f *Function) Resolve(args []*plan.Expr) (*plan.AggregateCall, error) {
	most := 1 + strings.Count(f.parameters, ",")
	least := most - strings.Count(f.parameters, "[")
	switch {
	case len(args) > most && f.WithinRow != "":
		return nil, fmt.Errorf("%s is an aggregate and takes one argument; within a row, use %s(a, b)", f.name, f.WithinRow)
	case len(args) < least || len(args) > most:
		return nil, fmt.Errorf("wrong number of arguments to %s; write %s", f.name, f.signature())
	}
	call := &plan.AggregateCall{Name: f.name, Args: args}
	if err := f.resolve(call); err != nil {
		return nil, err
	}
	return call, nil
}

func givesInt(call *plan.AggregateCall) error {
	call.Column.Type = column.IntType
	return nil
}

func likeArgument(call *plan.AggregateCall) error {
	call.Column.Type = call.Args[0].Type
	return nil
}

func givesList(call *plan.AggregateCall) error {
	call.Column.Type = column.ListOf(call.Args[0].Type)
	return nil
}

func resolveCountIf(call *plan.AggregateCall) error {
	if t := call.Args[0].Type; t.Kind != column.Bool && t.Kind != column.Null {
		return fmt.Errorf("countIf needs a condition, not %s; count(x) counts values", t)
	}
	return givesInt(call)
}

func resolveSum(call *plan.AggregateCall) error {
	call.Column.Type = call.Args[0].Type
	return needNumbers(call)
}

// resolveSumIf makes the call one of sum. The condition shields x from the other rows.
func resolveSumIf(call *plan.AggregateCall) error {
	x, condition := call.Args[0], call.Args[1]
	if t := condition.Type; t.Kind != column.Bool && t.Kind != column.Null {
		return fmt.Errorf("sumIf needs a condition as its second argument, not %s; write sumIf(x, condition)", t)
	}
	if err := resolveSum(call); err != nil {
		return err
	}
	chosen := &plan.Expr{Kind: plan.Call, Type: x.Type, Name: scalar.Conditional, Source: x.Source, Pos: x.Pos}
	chosen.Args = []*plan.Expr{scalar.Convert(condition, column.BoolType), x, plan.NullOf(x.Type)}
	call.Name, call.Args = "sum", []*plan.Expr{chosen}
	return nil
}

func floatOfNumbers(call *plan.AggregateCall) error {
	call.Column.Type = column.FloatType
	return needNumbers(call)
}

func resolveMedian(call *plan.AggregateCall) error {
	call.Fraction = 0.5
	return floatOfNumbers(call)
}

func resolveQuantile(call *plan.AggregateCall) error {
	if err := floatOfNumbers(call); err != nil {
		return err
	}
	fraction, err := fractionOf(call.Args[1])
	call.Args, call.Fraction = call.Args[:1:1], fraction
	return err
}

func needNumbers(call *plan.AggregateCall) error {
	if t := call.Args[0].Type; !t.IsNumber() && t.Kind != column.Null {
		return fmt.Errorf("%s needs a number, not %s%s", call.Name, t, numberHint(t))
	}
	return nil
}

func numberHint(t column.Type) string {
	switch t.Kind {
	case column.String:
		return "; declare the column as int, float or decimal(2) under the input's fields, or convert it with float()"
	case column.Bool:
		return "; countIf counts the rows for which a condition is true"
	case column.List:
		return "; an aggregate runs over rows, so explode the list first"
	case column.Timestamp:
		return "; unix() gives a timestamp as seconds"
	default:
		return ""
	}
}

func fractionOf(q *plan.Expr) (float64, error) {
	if q.IsValue() && q.Type.IsNumber() {
		if fraction := floatAt(q.Value, 0); fraction >= 0 && fraction <= 1 {
			return fraction, nil
		}
	}
	return 0, errors.New("the q of quantile must be a constant from 0 to 1, as in quantile(x, 0.95)")
}

// floatAt returns the float nearest to a number.
func floatAt(v *column.Vector, row int) float64 {
	switch v.Type.Kind {
	case column.Float:
		return v.Floats[row]
	case column.Decimal:
		return v.Decimals[row].Float(int(v.Type.Scale))
	default:
		return float64(v.Ints[row])
	}
}
