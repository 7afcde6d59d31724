package reference

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// faults is what the evaluator knows about whether a job fails.
type faults struct {
	possible bool // some row fails if the work on it is done
	certain  bool // an assert does not hold
}

// errRefused marks a job that did not compile, which no generated job may be.
var errRefused = errors.New("the job is refused")

// judge holds a run's error against the evaluator's knowledge, and against the error of the first run.
func (f faults) judge(got, first error) error {
	switch {
	case errors.Is(got, errRefused):
		return got
	case got == nil && f.certain:
		return errors.New("the job succeeds, but an assert does not hold")
	case got != nil && !f.possible && !f.certain:
		return fmt.Errorf("no row fails, but the job does: %w", got)
	case fmt.Sprint(got) != fmt.Sprint(first):
		return fmt.Errorf("the error depends on the way of running\n-- got --\n%s\n-- at first --\n%s", fmt.Sprint(got), fmt.Sprint(first))
	default:
		return nil
	}
}

// wrong is what the evaluator takes for an int that fails. A job that succeeds all the same must not show it.
const wrong = -777

// fallible gives an int or a condition that fails for one value in a few, with a message that shows that value.
func (g *generator) fallible(t dataType, columns []column) (expr, bool) {
	ints := ofType(columns, intType)
	if len(ints) == 0 || t != intType && t != boolType {
		return expr{}, false
	}
	n, every := pick(g, ints...), int64(pick(g, 2, 5, 40))
	text := fmt.Sprintf(`int(string(%[1]s) + (%[1]s %% %[2]d == 1 ? "x" : ""))`, n.name, every)
	e := expr{text, intType, func(r row) value {
		if v := r[n.name]; v == nil || v.number.Num().Int64()%every != 1 {
			return v
		}
		g.faults.possible = true
		return ofInt(wrong)
	}}
	if t == boolType {
		return g.comparison(e, g.literal(intType)), true
	}
	return e, true
}

// spoiled returns a file's columns and rows as they are written. In a job that may fail, some ids are no numbers.
func (g *generator) spoiled(columns []column, rows []row) ([]column, []row) {
	if !g.reckless || len(rows) == 0 || !g.chance(10) {
		return columns, rows
	}
	g.faults.possible = true
	columns, rows = slices.Clone(columns), slices.Clone(rows)
	columns[slices.IndexFunc(columns, func(c column) bool { return c.name == "id" })].typ = stringType
	for i, r := range rows {
		id := printValue(intType, r["id"])
		if g.chance(20) {
			id += "x"
		}
		rows[i] = maps.Clone(r)
		rows[i]["id"] = ofText(id)
	}
	return columns, rows
}

// noteAssert looks for an entry of a step's assert that does not hold. A loop that is given up later takes its failures along.
func (g *generator) noteAssert(s *step, result *table) {
	if slices.ContainsFunc(s.assert, func(c check) bool { return !c.holds(result.rows) }) {
		g.faults.certain = true
	}
}
