package reference

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
)

// generate makes the job of a seed. Its last step goes to standard output, and some of the others to files.
func generate(seed uint64, reckless bool) (g *generator, saved []*table) {
	g = &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}, reckless: reckless}
	g.yaml.WriteString("version: 1\n" + definitions + "inputs:\n")
	most := pick(g, 4, 4, 12, 12, 12, 40, 40, 40, 200, 3000)
	for range 1 + g.IntN(3) {
		g.addInput(pick(g, g.IntN(3), g.IntN(most), most, most, most, most))
	}
	if g.files[includedFile] != "" {
		g.yaml.WriteString("include: [" + includedFile + "]\n")
	}
	g.yaml.WriteString("steps:\n")
	for count := pick(g, 1, 1, 2, 3, 4); len(g.steps) < count; {
		g.tryStep()
	}
	fmt.Fprintf(&g.yaml, "outputs:\n  %s: {path: '-', format: csv}\n", g.steps[len(g.steps)-1].name)
	for _, s := range g.steps[:len(g.steps)-1] {
		if g.chance(40) {
			saved = append(saved, s)
			fmt.Fprintf(&g.yaml, "  %s: {path: %[1]s.csv}\n", s.name)
		}
	}
	return g, saved
}

// tryStep adds a step, unless it turns out unfit. Most steps that give no rows are left out too, as they show little.
func (g *generator) tryStep() {
	certain := g.faults.certain
	defer func() {
		if failure := recover(); failure == (unfit{}) {
			g.faults.certain = certain
		} else if failure != nil {
			panic(failure)
		}
	}()
	if g.chance(25) {
		g.tryLoop()
		return
	}
	s := g.step()
	if result := s.evaluate(); len(result.rows) > 0 || g.chance(20) {
		g.steps = append(g.steps, result)
		s.render(&g.yaml)
		g.noteAssert(s, result)
	}
}

func (g *generator) source() *table {
	if g.state != nil && g.chance(30) {
		return g.state
	}
	if len(g.steps) > 0 && g.chance(50) {
		return g.steps[len(g.steps)-1]
	}
	return pick(g, slices.Concat(g.inputs, g.steps)...)
}

func visible(columns []column) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.hidden })
}

// without returns the columns that have none of the others' names.
func without(columns, others []column) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return slices.ContainsFunc(others, func(other column) bool { return other.name == c.name })
	})
}

func (g *generator) step() *step {
	s := &step{name: g.fresh("step")}
	scopes := make([][]column, pick(g, 1, 1, 1, 1, 2, 2, 2, 3))
	if g.reckless && g.chance(50) {
		scopes = make([][]column, 2) // a join has the most ways to meet its rows
	}
	for i := range scopes {
		s.sides = append(s.sides, &side{from: g.source()})
		scopes[i] = g.prepare(s.sides[i])
	}
	if len(s.sides) > 1 && g.chance(75) {
		s.join = pick(g, "inner", "left", "right", "full", "semi", "anti")
	}
	for range pick(g, 0, 1, 1, 1, 2) {
		g.addKey(s, scopes)
	}
	s.result = g.reduce(s, g.carry(s, scopes))
	if g.chance(8) {
		g.addPipe(s)
	}
	if g.chance(30) {
		s.sort = g.order(s.result)
	}
	if g.chance(20) {
		s.limit = new(pick(g, 0, 1, 3, 10, 500))
	}
	for g.reckless && g.chance(25) {
		s.assert = append(s.assert, g.check(s.result))
	}
	if len(s.result) > 1 && g.chance(15) {
		dropped := pick(g, s.result...)
		s.drop, s.result = []string{dropped.name}, without(s.result, []column{dropped})
	}
	return s
}

