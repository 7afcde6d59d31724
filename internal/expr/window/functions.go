package window

import (
	"slices"

	"mrspec/internal/base/manual"
	"mrspec/internal/plan"
)

// Function is the entry of a window function: all that the compiler, the optimizer and the engine know of it.
// Every one sees the order of its rows.
type Function struct {
	NeedsOrder bool // without an order all rows tie, and it means nothing
	LooksAhead bool // it reads later rows, so those cannot be dropped before it
	CountsRows bool // its value is the row's place, so a bound on it is a bound on the rows
	Framed     bool // its first argument is an aggregate
	CanFail    bool // by itself, when the rows that it holds do not fit in memory or its aggregate overflows
	// Formula, if set, gives the function's value from place, the window that it resolves to, rows, the number of the key's, and its n.
	Formula string

	name, parameters     string
	doc, example, result string // the example is over a column x with the rows 1, 2, 2, 5, ordered by x

	least, most int  // how many arguments it takes, not counting an aggregate
	local       bool // it needs to know no more of the rows before than their number
	resolve     func(w *plan.Window, args []*plan.Expr, order []plan.Ordering) error
	stage       func(setup) stage
}

var functions = []*Function{{
	name:    "rowNumber",
	doc:     "The row's place within its key, from 1.",
	example: "rowNumber()", result: "1, 2, 3, 4",
	CountsRows: true, local: true, resolve: resolveRanking, stage: newRowNumber,
}, {
	name:    "rank",
	doc:     "The place of the first row that ties with this one in order.",
	example: "rank()", result: "1, 2, 2, 4",
	NeedsOrder: true, local: true, resolve: resolveRanking, stage: newRank,
}, {
	name:    "denseRank",
	doc:     "Like rank, but with no gap after a tie.",
	example: "denseRank()", result: "1, 2, 2, 3",
	NeedsOrder: true, resolve: resolveRanking, stage: newDenseRank,
}, {
	name:    "percentRank",
	doc:     "How far the rank is from the first row to the last, as a float from 0 to 1; 0 for a key of one row.",
	example: "round(percentRank(), 2)", result: "0, 0.33, 0.33, 1",
	NeedsOrder: true, resolve: resolvePercentRank, Formula: "(place - 1) / greatest(rows - 1, 1)",
}, {
	name: "ntile", parameters: "n", least: 1, most: 1,
	doc:     "Which of n groups the row is in, from 1, when the key's rows are cut in order. The first groups get a row more if they must.",
	example: "ntile(3)", result: "1, 1, 2, 3",
	resolve: resolveTile,
	Formula: "let size = div(rows, n); let larger = rows % n; 1 + (place <= larger * (size + 1) ? div(place - 1, size + 1) : div(place - 1 - larger, greatest(size, 1)))",
}, {
	name: "lag", parameters: "x[, n]", least: 1, most: 2,
	doc:     "The x of the row n before this one, by default 1; null if the key has no such row.",
	example: "lag(x) ?? 0", result: "0, 1, 2, 2",
	CanFail: true, resolve: resolveOffset, stage: newLag,
}, {
	name: "lead", parameters: "x[, n]", least: 1, most: 2,
	doc:     "The x of the row n after this one, by default 1; null if the key has no such row.",
	example: "lead(x, 2) ?? 0", result: "2, 5, 0, 0",
	LooksAhead: true, CanFail: true, resolve: resolveOffset, stage: newLead,
}, {
	name: "running", parameters: "aggregate",
	doc:     "The aggregate over the key's rows up to this one, without later ties.",
	example: "running(sum(x))", result: "1, 3, 5, 10",
	Framed: true, CanFail: true, resolve: resolveRunning, stage: newRunning,
}, {
	name: "moving", parameters: "aggregate, n[, unit]", least: 1, most: 2,
	doc: `The aggregate over this row and the n-1 before it. With a unit ("second", "minute", "hour", "day" or "week"), ` +
		"over the rows up to this one that are less than n units back along the first order, a date or a timestamp. " +
		"Days and weeks follow the clocks of the job's zone. Rows whose order is null come last, and share their frames only with each other.",
	example: "moving(avg(x), 2)", result: "1, 1.5, 2, 3.5",
	Framed: true, CanFail: true, resolve: resolveMoving, stage: newMoving,
}}

// BuiltIn returns the window functions, in the order of the manual.
func BuiltIn() []*Function { return functions }

// Of returns the entry of a window.
func Of(w plan.Window) *Function {
	return functions[slices.IndexFunc(functions, func(f *Function) bool { return f.name == w.Name })]
}

// RowNumber returns the window that numbers the rows of each key.
func RowNumber(result plan.Column) plan.Window { return plan.Window{Name: "rowNumber", Column: result} }

// Running returns the window that gives an aggregate of the rows so far.
func Running(call *plan.AggregateCall, result plan.Column) plan.Window {
	return plan.Window{Name: "running", Aggregate: call, Column: result}
}

// Manual returns the entry of f in the reference.
func (f *Function) Manual() manual.Function {
	return manual.Function{Name: f.name, Kind: "Windows", Signature: f.signature(), Doc: f.doc, Example: f.example, Result: f.result}
}

func (f *Function) signature() string { return f.name + "(" + f.parameters + ")" }
