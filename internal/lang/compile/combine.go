package compile

import (
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// alignKeys puts the keys of all sides in the order of the first, and reports whether they pair up:
// by name, or in a join whose names differ by position.
func (c *compiler) alignKeys(sides []side, joins bool) bool {
	names := namesOf(sides[0].key)
	ok := true
	for _, s := range sides[1:] {
		own := namesOf(s.key)
		if sortKey(s.key, names, verbatim) || joins && sortKey(s.key, names, plainSpelling) {
			continue
		}
		problem := whyUnpaired(collect(names, plainSpelling), collect(own, plainSpelling), joins)
		if problem == "" {
			continue
		}
		pos := s.tag.Pos
		if len(s.key) > 0 && s.key[0].listed {
			pos = s.key[0].pos
		}
		if !slices.ContainsFunc(slices.Concat(sides[0].key, s.key), func(f field) bool { return f.expr.Kind == plan.Invalid }) {
			c.mistakes.Addf(pos, problem, diag.Choices(names), diag.Choices(own))
		}
		ok = false
	}
	for i := 0; ok && i < len(names); i++ {
		c.unifyFields(collect(sides, func(s side) *field { return &s.key[i] }), sides, false)
	}
	return ok
}

// sortKey puts a key in the order of some names, if in some spelling it has just those.
func sortKey(key []field, names []string, spell func(string) string) bool {
	wanted := collect(names, spell)
	distinct := slices.Compact(slices.Sorted(slices.Values(wanted)))
	if len(distinct) < len(wanted) || !slices.Equal(distinct, slices.Sorted(slices.Values(collect(namesOf(key), spell)))) {
		return false
	}
	slices.SortFunc(key, func(a, b field) int { return slices.Index(wanted, spell(a.name)) - slices.Index(wanted, spell(b.name)) })
	return true
}

// whyUnpaired returns the format of a message about two keys whose names differ, or nothing if they pair up by position.
func whyUnpaired(first, other []string, joins bool) string {
	switch {
	case !joins:
		return "the maps of a union need keys of the same names, but the first has [%s] and this one [%s]; name a key as in key: {name: column}"
	case len(first) != len(other):
		return "the maps of a join need keys of as many columns, but the first has [%s] and this one [%s]"
	}
	for i, name := range other {
		if name != first[i] && slices.Contains(first, name) {
			return "keys whose names differ pair up by position, but in [%s] and [%s] one name stands at two positions; list them in the same order"
		}
	}
	return ""
}

// unifyFields gives one type to the fields that the sides have under one name. Those that a side lacks are nil.
// Keys are not widened, since that could make different keys equal.
func (c *compiler) unifyFields(fields []*field, sides []side, widen bool) {
	common, ok := column.NullType, true
	var typed *field
	for i, f := range fields {
		if f == nil {
			continue
		}
		f.expr = c.valueOf(*f)
		if f.expr.Kind == plan.Invalid {
			ok = false
			continue
		}
		wider, fits := scalar.Unify(common, f.expr.Type)
		if typed != nil && (!fits || !widen && f.expr.Type != common && f.expr.Type != column.NullType) {
			pos := sides[i].tag.Pos
			if f.listed {
				pos = f.pos
			}
			c.mistakes.Addf(pos, "%s is of type %s here, but %s in an earlier map; convert one of them%s%s", diag.Quote(f.name),
				f.expr.Type, common, c.declareHint(f.expr, common), c.declareHint(typed.expr, f.expr.Type))
			ok = false
			continue
		}
		common = wider
		if f.expr.Type != column.NullType {
			typed = f
		}
	}
	for _, f := range fields {
		if f != nil && ok {
			f.expr = typecheck.Convert(f.expr, common)
		} else if f != nil {
			f.expr = invalid()
		}
	}
}

// emit ends a map.
func (c *compiler) emit(s side) rows {
	r := s.rows
	r.node, r.fields = c.project(s.node, "map", slices.Concat(s.key, s.value))
	r.key = columnsOf(r.fields[:len(s.key)])
	for i := range r.fields {
		r.fields[i].listed = false
		if i < len(s.key) {
			r.fields[i].tag = s.tag.Text
		}
	}
	return r
}

// combined returns rows that know what all the sides have lost.
func combined(sides []side) rows {
	r := rows{gone: map[string]string{}}
	for _, s := range sides {
		maps.Copy(r.gone, s.gone)
		r.open = r.open || s.open
	}
	return r
}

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

func without(names, unwanted []string) []string {
	isUnwanted := map[string]bool{}
	for _, name := range unwanted {
		isUnwanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isUnwanted[name] })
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