// prepare gives a map the keys that come before key and value, and returns the columns that those can read.
func (g *generator) prepare(m *side) []column {
	scope := slices.Clone(m.from.columns)
	if g.chance(12) {
		scope = g.unpivot(m, scope)
	}
	if g.chance(25) {
		m.lookup = g.lookup(scope)
	}
	if m.lookup != nil {
		m.lookup.bare = without(visible(m.lookup.from.columns), slices.Concat(scope, m.from.columns))
		for _, c := range m.lookup.bare {
			scope = append(scope, column{c.name, c.typ, true})
		}
		for _, c := range visible(m.lookup.from.columns) {
			scope = append(scope, column{m.lookup.name + "." + c.name, c.typ, true})
		}
	}
	if g.chance(15) {
		list, element := g.list(scope)
		m.explode = []assignment{{g.fresh("e"), list}}
		scope = append(scope, column{name: m.explode[0].name, typ: element})
	}
	for range pick(g, 0, 0, 0, 1, 2) {
		let := assignment{g.fresh("l"), g.anyExpr(scope)}
		m.let, scope = append(m.let, let), append(scope, column{let.name, let.typ, true})
	}
	if g.chance(30) {
		m.where = new(g.condition(scope))
	}
	return scope
}

// lookup returns nil if the table that it picks has no unique key, unless the job may fail.
func (g *generator) lookup(scope []column) *lookup {
	l := &lookup{name: g.fresh("look"), from: g.source()}
	if len(l.from.rows) == 1 && g.chance(60) {
		return l
	}
	columns := scalars(visible(l.from.columns))
	key := columns[:min(len(columns), pick(g, 1, 1, 2))]
	if len(key) == 0 {
		return nil
	}
	for _, c := range key {
		l.key = append(l.key, assignment{c.name, g.expr(c.typ, scope)})
	}
	if g.chance(30) {
		l.where = new(g.condition(visible(l.from.columns)))
	}
	l.missing = pick(g, "", "", "keep", "drop", "drop", "fail")
	if !l.isUnique() || l.missing == "fail" {
		if !g.reckless {
			return nil
		}
		g.faults.possible = true
	}
	return l
}

// addKey adds a column that all maps have, or else an expression of one type in each.
func (g *generator) addKey(s *step, scopes [][]column) {
	shared := without(scalars(visible(scopes[0])), s.key)
	for _, scope := range scopes {
		shared = without(shared, without(shared, visible(scope)))
	}
	if len(shared) > 0 && g.chance(70) {
		c := pick(g, shared...)
		for _, m := range s.sides {
			m.key.addBare(c)
		}
	} else {
		name, t := g.fresh("k"), g.someType(scopes[0])
		for i, m := range s.sides {
			key := g.expr(t, scopes[i])
			m.key.add(assignment{name, key})
			if s.join != "" && i > 0 && g.chance(50) { // it pairs up by its position
				m.key.entries[len(m.key.entries)-1] = renderAssignments([]assignment{{g.fresh("k"), key}})
			}
		}
	}
	s.key = s.sides[0].key.columns()
}

// carry gives each map its value, and returns the columns that the reduce starts with.
func (g *generator) carry(s *step, scopes [][]column) []column {
	columns := slices.Clone(s.key)
	qualified := s.join != "" && g.chance(50)
	for i, m := range s.sides {
		if len(s.sides) > 1 {
			m.tag = g.fresh("t")
		}
		defaults := without(visible(scopes[i]), s.key)
		if qualified {
			m.prefix = m.tag + "."
		} else if s.join != "" && i > 0 {
			defaults = nil // bare names must not clash
		}
		m.value = g.projection(defaults, scopes[i], g.chance(50))
		for _, c := range m.value.columns() {
			columns = append(columns, without([]column{{name: m.prefix + c.name, typ: c.typ}}, columns)...)
		}
	}
	if len(s.sides) > 1 && s.join == "" {
		columns = append(columns, column{"_tag", stringType, true})
	}
	return columns
}

// projection gives all of the default columns, or "*" and more, or some of them and more.
func (g *generator) projection(defaults, scope []column, useDefault bool) (p projection) {
	star := len(defaults) > 0 && (useDefault || g.chance(40))
	for _, c := range defaults {
		if star || g.chance(40) {
			p.addBare(c)
		}
	}
	if star && useDefault {
		return projection{assignments: p.assignments}
	}
	if star {
		p.entries = []string{`"*"`}
		if replaced := pick(g, defaults...); !replaced.typ.list && g.chance(50) {
			p.add(assignment{replaced.name, g.expr(replaced.typ, scope)})
		}
	}
	for range 1 + g.IntN(3) {
		p.add(assignment{g.fresh("v"), g.anyExpr(scope)})
	}
	return p
}

