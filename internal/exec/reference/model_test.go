package reference

import (
	"fmt"
	"slices"
	"strings"
)

// step is a step of a job. Every default is filled in, next to how the job spells it.
type step struct {
	name  string
	sides []*side
	key   []column

	join       string
	match      *expr
	distinct   []column // the columns compared, if it is set
	order      []ordering
	keep       int
	aggregates []grouped[aggregate]
	rollup     bool
	windows    []grouped[window]
	where      *expr
	selected   *projection

	pipe   string
	sort   []ordering
	limit  *int
	assert []check
	drop   []string
	result []column
}

// side is one map of a step.
type side struct {
	from    *table
	tag     string
	prefix  string // what the reduce writes before the names of its values
	unpivot *unpivot
	lookup  *lookup
	explode []assignment
	let     []assignment
	where   *expr
	key     projection
	value   projection
}

type lookup struct {
	name    string
	from    *table
	key     []assignment
	where   *expr
	missing string
	bare    []column // those of its columns that need no name before them
}

type assignment struct {
	name string
	expr
}

// grouped is an entry of aggregate or window: an expression that reads one call as a column named by its text.
type grouped[T any] struct {
	assignment
	call T
}

// projection is a list of columns, and the entries that spell it. Without entries it is the default.
type projection struct {
	assignments []assignment
	entries     []string
}

func (p *projection) addBare(c column) {
	p.assignments, p.entries = append(p.assignments, assignment{c.name, ref(c)}), append(p.entries, c.name)
}

// add replaces a column of the same name in place.
func (p *projection) add(a assignment) {
	if i := slices.IndexFunc(p.assignments, func(b assignment) bool { return b.name == a.name }); i >= 0 {
		p.assignments[i] = a
	} else {
		p.assignments = append(p.assignments, a)
	}
	p.entries = append(p.entries, renderAssignments([]assignment{a}))
}

func (p *projection) columns() []column {
	var columns []column
	for _, a := range p.assignments {
		columns = append(columns, column{name: a.name, typ: a.typ})
	}
	return columns
}

type ordering struct {
	expr
	descending bool
	alongDays  bool // a date that is never null
}

func (s *step) render(out *strings.Builder) {
	fmt.Fprintf(out, "  %s:\n    map:\n", s.name)
	for _, m := range s.sides {
		m.render(out)
	}
	var reduce strings.Builder
	put := putter(&reduce, "      ")
	put("join", s.join)
	put("match", renderExpr(s.match))
	if s.distinct != nil {
		put("distinct", "true")
	}
	put("order", renderOrder(s.order))
	if s.keep > 0 {
		put("keep", renderCount(s.keep))
	}
	put("aggregate", renderGrouped(s.aggregates))
	if s.rollup {
		put("rollup", "true")
	}
	put("window", renderGrouped(s.windows))
	put("where", renderExpr(s.where))
	if s.selected != nil {
		put("select", enclose("[]", s.selected.entries))
	}
	if reduce.Len() > 0 {
		out.WriteString("    reduce:\n" + reduce.String())
	}
	put = putter(out, "    ")
	put("pipe", s.pipe)
	put("sort", renderOrder(s.sort))
	if s.limit != nil {
		put("limit", renderCount(*s.limit))
	}
	var checks []string
	for _, c := range s.assert {
		checks = append(checks, c.text)
	}
	put("assert", enclose("[]", checks))
	put("drop", enclose("[]", s.drop))
}

func (m *side) render(out *strings.Builder) {
	fmt.Fprintf(out, "      - from: %s\n", m.from.name)
	put := putter(out, "        ")
	put("tag", m.tag)
	if u := m.unpivot; u != nil {
		put("unpivot", fmt.Sprintf("{%s, name: %s, value: %s}", u.spelled, u.name, u.value))
	}
	if l := m.lookup; l != nil {
		fmt.Fprintf(out, "        lookup:\n          %s:\n            from: %s\n", l.name, l.from.name)
		put := putter(out, "            ")
		put("key", renderAssignments(l.key))
		put("where", renderExpr(l.where))
		put("missing", l.missing)
	}
	put("explode", renderAssignments(m.explode))
	put("let", renderAssignments(m.let))
	put("where", renderExpr(m.where))
	put("key", enclose("[]", m.key.entries))
	put("value", enclose("[]", m.value.entries))
}

// putter returns a function that writes a key, unless its value is empty.
func putter(out *strings.Builder, indent string) func(key, value string) {
	return func(key, value string) {
		if value != "" {
			fmt.Fprintf(out, "%s%s: %s\n", indent, key, value)
		}
	}
}

func enclose(brackets string, entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	return brackets[:1] + strings.Join(entries, ", ") + brackets[1:]
}

// renderCount takes some numbers from a param.
func renderCount(n int) string {
	if n%3 == 0 {
		return fmt.Sprint("params.none + ", n)
	}
	return fmt.Sprint(n)
}

func renderExpr(e *expr) string {
	if e == nil {
		return ""
	}
	return "'" + e.text + "'"
}

func renderAssignments(assignments []assignment) string {
	var entries []string
	for _, a := range assignments {
		entries = append(entries, a.name+": "+renderExpr(&a.expr))
	}
	return enclose("{}", entries)
}

func renderGrouped[T any](entries []grouped[T]) string {
	var assignments []assignment
	for _, entry := range entries {
		assignments = append(assignments, entry.assignment)
	}
	return renderAssignments(assignments)
}

func renderOrder(order []ordering) string {
	var entries []string
	for _, o := range order {
		if o.descending {
			o.text += " desc"
		}
		entries = append(entries, renderExpr(&o.expr))
	}
	return enclose("[]", entries)
}
