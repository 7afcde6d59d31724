package aggregate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/manual"
	"mrspec/internal/plan"
)

// family is a set of aggregates that one piece of code computes.
type family uint8

const (
	counts family = iota
	distinctCounts
	moments
	quantiles
	extremes
	extremeRows
	ends
	collections
)

type function struct {
	name                 string
	family               family
	parameters           string
	doc, example, result string
}

// The examples are over a column x with the rows 1, 2, 2, 5.
var functions = [...]function{
	{"count", counts, "[x]", "The number of rows, or of those where x is not null.", "count()", "4"},
	{"countIf", counts, "condition", "The number of rows for which the condition is true.", "countIf(x > 1)", "3"},
	{"countDistinct", distinctCounts, "x", "The exact number of different values, not counting null.", "countDistinct(x)", "3"},
	{"sum", moments, "x", "The exact total, of the type of x; a float is rounded once. It overflows only if the total does.", "sum(x)", "10"},
	{"min", extremes, "x", "The least value, in the order of sort.", "min(x)", "1"},
	{"max", extremes, "x", "The greatest value, in the order of sort.", "max(x)", "5"},
	{"avg", moments, "x", "The sum divided by the number of values, as a float.", "avg(x)", "2.5"},
	{"median", quantiles, "x", "The middle value, or halfway between the two in the middle, as a float.", "median(x)", "2"},
	{"quantile", quantiles, "x, q", "The value at the fraction q, from 0 to 1, of the way through the sorted values, interpolated, as a float.", "quantile(x, 0.75)", "2.75"},
	{"variance", moments, "x", "The sample variance, as a float; null for fewer than two values.", "variance(x)", "3"},
	{"stddev", moments, "x", "The square root of the sample variance.", "stddev(x)", "1.7320508075688772"},
	{"first", ends, "x", "The first value that is not null, in row order.", "first(x)", "1"},
	{"last", ends, "x", "The last value that is not null, in row order.", "last(x)", "5"},
	{"minBy", extremeRows, "x, by", "The x of the first row with the least by. Rows where by is null are skipped.", "minBy(x, -x)", "5"},
	{"maxBy", extremeRows, "x, by", "The x of the first row with the greatest by. Rows where by is null are skipped.", "maxBy(x, -x)", "1"},
	{"collect", collections, "x", "A list of the values that are not null, in row order.", "collect(x)", "[1,2,2,5]"},
	{"collectDistinct", collections, "x", "A list of the different values that are not null, in the order of their first rows.", "collectDistinct(x)", "[1,2,5]"},
}

func find(name string) int {
	return slices.IndexFunc(functions[:], func(f function) bool { return f.name == name })
}

func familyOf(call *plan.AggregateCall) family { return functions[find(call.Name)].family }

func wantsGreatest(call *plan.AggregateCall) bool {
	return call.Name == "max" || call.Name == "maxBy" || call.Name == "last"
}

func (f function) signature() string { return f.name + "(" + f.parameters + ")" }

// Is reports whether name is an aggregate.
func Is(name string) bool { return find(name) >= 0 }

// Docs describes the aggregates. The examples are over a column x with the rows 1, 2, 2, 5.
func Docs() []manual.Function {
	docs := make([]manual.Function, len(functions))
	for i, f := range functions {
		docs[i] = manual.Function{Name: f.name, Kind: "Aggregates", Signature: f.signature(), Doc: f.doc, Example: f.example, Result: f.result}
	}
	return docs
}

// Resolve checks a call of an aggregate. It sets Name, Fraction, Column.Type, and Args to the
// arguments that are evaluated for each row. The error has no place.
func Resolve(name string, args []*plan.Expr) (*plan.AggregateCall, error) {
	if !Is(name) {
		return nil, fmt.Errorf("%s is not an aggregate", name)
	}
	f := functions[find(name)]
	if err := f.checkCount(len(args)); err != nil {
		return nil, err
	}
	call := &plan.AggregateCall{Name: name, Args: args}
	var err error
	if call.Column.Type, err = f.resultType(args); err != nil {
		return nil, err
	}
	switch name {
	case "median":
		call.Fraction = 0.5
	case "quantile":
		call.Args = args[:1:1]
		if call.Fraction, err = fractionOf(args[1]); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (f function) checkCount(given int) error {
	wanted := 1 + strings.Count(f.parameters, ",")
	switch {
	case given == wanted || given == 0 && f.name == "count":
		return nil
	case given > 1 && f.name == "min":
		return errors.New("min is an aggregate and takes one argument; within a row, use least(a, b)")
	case given > 1 && f.name == "max":
		return errors.New("max is an aggregate and takes one argument; within a row, use greatest(a, b)")
	default:
		return fmt.Errorf("wrong number of arguments to %s; write %s", f.name, f.signature())
	}
}

func (f function) resultType(args []*plan.Expr) (column.Type, error) {
	if f.name == "count" || f.family == distinctCounts {
		return column.IntType, nil
	}
	t := args[0].Type
	switch f.family {
	case counts:
		if t.Kind != column.Bool && t.Kind != column.Null {
			return t, fmt.Errorf("countIf needs a condition, not %s; count(x) counts values", t)
		}
		return column.IntType, nil
	case moments, quantiles:
		if !t.IsNumber() && t.Kind != column.Null {
			return t, fmt.Errorf("%s needs a number, not %s%s", f.name, t, numberHint(t))
		}
		if f.name != "sum" {
			return column.FloatType, nil
		}
	case collections:
		return column.ListOf(t), nil
	}
	return t, nil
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
	if q.Kind == plan.Invalid {
		return 0, nil
	}
	if q.Kind == plan.Literal && q.Type.IsNumber() && !q.Value.IsNull(0) {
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
