package reference

import (
	"maps"
	"slices"
)

const mostRows = 6000 // of any stage of a step

// evaluate runs a step a row at a time, with its keys in the order that the language gives them.
func (s *step) evaluate() *table {
	var shuffled []row
	for _, m := range s.sides {
		shuffled = append(shuffled, m.evaluate()...)
	}
	groups := [][]row{shuffled}
	if len(s.key) > 0 && !s.rollup {
		groups = runs(sorted(shuffled, ascending(s.key)), ascending(s.key))
	}
	var rows []row
	for _, group := range groups {
		if s.rollup {
			rows = s.rolledUp(group, 0)
		} else {
			rows = bounded(append(rows, s.reduce(group, len(s.key))...))
		}
	}
	rows = sorted(rows, s.sort)
	if s.limit != nil {
		rows = rows[:min(len(rows), *s.limit)]
	}
	return &table{s.name, s.result, rows}
}

func bounded(rows []row) []row {
	if len(rows) > mostRows {
		panic(unfit{})
	}
	return rows
}

func (m *side) evaluate() []row {
	var emitted []row
	find := m.lookup.finder()
	for _, source := range m.unpivot.apply(m.from.rows) {
		added, found := find(source)
		for _, r := range m.exploded(merged(source, added)) {
			for _, let := range m.let {
				r[let.name] = let.eval(r)
			}
			if m.where != nil && !isTrue(m.where.eval(r)) || !found && m.lookup.missing == "drop" {
				continue
			}
			out := merged(m.key.apply(r, ""), m.value.apply(r, m.prefix))
			out["_tag"] = ofText(m.tag)
			emitted = bounded(append(emitted, out))
		}
	}
	return emitted
}

// finder returns a function that gives the columns which a lookup adds to a row, and whether it has a match.
func (l *lookup) finder() func(row) (row, bool) {
	if l == nil {
		return func(row) (row, bool) { return nil, true }
	}
	key := l.columns()
	candidates := sorted(l.candidates(), ascending(key))
	return func(r row) (row, bool) {
		wanted, match, added := (&projection{assignments: l.key}).apply(r, ""), row{}, row{}
		i, found := slices.BinarySearchFunc(candidates, wanted, comparer(ascending(key)))
		found = found && !hasNull(wanted, key)
		if found {
			match = candidates[i]
		}
		for name, v := range match {
			added[l.name+"."+name] = v
		}
		for _, c := range l.bare {
			added[c.name] = match[c.name]
		}
		return added, found
	}
}

func (m *side) exploded(r row) []row {
	if len(m.explode) == 0 {
		return []row{r}
	}
	var rows []row
	if list := m.explode[0].eval(r); list != nil {
		for _, item := range list.items {
			rows = append(rows, merged(r, row{m.explode[0].name: item}))
		}
	}
	return rows
}

func (p *projection) apply(r row, prefix string) row {
	out := row{}
	for _, a := range p.assignments {
		out[prefix+a.name] = a.eval(r)
	}
	return out
}

// reduce gives the result of one group, for which the first columns of the key count.
func (s *step) reduce(rows []row, level int) []row {
	if s.join != "" {
		// A key that the join leaves no row of is gone; the one group of a step without a key is not.
		rows = s.joined(rows)
		if len(rows) == 0 && len(s.key) > 0 {
			return nil
		}
	}
	if s.distinct != nil {
		rows = firstOfEach(rows, comparer(ascending(s.distinct)))
	}
	rows = sorted(rows, s.order)
	if s.keep > 0 {
		rows = rows[:min(len(rows), s.keep)]
	}
	if len(s.aggregates) > 0 {
		result := row{"_level": ofInt(level)}
		for _, k := range s.key[:level] {
			result[k.name] = rows[0][k.name]
		}
		for _, a := range s.aggregates {
			result[a.name] = a.eval(merged(result, row{a.call.text: a.call.eval(rows)}))
		}
		rows = []row{result}
	}
	for _, w := range s.windows {
		for i, v := range w.call.eval(rows) {
			rows[i] = merged(rows[i], row{w.name: w.eval(merged(rows[i], row{w.call.text: v}))})
		}
	}
	if s.where != nil {
		rows = slices.DeleteFunc(rows, func(r row) bool { return !isTrue(s.where.eval(r)) })
	}
	if s.selected != nil {
		for i, r := range rows {
			rows[i] = s.selected.apply(r, "")
		}
	}
	return rows
}

