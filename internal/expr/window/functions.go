package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/manual"
	"mrspec/internal/plan"
)

// The examples are over a column x with the rows 1, 2, 2, 5, ordered by x. A result lists all four rows.
var functions = [...]manual.Function{
	{Name: "rowNumber", Signature: "rowNumber()", Example: "rowNumber()", Result: "1, 2, 3, 4",
		Doc: "The row's place within its key, from 1."},
	{Name: "rank", Signature: "rank()", Example: "rank()", Result: "1, 2, 2, 4",
		Doc: "The place of the first row that ties with this one in order."},
	{Name: "denseRank", Signature: "denseRank()", Example: "denseRank()", Result: "1, 2, 2, 3",
		Doc: "Like rank, but with no gap after a tie."},
	{Name: "lag", Signature: "lag(x[, n])", Example: "lag(x) ?? 0", Result: "0, 1, 2, 2",
		Doc: "The x of the row n before this one, by default 1; null if the key has no such row."},
	{Name: "lead", Signature: "lead(x[, n])", Example: "lead(x, 2) ?? 0", Result: "2, 5, 0, 0",
		Doc: "The x of the row n after this one, by default 1; null if the key has no such row."},
	{Name: "running", Signature: "running(aggregate)", Example: "running(sum(x))", Result: "1, 3, 5, 10",
		Doc: "The aggregate over the key's rows up to this one, without later ties."},
	{Name: "moving", Signature: "moving(aggregate, n[, unit])", Example: "moving(avg(x), 2)", Result: "1, 1.5, 2, 3.5",
		Doc: `The aggregate over this row and the n-1 before it. With a unit ("second", "minute", "hour", "day" or "week"), ` +
			"over the rows up to this one that are less than n units back along the first order, a date or a timestamp. " +
			"Days and weeks follow the clocks of the job's zone. Rows whose order is null come last, and share their frames only with each other."},
}

// Docs describes the window functions. The examples are over a column x with the rows 1, 2, 2, 5,
// ordered by x, and a result lists the values of these rows.
func Docs() []manual.Function {
	docs := slices.Clone(functions[:])
	for i := range docs {
		docs[i].Kind = "Windows"
	}
	return docs
}

func find(name string) int {
	return slices.IndexFunc(functions[:], func(f manual.Function) bool { return f.Name == name })
}

// Is reports whether name is a window function.
func Is(name string) bool { return find(name) >= 0 }

func wrongArguments(name string) error {
	return fmt.Errorf("wrong arguments to %s; write %s", name, functions[find(name)].Signature)
}

// Resolve checks a call of rowNumber, rank, denseRank, lag or lead. The error has no place.
func Resolve(name string, args []*plan.Expr) (w plan.Window, err error) {
	w.Name = name
	switch {
	case isRanking(name) && len(args) == 0:
		w.Column.Type = column.IntType
	case (name == "lag" || name == "lead") && (len(args) == 1 || len(args) == 2):
		w.Arg, w.Column.Type, w.Count = args[0], args[0].Type, 1
		if len(args) == 2 {
			w.Count, err = countOf(name, args[1], 0)
		}
	default:
		err = wrongArguments(name)
	}
	return w, err
}

func isRanking(name string) bool { return name == "rowNumber" || name == "rank" || name == "denseRank" }

// ResolveFrame checks a call of running or moving, given its aggregate, its other arguments and the
// order of the rows. The error has no place.
func ResolveFrame(name string, call *plan.AggregateCall, rest []*plan.Expr, order []plan.Ordering) (w plan.Window, err error) {
	w.Name, w.Aggregate, w.Column.Type = name, call, call.Column.Type
	switch {
	case name == "running" && len(rest) == 0:
	case name == "moving" && (len(rest) == 1 || len(rest) == 2):
		if w.Count, err = countOf(name, rest[0], 1); err == nil && len(rest) == 2 {
			w.Unit, err = unitOf(rest[1], order)
		}
	default:
		err = wrongArguments(name)
	}
	return w, err
}

func isConstant(e *plan.Expr, t column.Type) bool {
	return e.Kind == plan.Literal && e.Type == t && !e.Value.IsNull(0)
}

func countOf(name string, n *plan.Expr, least int64) (int64, error) {
	switch {
	case n.Kind == plan.Invalid:
		return least, nil
	case !isConstant(n, column.IntType) || n.Value.Ints[0] < least:
		return 0, fmt.Errorf("the n of %s must be a constant int, %d or more", name, least)
	}
	return n.Value.Ints[0], nil
}

var (
	unitNames   = []string{"second", "minute", "hour", "day", "week"}
	unitSeconds = []int64{1, 60, 3600, 86_400, 7 * 86_400}
)

func unitOf(unit *plan.Expr, order []plan.Ordering) (string, error) {
	if unit.Kind == plan.Invalid {
		return "", nil
	}
	if !isConstant(unit, column.StringType) {
		return "", errors.New(`the unit of moving must be a constant such as "day"`)
	}
	written := string(unit.Value.Bytes(0))
	name := strings.TrimSuffix(written, "s")
	switch {
	case name == "month" || name == "quarter" || name == "year":
		return "", fmt.Errorf(`a %s has no fixed length; count days, as in moving(sum(x), 30, "day"), or aggregate by %[1]s first and count rows`, name)
	case !slices.Contains(unitNames, name):
		return "", fmt.Errorf("unknown unit %s%s", diag.Quote(written), diag.Suggest(written, unitNames))
	case len(order) == 0:
		return "", errors.New("moving with a unit needs an order that starts with a date or a timestamp")
	}
	if t := order[0].Column.Type; t.Kind != column.Date && t.Kind != column.Timestamp {
		return "", fmt.Errorf("moving with a unit needs an order that starts with a date or a timestamp, not with type %s; declare or convert the column", t)
	}
	return name, nil
}
