package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Describe implements Op.
func (op *Scan) Describe() string { return op.Input.Name }

// Describe implements Op.
func (op *Values) Describe() string { return fmt.Sprint(op.Rows.Len, ", written in the job") }

// Describe implements Op.
func (op *Compute) Describe() string {
	computed := slices.DeleteFunc(slices.Clone(op.Assignments), func(a Assignment) bool {
		return a.Expr.Kind == ColumnRef || a.Expr.Source == ""
	})
	return listed(computed, func(a Assignment) string { return definition(a.Column.Name, a.Expr) })
}

// Describe implements Op.
func (op *Filter) Describe() string { return spelling(op.Condition) }

// Describe implements Op.
func (op *Explode) Describe() string { return definition(op.Element.Name, op.List) }

// Describe implements Op.
func (*Number) Describe() string { return "" }

// Describe implements Op.
func (op *Union) Describe() string { return fmt.Sprint(len(op.Sources), " maps, one after another") }

// Describe implements Op.
func (op *Lookup) Describe() string { return op.Name + by(op.Key) }

// Describe implements Op.
func (op *Join) Describe() string {
	if op.Match == nil {
		return string(op.Kind) + by(op.Key)
	}
	return string(op.Kind) + by(op.Key) + ", matching " + spelling(op.Match)
}

// Describe implements Op.
func (op *Sort) Describe() string {
	var order []string
	for _, c := range op.Key {
		order = append(order, oneLine(c.Name))
	}
	for _, o := range op.Order {
		if o.Descending {
			order = append(order, oneLine(o.Column.Name)+" desc")
		} else {
			order = append(order, oneLine(o.Column.Name))
		}
	}
	windows := listed(op.Windows, func(w Window) string { return oneLine(w.Column.Name) })
	if len(order) == 0 {
		return strings.TrimSpace(windows + " in input order")
	}
	return strings.TrimSpace(windows + " by " + strings.Join(order, ", "))
}

// Describe implements Op.
func (op *Aggregate) Describe() string {
	return cmp.Or(listed(op.Calls, (*AggregateCall).Describe), "one row") + by(op.Key)
}

// Describe returns the call as the job spells it.
func (call *AggregateCall) Describe() string { return oneLine(cmp.Or(call.Source, call.Name)) }

// Describe implements Op.
func (op *Limit) Describe() string { return fmt.Sprint(op.Rows) }

// Describe implements Op.
func (op *Assert) Describe() string { return listed(op.Conditions, spelling) }

func listed[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func by(key Columns) string {
	if len(key) == 0 {
		return ""
	}
	return " by " + strings.Join(key.Names(), ", ")
}

func definition(name string, e *Expr) string {
	if oneLine(name) == spelling(e) {
		return spelling(e)
	}
	return name + " = " + spelling(e)
}

func spelling(e *Expr) string { return oneLine(e.Source) }

// oneLine joins the lines of an expression that the job spreads over several.
func oneLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}
