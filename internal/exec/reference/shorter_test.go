package reference

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// definitions starts every job.
const definitions = `params: {none: 0}
functions:
  either: {args: [a, b], is: 'a ?? b'}
  choose: {args: [c, a, b], is: 'c ? either(a, a) : b'}
`

type unpivot struct {
	turned      []column
	name, value string
	spelled     string // columns or except
}

// unpivot turns some columns of one type into rows, and returns the columns that are left.
func (g *generator) unpivot(m *side, scope []column) []column {
	turned := slices.DeleteFunc(ofType(visible(scope), pick(g, scope...).typ), func(c column) bool { return c.typ.list || g.chance(20) })
	if len(turned) == 0 {
		return scope
	}
	u := &unpivot{turned: turned, name: g.fresh("name"), value: g.fresh("value"), spelled: "columns: " + renderNames(turned)}
	if g.chance(50) {
		u.spelled = "except: " + renderNames(without(visible(scope), turned))
	}
	m.unpivot = u
	return append(without(scope, turned), column{name: u.name, typ: stringType}, column{name: u.value, typ: turned[0].typ})
}

func renderNames(columns []column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (u *unpivot) apply(rows []row) (turned []row) {
	if u == nil {
		return rows
	}
	for _, r := range rows {
		for _, c := range u.turned {
			if r[c.name] != nil {
				turned = append(turned, merged(r, row{u.name: ofText(c.name), u.value: r[c.name]}))
			}
		}
	}
	return bounded(turned)
}

// candidates returns the rows that a lookup looks among.
func (l *lookup) candidates() []row {
	return slices.DeleteFunc(slices.Clone(l.from.rows), func(r row) bool { return l.where != nil && !isTrue(l.where.eval(r)) })
}

func (l *lookup) columns() (key []column) {
	for _, k := range l.key {
		key = append(key, column{name: k.name})
	}
	return key
}

// isUnique reports whether no row could find two matches, or without a key none.
func (l *lookup) isUnique() bool {
	rows, order := l.candidates(), ascending(l.columns())
	return len(runs(sorted(rows, order), order)) == len(rows) && (len(l.key) > 0 || len(rows) == 1)
}

// rolledUp gives the rows that agree in the first columns of the key: each finer group's, and then their total.
func (s *step) rolledUp(rows []row, level int) (result []row) {
	if level < len(s.key) {
		next := ascending(s.key[level : level+1])
		for _, group := range runs(sorted(rows, next), next) {
			result = append(result, s.rolledUp(group, level+1)...)
		}
	}
	return append(result, s.reduce(rows, level)...)
}

// check is an entry of assert.
type check struct {
	text  string
	holds func([]row) bool
}

func (g *generator) check(columns []column) check {
	usable, other, least := scalars(columns), g.source(), g.IntN(4)
	switch theirs := scalars(visible(other.columns)); {
	case len(usable) > 0 && g.chance(25):
		key := usable[:min(len(usable), pick(g, 1, 2, 9))]
		return check{"{unique: " + renderNames(key) + "}", func(rows []row) bool {
			rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return hasNull(r, key) })
			return len(firstOfEach(rows, comparer(ascending(key)))) == len(rows)
		}}
	case len(theirs) > 0 && g.chance(33):
		c := pick(g, theirs...)
		ours := g.expr(c.typ, columns)
		return check{fmt.Sprintf("{references: {from: %s, key: {%s: %s}}}", other.name, c.name, renderExpr(&ours)), func(rows []row) bool {
			known := sorted(other.rows, ascending([]column{c}))
			return !slices.ContainsFunc(rows, func(r row) bool {
				wanted := row{c.name: ours.eval(r)}
				_, found := slices.BinarySearchFunc(known, wanted, comparer(ascending([]column{c})))
				return !found && wanted[c.name] != nil
			})
		}}
	case g.chance(25):
		return check{fmt.Sprintf("{min_rows: %d}", least), func(rows []row) bool { return len(rows) >= least }}
	default:
		condition := g.condition(columns)
		return check{renderExpr(&condition), func(rows []row) bool {
			return !slices.ContainsFunc(rows, func(r row) bool { return !isTrue(condition.eval(r)) })
		}}
	}
}

// addPipe sends a step's rows through a program that gives them back. It leaves the columns that any cell of can be read again.
func (g *generator) addPipe(s *step) {
	const mostPiped = 50 // with tiny splits, each row starts a process
	if _, err := exec.LookPath("cat"); err != nil || slices.ContainsFunc(s.sides, func(m *side) bool { return len(m.from.rows) > mostPiped }) {
		return
	}
	names := map[dataType]string{boolType: "bool", intType: "int", floatType: "float", stringType: "string", dateType: "date", momentType: "timestamp"}
	var kept []column
	var fields []string
	for _, c := range s.result {
		if names[c.typ] != "" {
			kept, fields = append(kept, c), append(fields, c.name+": "+names[c.typ])
		}
	}
	if len(kept) > 0 {
		s.result, s.pipe = kept, "{run: [cat], format: jsonl, fields: "+enclose("{}", fields)+"}"
	}
}