// reduce gives a step its reduce, and returns the columns of the result.
func (g *generator) reduce(s *step, columns []column) []column {
	if s.join != "" && len(s.sides) == 2 && g.chance(40) {
		s.match = new(g.condition(columns))
	}
	if s.join == "semi" || s.join == "anti" {
		columns = columns[:len(s.key)+len(s.sides[0].value.assignments)]
	}
	if len(scalars(columns)) == len(columns) && g.chance(15) {
		columns = visible(columns)
		s.distinct = slices.Clone(columns)
	}
	if g.chance(45) {
		s.order = g.orderWithin(s.key, columns)
	}
	if g.chance(15) {
		s.keep = pick(g, 1, 1, 2, 3, 100)
	}
	qualified := s.sides[0].prefix != ""
	switch g.IntN(5) {
	case 0, 1:
		columns, qualified = g.addAggregates(s, columns), false
	case 2:
		columns = g.addWindows(s, columns)
	}
	if g.chance(20) {
		s.where = new(g.condition(columns))
	}
	switch {
	case qualified:
		s.selected = &projection{}
		for _, c := range columns {
			s.selected.add(assignment{g.fresh("c"), ref(c)})
		}
	case g.chance(30) && (s.distinct == nil || s.aggregates != nil): // or it would drop what distinct compares
		s.selected = new(g.projection(visible(columns), columns, false))
	default:
		return visible(columns)
	}
	return s.selected.columns()
}

// seesOrder matches the aggregates that give a reduce's order a use.
var seesOrder = regexp.MustCompile(`^(first|last|collect|collectDistinct|minBy|maxBy)\(`)

func (g *generator) addAggregates(s *step, columns []column) []column {
	result := slices.Clone(s.key)
	if len(s.key) > 0 && s.join == "" && s.distinct == nil && s.keep == 0 && g.chance(40) {
		s.rollup, result = true, append(result, column{"_level", intType, true})
	}
	for i := range 1 + g.IntN(4) {
		call := g.aggregate(without(columns, s.key))
		for i == 0 && len(s.order) > 0 && s.keep == 0 && !seesOrder.MatchString(call.text) {
			call = g.aggregate(without(columns, s.key))
		}
		entry := grouped[aggregate]{g.around(column{name: call.text, typ: call.typ}, result), call}
		s.aggregates, result = append(s.aggregates, entry), append(result, column{name: entry.name, typ: entry.typ})
	}
	return result
}

func (g *generator) addWindows(s *step, columns []column) []column {
	for range 1 + g.IntN(3) {
		call := g.window(columns, s.order)
		entry := grouped[window]{g.around(column{name: call.text, typ: call.typ}, columns), call}
		s.windows, columns = append(s.windows, entry), append(columns, column{name: entry.name, typ: entry.typ})
	}
	return columns
}

// around names a column or a call, or an expression that holds it.
func (g *generator) around(call column, columns []column) assignment {
	switch name := g.fresh("a"); {
	case call.typ.list || g.chance(75):
		return assignment{name, ref(call)}
	case slices.Contains(numberTypes, call.typ):
		return assignment{name, g.arithmetic(ref(call), g.expr(call.typ, columns))}
	default:
		return assignment{name, coalesce(ref(call), g.expr(call.typ, columns))}
	}
}

// orderWithin gives an order for the rows of a key, which has to name some other column.
func (g *generator) orderWithin(key, columns []column) []ordering {
	others := scalars(without(columns, key))
	if len(others) == 0 {
		return nil
	}
	return slices.Concat(g.order(others)[:1], g.order(columns)[1:])
}

func (g *generator) order(columns []column) []ordering {
	if dates := ofType(columns, dateType); len(dates) > 0 && g.chance(25) {
		return []ordering{{coalesce(ref(pick(g, dates...)), g.literal(dateType)), g.chance(20), true}}
	}
	usable := scalars(columns)
	order := make([]ordering, min(len(usable), pick(g, 1, 1, 2, 3)))
	for i := range order {
		order[i] = ordering{expr: g.around(pick(g, usable...), usable).expr, descending: g.chance(40)}
	}
	return order
}
