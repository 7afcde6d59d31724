package compile

// A step's keys run in a fixed order, however they are written. This file refuses a step that would
// give another result if they ran as written, since its author may have meant either.

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

// watched is a namespace that remembers the columns that are found in it.
type watched struct {
	namespace
	found []field
}

func (w *watched) find(ref reference) []field {
	found := w.namespace.find(ref)
	for _, f := range found {
		if ref.qualifier == "" {
			f.usedAs = ref.name
		}
		w.found = append(w.found, f)
	}
	return found
}

// redefined returns the first of the used columns whose name an entry gives to an expression, under that name.
func redefined(used []field, entries []job.Column) (field, bool) {
	for _, f := range used {
		for _, entry := range entries {
			if name := entry.Name.Text; entry.Expr != nil && (name == f.usedAs || name == f.name && !f.qualified) {
				f.name = name
				return f, true
			}
		}
	}
	return field{}, false
}

// replacing returns a test for the entry that has taken the place of a column, under the column's own spelling.
func replacing(old field) func(field) bool {
	return func(f field) bool { return f.listed && f.name == old.name && !equal(f.expr, old.expr) }
}

// allAmong reports whether each of the used columns has a namesake among fields.
func allAmong(used, fields []field) bool {
	names := slices.Concat(namesOf(fields), collect(namesOf(visible(fields)), PlainSpelling))
	return !slices.ContainsFunc(used, func(f field) bool { return !slices.Contains(names, f.name) })
}

// runsEarlier refuses a key that is written below another and runs before it.
// Each way says what to write for one of the two meanings.
func (c *compiler) runsEarlier(keys job.Keys, key, other, wayAsWritten, wayAsRun string) {
	c.mistakes.Addf(keys.Pos(key), "%s is written after %s, but runs before it; %s; %s, move %[1]s above %[2]s", key, other, wayAsWritten, wayAsRun)
}

// runsLater refuses a key that is written above another and runs after it.
func (c *compiler) runsLater(keys job.Keys, key, other, wayAsWritten, wayAsRun string) {
	c.mistakes.Addf(keys.Pos(key), "%s is written before %s, but runs after it; %s; %s, move %[1]s below %[2]s", key, other, wayAsWritten, wayAsRun)
}

// checkBeforeExplode refuses a key of a map that stands above explode and uses a column that explode replaces.
func (m *mapper) checkBeforeExplode(key string, used []field) {
	for _, f := range used {
		if taker := m.replaced[f.name]; !f.qualified && m.spec.Keys.Before(key, taker) {
			m.c.runsLater(m.spec.Keys, key, taker, "for the whole of "+diag.Quote(f.name)+", give its elements another name", "for one element")
			return
		}
	}
}

// checkLateWhere refuses a map's where that stands below the key or value which gives one of its columns a new value.
func (c *compiler) checkLateWhere(spec *job.Map, used []field, key string, entries []job.Column, results []field) {
	if !spec.Keys.Before(key, "where") {
		return
	}
	for _, f := range used {
		old, isRedefined := redefined([]field{f}, entries)
		at := max(slices.IndexFunc(results, named(old.name)), slices.IndexFunc(results, replacing(f)))
		if !isRedefined || at < 0 {
			continue
		}
		// If the types differ, the condition fits only the column that it gets.
		now := results[at].expr
		if !equal(old.expr, now) && (old.expr.Type == now.Type || old.expr.Type.IsNumber() && now.Type.IsNumber()) {
			c.runsEarlier(spec.Keys, "where", key, "to filter by the new "+diag.Quote(old.name)+", define it under let", "to filter by the old one")
			return
		}
	}
}

// ending is what the keys after reduce use.
type ending struct{ sortUses, assertUses []field }

// checkStepKeys refuses the keys that are written before map or reduce, or before each other, and would do something else there.
func (c *compiler) checkStepKeys(step *job.Step, read []field, reduced reduction, end ending) {
	keys := step.Keys
	c.checkAroundProgram(keys)
	switch {
	case keys.Before("limit", "map") && slices.ContainsFunc(step.Maps, movesRows):
		c.runsLater(keys, "limit", "map", "to read only the first rows, put limit in an earlier step", "to cut the result")
	case keys.Before("limit", "reduce") && reduced.movesRows():
		c.runsLater(keys, "limit", "reduce", "to reduce only the first rows, put limit in an earlier step", "to cut the result")
	case keys.Before("limit", "sort"):
		c.runsLater(keys, "limit", "sort", "to sort only the first rows, put limit in an earlier step", "for the top rows")
	}

	if keys.Before("sort", "reduce") && reduced.seesArrival() && allAmong(end.sortUses, reduced.arriving) && !reduced.onlyKeys(end.sortUses) {
		c.runsLater(keys, "sort", "reduce", "to order the rows that reduce sees, write order under reduce", "to order the result")
	}

	mapAlters := func(m *job.Map) bool {
		_, renews := redefined(end.assertUses, slices.Concat(m.Let, m.Key, m.Value))
		return renews || m.Where != nil || len(m.Explode) > 0 || dropsOrAdds(m)
	}
	switch {
	case keys.Before("assert", "map") && slices.ContainsFunc(step.Maps, mapAlters) && allAmong(end.assertUses, read):
		c.runsLater(keys, "assert", "map", "to check the rows that are read, put assert in an earlier step", "to check the result")
	case keys.Before("assert", "reduce") && reduced.alters(end.assertUses) && allAmong(end.assertUses, reduced.arriving):
		c.runsLater(keys, "assert", "reduce", "to check the rows that reduce gets, put assert in an earlier step", "to check the result")
	case keys.Before("assert", "limit"):
		c.runsLater(keys, "assert", "limit", "to check all rows, put limit in a later step", "to check only the rows that are kept")
	}

	if keys.Before("drop", "reduce") && reduced.Distinct && len(step.Drop) > 0 {
		c.runsLater(keys, "drop", "reduce", "for distinct to compare fewer columns, list those in the map's value", "to compare all")
	}
}

// movesRows reports whether a map's first rows can be others than the first that it reads.
func movesRows(m *job.Map) bool {
	return m.Where != nil || len(m.Explode) > 0 || len(m.Key) > 0 || dropsOrAdds(m)
}

// dropsOrAdds reports whether unpivot or a lookup can change the number of a map's rows.
func dropsOrAdds(m *job.Map) bool {
	return m.Unpivot != nil || slices.ContainsFunc(m.Lookups, func(l job.Lookup) bool { return l.Missing == job.DropMissing })
}

// checkAroundProgram refuses the keys that stand on the wrong side of a pipe or a loop, either of which may do anything to rows.
func (c *compiler) checkAroundProgram(keys job.Keys) {
	for _, program := range []string{"pipe", "loop"} {
		for _, key := range []string{"sort", "limit", "assert", "drop"} {
			if keys.Before(key, program) {
				c.runsLater(keys, key, program, "for the rows that go in, put "+key+" in an earlier step", "for the result")
			}
		}
	}
	for _, key := range []string{"map", "reduce"} {
		if keys.Before("pipe", key) {
			c.runsEarlier(keys, key, "pipe", "for the rows that the program prints, put "+key+" in a later step", "for those that it gets")
		}
	}
}
