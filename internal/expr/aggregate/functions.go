package aggregate

import (
	"slices"

	"mrspec/internal/base/manual"
	"mrspec/internal/plan"
)

// Function is the entry of an aggregate: all that the compiler, the optimizer and the engine know of it.
type Function struct {
	SeesOrder      bool   // the order of a group's rows can change the result
	IgnoresRepeats bool   // a second row that equals an earlier one changes nothing
	CanFail        bool   // by itself, for a result that is too large
	Compares       bool   // it goes by the order of its last argument's values
	WithinRow      string // the function that does the same for the values of one row

	name, parameters     string
	doc, example, result string // the example is over a column x with the rows 1, 2, 2, 5

	// resolve checks the types of a call's arguments, and sets that of its result.
	resolve func(*plan.AggregateCall) error
	computation
}

var functions = []*Function{{
	name: "count", parameters: "[x]",
	doc:     "The number of rows, or of those where x is not null.",
	example: "count()", result: "4",
	resolve: givesInt, computation: counting(false),
}, {
	name: "countIf", parameters: "condition",
	doc:     "The number of rows for which the condition is true.",
	example: "countIf(x > 1)", result: "3",
	resolve: resolveCountIf, computation: counting(true),
}, {
	name: "countDistinct", parameters: "x",
	doc:     "The exact number of different values, not counting null.",
	example: "countDistinct(x)", result: "3",
	IgnoresRepeats: true, resolve: givesInt, computation: countingDistinct(),
}, {
	name: "sum", parameters: "x",
	doc:     "The exact total, of the type of x; a float is rounded once. It overflows only if the total does.",
	example: "sum(x)", result: "10",
	CanFail: true, resolve: resolveSum, computation: summing(total),
}, {
	name: "sumIf", parameters: "x, condition",
	doc:     "The sum of x over the rows for which the condition is true; null if there are none.",
	example: "sumIf(x, x > 1)", result: "9",
	CanFail: true, resolve: resolveSumIf,
}, {
	name: "min", parameters: "x",
	doc:     "The least value, in the order of sort.",
	example: "min(x)", result: "1",
	Compares: true, WithinRow: "least", IgnoresRepeats: true, resolve: likeArgument, computation: picking(choice{by: byValue}),
}, {
	name: "max", parameters: "x",
	doc:     "The greatest value, in the order of sort.",
	example: "max(x)", result: "5",
	Compares: true, WithinRow: "greatest", IgnoresRepeats: true, resolve: likeArgument, computation: picking(choice{by: byValue, greatest: true}),
}, {
	name: "avg", parameters: "x",
	doc:     "The sum divided by the number of values, as a float.",
	example: "avg(x)", result: "2.5",
	CanFail: true, resolve: floatOfNumbers, computation: summing(mean),
}, {
	name: "median", parameters: "x",
	doc:     "The middle value, or halfway between the two in the middle, as a float.",
	example: "median(x)", result: "2",
	resolve: resolveMedian, computation: ranking(),
}, {
	name: "quantile", parameters: "x, q",
	doc:     "The value at the fraction q, from 0 to 1, of the way through the sorted values, interpolated, as a float.",
	example: "quantile(x, 0.75)", result: "2.75",
	resolve: resolveQuantile, computation: ranking(),
}, {
	name: "mode", parameters: "x",
	doc:     "The commonest value that is not null; of several, the least.",
	example: "mode(x)", result: "2",
	resolve: likeArgument, computation: voting(),
}, {
	name: "variance", parameters: "x",
	doc:     "The sample variance, as a float; null for fewer than two values.",
	example: "variance(x)", result: "3",
	CanFail: true, resolve: floatOfNumbers, computation: summing(variance),
}, {
	name: "stddev", parameters: "x",
	doc:     "The square root of the sample variance.",
	example: "stddev(x)", result: "1.7320508075688772",
	CanFail: true, resolve: floatOfNumbers, computation: summing(deviation),
}, {
	name: "covariance", parameters: "x, y",
	doc:     "The sample covariance of the rows that have both, as a float; null for fewer than two.",
	example: "covariance(x, 2 * x)", result: "6",
	CanFail: true, resolve: resolvePairs, computation: relating(covariance),
}, {
	name: "corr", parameters: "x, y",
	doc:     "Pearson's correlation of the rows that have both, from -1 to 1; null unless both vary.",
	example: "corr(x, -x)", result: "-1",
	resolve: resolvePairs, computation: relating(correlation),
}, {
	name: "slope", parameters: "y, x",
	doc:     "The slope of the least-squares line through the rows that have both; null unless x varies.",
	example: "slope(3 * x + 1, x)", result: "3",
	CanFail: true, resolve: resolvePairs, computation: relating(slope),
}, {
	name: "intercept", parameters: "y, x",
	doc:     "The y of that line where x is 0.",
	example: "intercept(3 * x + 1, x)", result: "1",
	CanFail: true, resolve: resolvePairs, computation: relating(intercept),
}, {
	name: "first", parameters: "x",
	doc:     "The first value that is not null, in row order.",
	example: "first(x)", result: "1",
	SeesOrder: true, IgnoresRepeats: true, resolve: likeArgument, computation: picking(choice{by: byPosition}),
}, {
	name: "last", parameters: "x",
	doc:     "The last value that is not null, in row order.",
	example: "last(x)", result: "5",
	SeesOrder: true, resolve: likeArgument, computation: picking(choice{by: byPosition, greatest: true}),
}, {
	name: "minBy", parameters: "x, by",
	doc:     "The x of the first row with the least by. Rows where by is null are skipped.",
	example: "minBy(x, -x)", result: "5",
	SeesOrder: true, Compares: true, IgnoresRepeats: true, resolve: likeArgument, computation: picking(choice{by: byOther}),
}, {
	name: "maxBy", parameters: "x, by",
	doc:     "The x of the first row with the greatest by. Rows where by is null are skipped.",
	example: "maxBy(x, -x)", result: "1",
	SeesOrder: true, Compares: true, IgnoresRepeats: true, resolve: likeArgument, computation: picking(choice{by: byOther, greatest: true}),
}, {
	name: "collect", parameters: "x",
	doc:     "A list of the values that are not null, in row order.",
	example: "collect(x)", result: "[1,2,2,5]",
	SeesOrder: true, CanFail: true, resolve: givesList, computation: collecting(),
}, {
	name: "collectDistinct", parameters: "x",
	doc:     "A list of the different values that are not null, in the order of their first rows.",
	example: "collectDistinct(x)", result: "[1,2,5]",
	SeesOrder: true, CanFail: true, IgnoresRepeats: true, resolve: givesList, computation: collectingDistinct(),
}}

// BuiltIn returns the aggregates, in the order of the manual.
func BuiltIn() []*Function { return functions }

// Named returns a built-in aggregate, which must exist.
func Named(name string) *Function {
	if name == ProfileName {
		return profile
	}
	return functions[slices.IndexFunc(functions, func(f *Function) bool { return f.name == name })]
}

// Of returns the entry of a call.
func Of(call *plan.AggregateCall) *Function { return Named(call.Name) }

// Manual returns the entry of f in the reference.
func (f *Function) Manual() manual.Function {
	return manual.Function{Name: f.name, Kind: "Aggregates", Signature: f.signature(), Doc: f.doc, Example: f.example, Result: f.result}
}

func (f *Function) signature() string { return f.name + "(" + f.parameters + ")" }
