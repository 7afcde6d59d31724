package eval

import "mrspec/internal/base/column"

// guarded computes a later operand of &&, ||, ?: or ??. Only the rows that reach it have a meaning, or can fail.
func (c *compiler) guarded(k *call, arg int) func() value {
	e := k.bound.Args[arg]
	reaches := func(row int) bool { return k.bound.Reaches(arg, k.run.Args[0], row) }
	if facts := c.facts[e]; facts.cheap || facts.uses > 1 {
		return masked(c.compile(e, k.frame), reaches)
	}
	return narrowed(c.compile(e, newFrame(k.frame)), e.Type, reaches)
}

// masked computes every row, and drops the failures of those that do not reach the operand.
func masked(operand *node, reaches func(row int) bool) func() value {
	var faults []fault
	return func() value {
		v := operand.get()
		faults = faults[:0]
		for _, f := range v.faults {
			if reaches(int(f.row)) {
				faults = append(faults, f)
			}
		}
		return value{v.vector, faults}
	}
}

// narrowed computes the rows that reach the operand in its own frame, and spreads them out again.
func narrowed(operand *node, t column.Type, reaches func(row int) bool) func() value {
	f, spread := operand.frame, column.NewVector(t)
	var places []int32
	var faults []fault
	return func() value {
		f.rows, places = f.rows[:0], column.Sized(places, f.parent.len)
		for row := range places {
			places[row] = -1
			if reaches(row) {
				places[row] = int32(len(f.rows))
				f.rows = append(f.rows, int32(row))
			}
		}
		f.begin(len(f.rows))
		v := operand.get()
		if f.len == f.parent.len {
			return v
		}
		spread.Gather(v.vector, places)
		faults = faults[:0]
		for _, failed := range v.faults {
			faults = append(faults, failed.at(f.rows[failed.row]))
		}
		return value{spread, faults}
	}
}
