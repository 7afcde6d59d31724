package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// lookUp adds a lookup's columns to the rows, once, and reports whether they are known.
func (m *mapper) lookUp(l job.Lookup) bool {
	name := l.Name.Text
	if ok, done := m.joined[name]; done {
		return ok
	}
	c, from := m.c, m.c.table(l.From)
	var key []field
	m.define(name+".", func() {
		key = collect(l.Key, func(entry job.Column) field { return c.listedColumn(entry, m) })
	})
	m.joined[name] = from.result != nil
	if from.result == nil {
		return false
	}
	from.carryWhole()
	if name == m.tag || name == "params" {
		c.mistakes.Addf(l.Name.Pos, "%s already stands for this map's rows or the params; give the lookup another name", diag.Quote(name))
		m.joined[name] = false
		return false
	}
	theirs := m.tableRows(l, from)
	tableKey := c.matchKey(m, key, l.Key, theirs)
	key = c.compute(&m.rows, "lookup", key)
	table, columns := c.project(theirs.node, "lookup", slices.Concat(tableKey, from.fields))
	tableKey, columns = columns[:len(key)], columns[len(key):]
	op := &plan.Lookup{Name: name, Pos: l.Name.Pos, Key: columnsOf(key), TableKey: columnsOf(tableKey)}
	if l.Missing == job.KeepMissing {
		c.attach(&m.rows, "lookup", op, table, columnsOf(columns)...)
	} else {
		m.attachMatches(op, l.Missing, table, columnsOf(columns))
	}
	m.fields = slices.Concat(m.fields, collect(columns, func(f field) field {
		return field{name: f.name, tag: name, expr: f.expr, hidden: true, qualified: true, spare: !f.hidden}
	}))
	m.open = m.open || from.open
	return true
}

// tableRows returns the rows of a lookup's table that its where keeps.
func (m *mapper) tableRows(l job.Lookup, from *table) *rows {
	r := &rows{node: from.node, open: from.open, fields: collect(from.fields, func(f field) field {
		f.tag = l.Name.Text
		return f
	})}
	if l.Where != nil {
		r.lose(m.fields, "belongs to the map's row, and a lookup's where sees only its table; compare it in the map's where, or write a join with match")
		m.c.filter(r, l.Where)
		r.node.Stage, r.gone = "lookup where", nil
	}
	return r
}

// attachMatches is a lookup that drops the rows without a match, or fails at the first.
func (m *mapper) attachMatches(op *plan.Lookup, missing job.Missing, table *plan.Node, columns plan.Columns) {
	c, marked := m.c, &rows{node: table}
	found := c.compute(marked, "lookup", []field{{name: "found", expr: plan.Bool(true)}})[0].column()
	c.attach(&m.rows, "lookup", op, marked.node, append(columns, found)...)
	if missing == job.DropMissing {
		isFound := plan.Ref(found)
		isFound.Source = "drop the rows that " + op.Name + " has no match for"
		c.apply(&m.rows, "lookup", &plan.Filter{Condition: isFound})
		return
	}
	key := slices.Clone(op.Key)
	for i := range key {
		key[i].Name = op.TableKey[i].Name
	}
	c.apply(&m.rows, "lookup", &plan.Require{Lookup: op.Name, Found: found, Key: key})
}

// matchKey returns the columns of a table that the entries of a key name. It widens those and ours to one type, as == does.
func (c *compiler) matchKey(in namespace, ours []field, entries []job.Column, table *rows) (theirs []field) {
	for i, entry := range entries {
		// A lookup may well ask for one fixed row, so only a name that SQL would have to quote is suspect.
		if entry.Expr != nil && isText(ours[i].expr) && !isIdentifier(spelling(ours[i].expr)) {
			c.mustVary(ours[i].expr, entry.Expr.Pos, in)
		}
		e := c.valueOf(c.resolve(table, reference{name: entry.Name.Text, pos: entry.Name.Pos}))
		ours[i].expr, e = c.matchTypes(ours[i].expr, e, entry.Name)
		theirs = append(theirs, field{name: entry.Name.Text, expr: e})
	}
	return theirs
}

func (c *compiler) matchTypes(ours, theirs *plan.Expr, name job.Name) (_, _ *plan.Expr) {
	if ours.Kind == plan.Invalid || theirs.Kind == plan.Invalid {
		return ours, theirs
	}
	common, ok := scalar.Unify(ours.Type, theirs.Type)
	if !ok {
		c.mistakes.Addf(name.Pos, "the lookup's column %s is of type %s, and cannot equal a value of type %s%s%s", diag.Quote(name.Text),
			theirs.Type, ours.Type, c.declareHint(theirs, ours.Type), c.declareHint(ours, theirs.Type))
		return ours, theirs
	}
	return typecheck.Convert(ours, common), typecheck.Convert(theirs, common)
}

// lookUpBare brings in the lookups whose tables have a column that a bare name could mean. It reports whether
// their columns are known. In a lookup's own key, a bare name never means its own column.
func (m *mapper) lookUpBare(ref reference) bool {
	known := true
	for _, l := range m.lookups {
		if m.isDefining(l.Name.Text + ".") {
			continue
		}
		if from := m.c.table(l.From); from.result == nil {
			known = false
		} else if len(visible(from.find(ref))) > 0 {
			known = !m.waitsFor(l.Name.Text+".", ref.pos) && m.lookUp(l) && known
		}
	}
	return known
}

// lookupNames lists the columns of the lookups that have not been brought in yet.
func (m *mapper) lookupNames() (names []string) {
	for _, l := range m.lookups {
		if _, done := m.joined[l.Name.Text]; !done && !m.isDefining(l.Name.Text+".") {
			for _, name := range namesOf(visible(m.c.table(l.From).fields)) {
				names = append(names, l.Name.Text+"."+name)
			}
		}
	}
	return names
}
