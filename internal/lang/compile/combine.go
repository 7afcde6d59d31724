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
		if sortKey(s.key, names, verbatim) || joins && sortKey(s.key, names, PlainSpelling) {
			continue
		}
		problem := whyUnpaired(collect(names, PlainSpelling), collect(own, PlainSpelling), joins)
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
