package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// checkYears refuses what depends on the year of a time that was read without one, and so lies in 1900.
func (c *compiler) checkYears(l *lineage) {
	times := l.tracer(sameDays)
	for _, call := range l.calls {
		if !needsYear(call) {
			continue
		}
		for _, o := range times.trace(call.Args[0]).origins {
			if format := o.field.Format; format != "" && !hasDirective(format, "YyFDGgcxsQ") {
				c.mistakes.Addf(call.Pos, `%s needs the year, but the format %s of %s has none; read a string and add the year, as in timestamp("2024 " + x, %s)`,
					call.Name, diag.Quote(format), diag.Quote(o.name()), diag.Quote("%Y "+format))
			}
		}
	}
}

func needsYear(call *plan.Expr) bool {
	switch call.Name {
	case "year", "weekday", "dayOfYear", "isoWeek", "isoYear":
		return true
	case "truncate":
		unit, _ := call.Args[1].TextValue()
		return unit == "week"
	case "formatTime":
		format, _ := call.Args[1].TextValue()
		return hasDirective(format, "YyFDGgaAuwUWV")
	default:
		return false
	}
}

// hasDirective reports whether a strftime format has one of these letters after a %.
func hasDirective(format, letters string) bool {
	directives := strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:]
	return slices.ContainsFunc(directives, func(rest string) bool { return strings.IndexAny(strings.TrimPrefix(rest, "-"), letters) == 0 })
}

// sameDays is the rule for dates and timestamps that stay in their year. A conversion with a format counts as a field.
func sameDays(call *plan.Expr) ([]*plan.Expr, trail) {
	if !slices.Contains([]string{"date", "timestamp", "truncate"}, call.Name) {
		return chosenArgs(call), trail{}
	}
	if call.Args[0].Type != column.StringType {
		return call.Args[:1], trail{}
	}
	if len(call.Args) > 1 {
		if format, _ := call.Args[1].TextValue(); strings.Contains(format, "%") {
			return nil, trail{origins: []*origin{{field: plan.Field{Column: plan.Column{Name: call.Args[0].Source}, Format: format}}}}
		}
	}
	return nil, trail{}
}
