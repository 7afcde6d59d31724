package compile

// SQL writes a column as "Unit Price", and a spreadsheet's header can be 2020. In an expression both are
// constants. This file refuses such a constant where only the column makes sense.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var (
	comparisons = []string{"==", "!=", "<", "<=", ">", ">="}
	arithmetic  = []string{"-", "*", "/", "%", "**", scalar.Negate}
	// takeLabels lists the operators for which any constant is an ordinary argument.
	takeLabels = []string{scalar.Conditional, scalar.ListLiteral, scalar.Negate, ".."}
)

func isText(e *plan.Expr) bool {
	return e.IsValue() && e.Type == column.StringType
}

// isWritten reports whether e is one text or number as the job spells it, and not a name or the result of a call.
func isWritten(e *plan.Expr) bool {
	if e.Kind != plan.Literal || len(e.Source) == 0 {
		return false
	}
	if isText(e) {
		return strings.ContainsAny(e.Source[:1], "\"'`") && strings.Trim(e.Source, e.Source[:1]) == column.Text(e.Value, 0)
	}
	return e.Type.IsNumber() && strings.Trim(e.Source, "0123456789.") == ""
}

// spelling returns the name that a constant could stand for.
func spelling(e *plan.Expr) string {
	if isText(e) {
		return column.Text(e.Value, 0)
	}
	return e.Source
}

func isIdentifier(name string) bool { return identifier().MatchString(name) }

var identifier = lazy.Pattern(`^[\pL_][\pL\d_]*$`)

// refuseConstant reports a constant that was meant as the named column.
func (c *compiler) refuseConstant(e *plan.Expr, pos diag.Pos, name string) {
	kind, written := "a number", "$env["+diag.Quote(name)+"]"
	if isText(e) {
		kind = "a text"
	}
	if isIdentifier(name) {
		written = diag.Escape(name) + " without quotes"
	}
	c.mistakes.Addf(pos, "%s is %s here, the same in every row, and not the column of that name; for the column write %s; for the constant, give it a name under let",
		diag.Escape(diag.Shorten(e.Source)), kind, written)
}

// mustVary refuses an expression that is of use only if it differs between rows, and is a constant that spells a column.
// It reports whether the expression is in order.
func (c *compiler) mustVary(e *plan.Expr, pos diag.Pos, in namespace) bool {
	isParam := isText(e) && strings.HasPrefix(e.Source, "params.")
	if !isWritten(e) && !isParam {
		return true
	}
	names := slices.Concat(in.names(), slices.Sorted(maps.Keys(in.current().gone)))
	at := slices.Index(names, spelling(e))
	if at < 0 && isText(e) {
		at = slices.IndexFunc(names, func(name string) bool { return diag.IsSlip(name, spelling(e)) })
	}
	switch {
	case at < 0:
		return true
	case isParam:
		c.mistakes.Addf(pos, "%s is the text %s here, and not the column of that name; a param can choose between columns, as in %[1]s == %[2]s ? $env[%[2]s] : other",
			diag.Escape(e.Source), diag.Quote(names[at]))
	default:
		c.refuseConstant(e, pos, names[at])
	}
	return false
}

// checkKeys refuses a key that is a constant and spells a column, unless it is a label that each map of a union has.
func (c *compiler) checkKeys(step *job.Step, sides []side, isUnion bool) {
	for i, s := range sides {
		for at, f := range s.key {
			isLabel := isUnion && !slices.ContainsFunc(sides, func(other side) bool { return other.key[at].expr.Kind != plan.Literal })
			if _, isDefined := redefined([]field{f}, step.Maps[i].Key); isDefined && !isLabel {
				c.mustVary(f.expr, cmp.Or(f.expr.Pos, f.pos), &s.rows)
			}
		}
	}
}

// checkOperands refuses a constant that spells a column, where the call makes sense only of the column.
// It reports whether the operands are in order.
func (c *compiler) checkOperands(function string, args []*plan.Expr, in namespace) bool {
	ok := true
	for i, arg := range args {
		if isWritten(arg) && needsColumn(function, args, i) && slices.Contains(in.names(), spelling(arg)) {
			c.refuseConstant(arg, arg.Pos, spelling(arg))
			ok = false
		}
	}
	return ok
}

// needsColumn reports whether a call is senseless with the constant that is its argument i.
func needsColumn(function string, args []*plan.Expr, i int) bool {
	arg, compares := args[i], slices.Contains(comparisons, function)
	other := args[len(args)-1-i] // of an operator
	if isText(arg) {
		besideOtherType := len(args) == 2 && (other.Type.IsNumber() || other.Type == column.BoolType)
		if slices.Contains(arithmetic, function) || besideOtherType && (compares || function == "+") || function == "??" && i == 0 {
			return true
		}
	}
	if slices.Contains(takeLabels, function) || slices.ContainsFunc(args, func(e *plan.Expr) bool { return e.Kind != plan.Literal }) {
		return false
	}
	// From here on, the call gives the same value in every row.
	switch {
	case compares: // but params.by == "Region" is how a param chooses a column
		return i == 0 || isWritten(other)
	case function == "in":
		return i == 0 && !strings.HasPrefix(other.Source, "params.")
	case !isText(arg): // 60 * 60 is arithmetic, whatever the columns are called, and 2021 - 2020 is not
		const digitsOfYear = 4
		return len(arg.Source) >= digitsOfYear && arg.Type == column.IntType && function != "date" && function != "random"
	case function == "+": // "Total" + ": " + name starts with a label, and "First" + " " + "Last" does not
		return i == 1 && !strings.Contains(other.Source, "params")
	case function == "date" || function == "timestamp": // a column may be named for a day, and still hold no dates
		return i == 0 && !strings.ContainsAny(spelling(arg)[:min(1, len(spelling(arg)))], "0123456789")
	default:
		return i == 0
	}
}
