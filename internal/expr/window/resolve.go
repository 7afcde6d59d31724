package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Resolve checks a call, given its aggregate if f is Framed, its other arguments and the order of the rows.
// The error has no place.
func (f *Function) Resolve(framed *plan.AggregateCall, args []*plan.Expr, order []plan.Ordering) (plan.Window, error) {
	w := plan.Window{Name: f.name, Aggregate: framed}
	if len(args) < f.least || len(args) > f.most {
		return w, fmt.Errorf("wrong arguments to %s; write %s", f.name, f.signature())
	}
	err := f.resolve(&w, args, order)
	return w, err
}

func resolveRanking(w *plan.Window, _ []*plan.Expr, _ []plan.Ordering) error {
	w.Column.Type = column.IntType
	return nil
}

func resolvePercentRank(w *plan.Window, _ []*plan.Expr, _ []plan.Ordering) error {
	w.Name, w.Column.Type = "rank", column.IntType
	return nil
}

func resolveTile(w *plan.Window, args []*plan.Expr, _ []plan.Ordering) (err error) {
	w.Count, err = countOf(w.Name, args[0], 1)
	w.Name, w.Column.Type = "rowNumber", column.IntType
	return err
}

func resolveOffset(w *plan.Window, args []*plan.Expr, _ []plan.Ordering) (err error) {
	w.Arg, w.Column.Type, w.Count = args[0], args[0].Type, 1
	if len(args) == 2 {
		w.Count, err = countOf(w.Name, args[1], 0)
	}
	return err
}

func resolveRunning(w *plan.Window, _ []*plan.Expr, _ []plan.Ordering) error {
	w.Column.Type = w.Aggregate.Column.Type
	return nil
}

func resolveMoving(w *plan.Window, args []*plan.Expr, order []plan.Ordering) (err error) {
	w.Column.Type = w.Aggregate.Column.Type
	w.Count, err = countOf(w.Name, args[0], 1)
	if err == nil && len(args) == 2 {
		w.Unit, err = unitOf(args[1], order)
	}
	return err
}

func countOf(name string, n *plan.Expr, least int64) (int64, error) {
	if !n.IsValue() || n.Type != column.IntType || n.Value.Ints[0] < least {
		return 0, fmt.Errorf("the n of %s must be a constant int, %d or more", name, least)
	}
	return n.Value.Ints[0], nil
}

var (
	unitNames   = []string{"second", "minute", "hour", "day", "week"}
	unitSeconds = []int64{1, 60, 3600, 86_400, 7 * 86_400}
)

func unitOf(unit *plan.Expr, order []plan.Ordering) (string, error) {
	written, isConstant := unit.TextValue()
	if !isConstant {
		return "", errors.New(`the unit of moving must be a constant such as "day"`)
	}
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
