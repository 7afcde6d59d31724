package compile

import (
	"maps"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

const tagColumn = "_tag"

// maxDefinitionDepth bounds the lets and lookups that wait for one which is defined further down.
const maxDefinitionDepth = 500

// side is a map up to the point where it emits: its key and value are still expressions over node.
type side struct {
	rows
	tag        job.Name
	key, value []field
}

// mapper is the namespace of one map. Lets and lookups are compiled at their first use,
// so they may refer to each other in any order, and a lookup that where does not use comes after it.
type mapper struct {
	rows
	c    *compiler
	spec *job.Map
	tag  string

	lets     map[string]job.Column
	lookups  []job.Lookup
	known    map[string]*plan.Expr // the lets that have been compiled
	joined   map[string]bool       // the lookups that have been compiled
	defining []string              // the lets and lookups being compiled, outermost first; a lookup's name ends in "."
	replaced map[string]string     // the columns and lets whose name has been taken, and whether by explode or unpivot
}

func (c *compiler) compileMap(m *job.Map, from *table, tag job.Name, distinct bool) side {
	m = respellLets(m, &from.rows)
	in := &mapper{
		c: c, spec: m, tag: tag.Text, lets: map[string]job.Column{}, lookups: m.Lookups,
		known: map[string]*plan.Expr{}, joined: map[string]bool{}, replaced: map[string]string{},
		rows: rows{node: from.node, open: from.open},
	}
	for _, let := range m.Let {
		in.lets[let.Name.Text] = let
	}
	in.fields = collect(from.fields, func(f field) field { return field{name: f.name, tag: tag.Text, expr: f.expr, hidden: f.hidden} })
	if !slices.ContainsFunc(in.fields, named(tagColumn)) {
		in.fields = append(in.fields, field{name: tagColumn, tag: tag.Text, expr: plan.Text(tag.Text), hidden: true})
	}
	if m.Unpivot != nil {
		in.unpivot(m.Unpivot)
	}
	for _, entry := range m.Explode {
		in.explode(entry)
	}
	whereUses := c.filter(in, m.Where)
	in.checkBeforeExplode("where", whereUses)
	for _, l := range m.Lookups {
		in.lookUp(l)
	}
	for _, let := range m.Let {
		in.let(let, let.Name.Pos)
	}
	key := c.withoutRepeats(c.columnList(m.Key, in, visible(in.row())), m.Pos, "give one another name")
	value := in.value(key, distinct)
	if m.Value == nil || hasStar(m.Value) || hasStar(m.Key) || m.Unpivot != nil && m.Unpivot.Columns == nil {
		from.carryWhole()
	}
	c.checkLateWhere(m, whereUses, "key", m.Key, key)
	c.checkLateWhere(m, whereUses, "value", m.Value, value)
	return side{rows: in.rows, tag: tag, key: key, value: value}
}

// row returns the columns of the map's row with its lets. A let takes the place of the column of its name, or else is hidden.
func (m *mapper) row() []field {
	fields := slices.Clone(m.fields)
	for _, let := range m.spec.Let {
		name := let.Name.Text
		if !m.isLet(name) {
			continue
		}
		if at := slices.IndexFunc(fields, named(name)); at >= 0 {
			fields[at].expr = m.let(let, let.Name.Pos)
		} else {
			fields = append(fields, field{name: name, tag: m.tag, expr: m.let(let, let.Name.Pos), hidden: true})
		}
	}
	return fields
}

func (m *mapper) isLet(name string) bool {
	_, found := m.lets[name]
	return found
}

func hasStar(entries []job.Column) bool {
	return slices.ContainsFunc(entries, func(entry job.Column) bool { return entry.Star })
}

// value returns the columns that the map carries besides its key. The default ones bring all the hidden ones along.
func (m *mapper) value(key []field, distinct bool) []field {
	spec, keyNames := m.spec, namesOf(key)
	carried := slices.DeleteFunc(m.row(), func(f field) bool { return !f.qualified && slices.Contains(keyNames, f.name) })
	value := visible(carried)
	if spec.Value != nil {
		value = slices.DeleteFunc(m.c.columnList(spec.Value, m, value), func(f field) bool {
			i := slices.Index(keyNames, f.name)
			return i >= 0 && equal(key[i].expr, f.expr)
		})
		value = m.c.withoutRepeats(slices.Concat(key, value), spec.Pos, "give one another name")[len(key):]
	}
	whole := spec.Value == nil || hasStar(spec.Value)
	for _, f := range carried {
		// Rows that distinct takes for equal can differ in a let, unless they hold all that it is made of.
		always := f.name == tagColumn || !f.qualified && m.isLet(f.name) && !distinct
		if (whole && f.hidden || always) && (f.qualified || !slices.ContainsFunc(value, named(f.name))) {
			f.hidden = true
			value = append(value, f)
		}
	}
	m.lose(m.fields, "is not carried past the map; add it to the map's value")
	for name := range m.lets {
		if distinct {
			m.gone[name] = "is a let that distinct does not compare, so it has many values here; add it to the map's value"
		}
	}
	return collect(value, func(f field) field {
		if !f.qualified {
			f.tag = m.tag
		}
		return f
	})
}

func (m *mapper) find(ref reference) []field {
	if i := slices.IndexFunc(m.lookups, func(l job.Lookup) bool { return l.Name.Text == ref.qualifier }); i >= 0 {
		if m.waitsFor(ref.qualifier+".", ref.pos) || !m.lookUp(m.lookups[i]) {
			return []field{{name: ref.name, expr: invalid()}}
		}
	}
	if ref.qualifier != "" {
		return m.rows.find(ref)
	}
	// In its own expression, a let's name means the column that it hides.
	let, isLet := m.lets[ref.name]
	if !isLet || m.isDefining(ref.name) {
		if found := m.findExactly(ref); len(found) > 0 {
			return found
		}
		known := m.lookUpBare(ref)
		if found := m.findLoosely(ref); len(found) == 1 && !found[0].qualified {
			return m.find(reference{name: found[0].name, pos: ref.pos}) // a let may have replaced it
		} else if len(found) > 0 || known && (m.open || !isLet) {
			return found
		} else if !known {
			return []field{{name: ref.name, expr: invalid()}}
		}
	}
	return []field{{name: ref.name, expr: m.let(let, ref.pos)}}
}

func (m *mapper) names() []string {
	return slices.Concat(m.rows.names(), slices.Sorted(maps.Keys(m.lets)), m.lookupNames())
}

// isDefining reports whether the expression being compiled is that of a let, or with a final "." the key of a lookup.
func (m *mapper) isDefining(name string) bool {
	return len(m.defining) > 0 && m.defining[len(m.defining)-1] == name
}

// waitsFor reports, also as a mistake, whether the definition of name has led back to name, or too far.
func (m *mapper) waitsFor(name string, pos diag.Pos) bool {
	start := slices.Index(m.defining, name)
	if len(m.defining) >= maxDefinitionDepth {
		m.c.mistakes.Addf(pos, "more than %d lets and lookups wait for each other here; put each above those that use it", maxDefinitionDepth)
		return true
	}
	if start < 0 {
		return false
	}
	cycle := collect(append(slices.Clone(m.defining[start:]), name), func(n string) string { return strings.TrimSuffix(n, ".") })
	m.c.mistakes.Addf(pos, "%s is defined by itself: %s", diag.Quote(cycle[0]), diag.Escape(diag.Shorten(strings.Join(cycle, " uses "))))
	return true
}

// define compiles the definition of name.
func (m *mapper) define(name string, compile func()) {
	m.defining = append(m.defining, name)
	compile()
	m.defining = m.defining[:len(m.defining)-1]
}

func (m *mapper) let(let job.Column, usedAt diag.Pos) *plan.Expr {
	name := let.Name.Text
	if m.known[name] == nil {
		if m.waitsFor(name, usedAt) {
			return invalid()
		}
		names := &watched{namespace: m}
		m.define(name, func() { m.known[name] = m.c.expression(let.Expr, m.c.rowScope(names)) })
		m.checkBeforeExplode("let", names.found)
	}
	return m.known[name]
}

func (m *mapper) explode(entry job.Column) {
	name, list := entry.Name.Text, m.c.expression(entry.Expr, m.c.rowScope(m))
	element := field{name: name, tag: m.tag, expr: invalid()}
	if list.Type.Kind == column.List && list.Kind != plan.Invalid {
		col := m.c.plan.NewColumn(name, list.Type.Elem())
		m.c.apply(&m.rows, "explode", &plan.Explode{List: list, Element: col}, col)
		element.expr = plan.Ref(col)
	} else if list.Kind != plan.Invalid {
		m.c.mistakes.Addf(entry.Expr.Pos, "explode needs a list, but this is of type %s; split or words makes a list of a string", list.Type)
	}
	if m.isLet(name) && m.known[name] == nil {
		m.c.mistakes.Addf(entry.Name.Pos, "%s is also a let, which nothing could use once explode takes its name; rename one of them", diag.Quote(name))
		m.known[name] = invalid()
	}
	if m.isLet(name) || slices.ContainsFunc(m.fields, named(name)) || typecheck.Mentions(entry.Expr.Text, name) {
		m.replaced[name] = "explode"
	}
	m.fields = replaceOrAppend(m.fields, element)
	delete(m.lets, name)
}
