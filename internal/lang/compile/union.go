package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// union gives the rows of each side in turn, with columns matched by name.
func (c *compiler) union(sides []side) rows {
	c.checkNamesakes(sides)
	c.alignValues(sides)
	r, op := combined(sides), &plan.Union{}
	var inputs []*plan.Node
	for i, s := range sides {
		emitted := c.emit(s)
		inputs = append(inputs, emitted.node)
		op.Sources = append(op.Sources, collect(emitted.fields, func(f field) plan.ColumnID { return f.expr.Column }))
		if i == 0 {
			r.fields = emitted.fields
		}
	}
	for i, f := range r.fields {
		col := c.newColumn(f.name, f.expr)
		op.Columns = append(op.Columns, col)
		r.fields[i].expr = plan.Ref(col)
		if !f.qualified {
			r.fields[i].tag = ""
		}
	}
	r.node, r.key = c.node("union", op, op.Columns, inputs...), op.Columns[:len(sides[0].key)]
	return r
}

// checkNamesakes refuses a column that two maps of a union spell differently. Each spelling would be null in the other's rows.
func (c *compiler) checkNamesakes(sides []side) {
	names := collect(sides, func(s side) []string { return namesOf(visible(s.value)) })
	for later := range sides {
		for earlier := range later {
			theirs, ours := without(names[earlier], names[later]), without(names[later], names[earlier])
			for _, name := range ours {
				if at := slices.IndexFunc(theirs, func(other string) bool { return diag.IsSlip(name, other) }); at >= 0 {
					c.mistakes.Addf(sides[later].tag.Pos, "this map has a column %s where an earlier one has %s, so each would be null in the other's rows; "+
						"if they are one column, give them one name in value; if they are two, add {%[2]s: nil} to this map's value", diag.Quote(name), diag.Quote(theirs[at]))
				}
			}
		}
	}
}

// haveCommonType reports whether the fields that are not nil widen to one type.
func haveCommonType(fields []*field) bool {
	common, fits := column.NullType, true
	for _, f := range fields {
		if f != nil && fits {
			common, fits = scalar.Unify(common, f.expr.Type)
		}
	}
	return fits
}

// alignValues gives all sides the same value columns, of the same types and in the same order.
func (c *compiler) alignValues(sides []side) {
	type identity struct{ lookup, name string }
	var order []identity
	bySide, shown := map[identity][]*field{}, map[identity]bool{}
	for _, hidden := range []bool{false, true} {
		for i, s := range sides {
			for _, f := range s.value {
				if f.hidden != hidden {
					continue
				}
				id := identity{name: f.name}
				if f.qualified {
					id.lookup = f.tag
				}
				if bySide[id] == nil {
					order, bySide[id], shown[id] = append(order, id), make([]*field, len(sides)), !hidden
				}
				bySide[id][i] = &f
			}
		}
	}
	for i := range sides {
		sides[i].value = nil
	}
	for _, id := range order {
		fields := bySide[id]
		some := fields[slices.IndexFunc(fields, func(f *field) bool { return f != nil })]
		if !shown[id] && !haveCommonType(fields) {
			// It is a mistake only where something names it.
			sides[0].lose([]field{*some}, "has another type in each map; convert one of them")
			continue
		}
		c.unifyFields(fields, sides, true)
		for i, f := range fields {
			aligned := field{name: id.name, tag: id.lookup, qualified: id.lookup != "", spare: some.spare, hidden: !shown[id], expr: some.expr}
			if f != nil {
				aligned.expr = f.expr
			} else if some.expr.Kind != plan.Invalid {
				aligned.expr = plan.NullOf(some.expr.Type)
			}
			sides[i].value = append(sides[i].value, aligned)
		}
	}
}
