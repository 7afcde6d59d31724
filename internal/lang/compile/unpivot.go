package compile

import (
	"cmp"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// unpivot gives a row for each of some columns that is not null. It explodes their indexes, and picks from two lists.
func (m *mapper) unpivot(spec *job.Unpivot) {
	c := m.c
	name, value := field{name: cmp.Or(spec.Name.Text, "name"), tag: m.tag, expr: invalid()}, field{name: cmp.Or(spec.Value.Text, "value"), tag: m.tag, expr: invalid()}
	turned := m.turnedColumns(spec)
	if values := c.commonValues(turned, spec.Pos); values != nil {
		names, indexes := column.NewVector(column.ListOf(column.StringType)), column.NewVector(column.ListOf(column.IntType))
		for i, f := range turned {
			names.Elems.AppendString(f.name)
			indexes.Elems.AppendInt(int64(i))
		}
		names.AppendSpan(0, len(turned))
		indexes.AppendSpan(0, len(turned))
		list := c.compute(&m.rows, "unpivot", []field{{name: "values", expr: builtIn(scalar.ListLiteral, values...)}})[0]
		index, each := c.plan.NewColumn("index", column.IntType), plan.Constant(indexes)
		each.Source = "each of " + diag.Choices(namesOf(turned))
		c.apply(&m.rows, "unpivot", &plan.Explode{List: each, Element: index}, index)
		name.expr, value.expr = builtIn(scalar.Index, plan.Constant(names), plan.Ref(index)), builtIn(scalar.Index, list.expr, plan.Ref(index))
		made := c.compute(&m.rows, "unpivot", []field{name, value})
		name, value = made[0], made[1]
		isSet := plan.Condition("!= nil", value.expr)
		isSet.Source = value.name + " != nil"
		c.apply(&m.rows, "unpivot", &plan.Filter{Condition: isSet})
	}
	for _, f := range turned {
		if f.name == name.name || f.name == value.name {
			m.replaced[f.name] = "unpivot"
		}
		m.fields = slices.DeleteFunc(slices.Clone(m.fields), named(f.name))
		delete(m.lets, f.name)
	}
	m.lose(turned, "has been turned into rows by unpivot; its cells are in "+diag.Quote(value.name))
	for _, f := range []field{name, value} {
		if m.isLet(f.name) || slices.ContainsFunc(visible(m.fields), named(f.name)) {
			c.mistakes.Addf(spec.Pos, "two columns would be called %s; choose another with unpivot's name or value", diag.Quote(f.name))
		}
		m.fields = replaceOrAppend(m.fields, f)
	}
}

// turnedColumns returns the columns that become rows, in the row's order.
func (m *mapper) turnedColumns(spec *job.Unpivot) (turned []field) {
	var listed []string
	for _, name := range slices.Concat(spec.Columns, spec.Except) {
		if isPattern(name.Text) && !m.open && len(m.find(reference{name: name.Text})) == 0 {
			m.c.mistakes.Addf(name.Pos, "unknown column %s; unpivot takes no range or pattern, so list the columns, or under except the ones that stay", diag.Quote(name.Text))
			return nil
		}
		f := m.c.bareColumn(name, &m.rows)
		if f.hidden {
			m.c.mistakes.Addf(name.Pos, "unpivot turns only the row's own columns, and %s is none", diag.Quote(name.Text))
		}
		listed = append(listed, f.name)
	}
	for _, f := range visible(m.fields) {
		if slices.Contains(listed, f.name) == (spec.Columns != nil) {
			f.expr = m.c.valueOf(m.find(reference{name: f.name, pos: spec.Pos})[0]) // a let may have replaced it
			turned = append(turned, f)
		}
	}
	if len(turned) == 0 && spec.Columns == nil && !m.open {
		m.c.mistakes.Addf(spec.Pos, "except leaves no column to turn into rows")
	}
	return turned
}

func isPattern(text string) bool {
	return strings.Contains(text, "..") || strings.ContainsAny(text, "*:")
}

// commonValues widens columns to one type. It returns nil if there are none, or for a mistake.
func (c *compiler) commonValues(fields []field, pos diag.Pos) []*plan.Expr {
	common, first := column.NullType, field{}
	for _, f := range fields {
		wider, fits := scalar.Unify(common, f.expr.Type)
		if f.expr.Kind == plan.Invalid {
			return nil
		} else if !fits {
			c.mistakes.Addf(pos, "unpivot puts its columns into one, but %s is of type %s and %s of type %s; leave one out, or convert it under let%s%s",
				diag.Quote(first.name), first.expr.Type, diag.Quote(f.name), f.expr.Type, c.declareHint(f.expr, common), c.declareHint(first.expr, f.expr.Type))
			return nil
		}
		if common == column.NullType {
			first = f
		}
		common = wider
	}
	if len(fields) == 0 {
		return nil
	}
	return collect(fields, func(f field) *plan.Expr { return typecheck.Convert(f.expr, common) })
}

// builtIn returns a call whose arguments are known to fit.
func builtIn(name string, args ...*plan.Expr) *plan.Expr {
	f := scalar.Named(name)
	bound, _ := f.Bind(args, plan.Locale{})
	return f.Call(bound, plan.Locale{})
}