// joined pairs up the rows of one key.
func (s *step) joined(rows []row) []row {
	bySide := make([][]row, len(s.sides))
	for _, r := range rows {
		i := slices.IndexFunc(s.sides, func(m *side) bool { return m.tag == r["_tag"].text })
		bySide[i] = append(bySide[i], r)
	}
	if len(rows) > 0 && hasNull(rows[0], s.key) { // matches nothing
		kept := map[string][]row{"left": bySide[0], "anti": bySide[0], "right": bySide[len(bySide)-1], "full": rows}
		return kept[s.join]
	}
	if s.match != nil {
		return s.matched(bySide[0], bySide[1])
	}
	others := bySide[1:]
	empty := func(rows []row) bool { return len(rows) == 0 }
	switch {
	case s.join == "semi" && !slices.ContainsFunc(others, empty), s.join == "anti" && len(rows) == len(bySide[0]):
		return bySide[0]
	case s.join == "semi", s.join == "anti", empty(rows), s.join == "inner" && slices.ContainsFunc(bySide, empty),
		s.join == "left" && empty(bySide[0]), s.join == "right" && empty(bySide[len(bySide)-1]):
		return nil
	}
	product := []row{{}}
	for _, partners := range slices.DeleteFunc(bySide, empty) { // the columns of a side without rows stay null
		var next []row
		for _, r := range product {
			for _, partner := range partners {
				next = bounded(append(next, merged(r, partner)))
			}
		}
		product = next
	}
	return product
}

func (s *step) matched(left, right []row) []row {
	if len(left)*len(right) > mostRows {
		panic(unfit{})
	}
	var rows []row
	taken := make([]bool, len(right))
	for _, l := range left {
		var pairs []row
		for i, r := range right {
			if pair := merged(l, r); isTrue(s.match.eval(pair)) {
				pairs, taken[i] = append(pairs, pair), true
			}
		}
		switch {
		case s.join == "semi" && len(pairs) > 0, slices.Contains([]string{"left", "full", "anti"}, s.join) && len(pairs) == 0:
			rows = append(rows, l)
		case s.join != "semi" && s.join != "anti":
			rows = append(rows, pairs...)
		}
	}
	for i, r := range right {
		if !taken[i] && (s.join == "right" || s.join == "full") {
			rows = append(rows, r)
		}
	}
	return rows
}

func merged(a, b row) row {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func hasNull(r row, columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return r[c.name] == nil })
}

func ascending(columns []column) []ordering {
	var order []ordering
	for _, c := range columns {
		order = append(order, ordering{expr: ref(c)})
	}
	return order
}

func comparer(order []ordering) func(a, b row) int {
	return func(a, b row) int {
		for _, o := range order {
			x, y := o.eval(a), o.eval(b)
			if o.descending && x != nil && y != nil { // null stays last
				x, y = y, x
			}
			if c := compare(x, y); c != 0 {
				return c
			}
		}
		return 0
	}
}

func sorted(rows []row, order []ordering) []row {
	for _, r := range rows {
		for _, o := range order {
			o.eval(r) // an overflow counts even in a row that is never compared
		}
	}
	return slices.SortedStableFunc(slices.Values(rows), comparer(order))
}

// runs cuts sorted rows into stretches of equal ones.
func runs(rows []row, order []ordering) [][]row {
	var stretches [][]row
	for i, r := range rows {
		if i == 0 || comparer(order)(rows[i-1], r) != 0 {
			stretches = append(stretches, nil)
		}
		stretches[len(stretches)-1] = append(stretches[len(stretches)-1], r)
	}
	return stretches
}
