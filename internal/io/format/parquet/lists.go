package parquet

import "mrspec/internal/base/column"

// listState is what a Reader keeps for a column of lists, whose rows need not end where a stretch does.
type listState struct {
	at          int     // the next value of the stretch
	repetitions []int32 // of the stretch
	rows, taken *column.Vector
}

func (l *listState) take(rows []int32) *column.Vector {
	if rows == nil {
		return l.rows
	}
	l.taken.Gather(l.rows, rows)
	return l.taken
}

// fillLists loads the next stretch if this one is used up, and reports whether any value is left.
func (r *Reader) fillLists() (bool, error) {
	if r.lists.at < r.size {
		return true, nil
	}
	if more, err := r.findValues(); !more {
		return false, err
	}
	r.advance(min(r.left, 4*column.BatchRows))
	if err := r.load(); err != nil {
		return false, err
	}
	r.lists.at, r.lists.repetitions = 0, column.Sized(r.lists.repetitions, r.size)
	if r.column.repetition == 0 {
		clear(r.lists.repetitions)
		return true, nil
	}
	return true, r.repetitions.read(r.lists.repetitions)
}

// readyLists counts the rows that start in the stretch.
func (r *Reader) readyLists(rows int) (int, error) {
	more, err := r.fillLists()
	if err != nil {
		return 0, err
	}
	if !more {
		return 0, damaged(errFewRows)
	}
	starts := 0
	for _, repetition := range r.lists.repetitions[r.lists.at:] {
		starts += int(column.BoolInt(repetition == 0))
	}
	return min(max(starts, 1), rows), nil
}

// readLists copies its values, because a row may go on in the next page.
func (r *Reader) readLists(rows int) error {
	l := &r.lists
	if l.rows == nil || l.rows.Type != r.column.Type {
		l.rows, l.taken = column.NewVector(r.column.Type), column.NewVector(r.column.Type)
	}
	l.rows.Reset()
	for {
		more, err := r.fillLists()
		if err != nil {
			return err
		}
		if !more || l.repetitions[l.at] == 0 && l.rows.Len() == rows {
			break
		}
		if l.repetitions[l.at] != 0 && l.rows.Len() == 0 {
			return damaged(errLevels)
		}
		place := r.place(l.at)
		r.appendLevels(l.rows, int(l.repetitions[l.at]), byte(r.levels[l.at]), place)
		r.noteFault(l.rows.Len()-1, place)
		l.at++
	}
	if l.rows.Len() != rows {
		return damaged(errFewRows)
	}
	return nil
}

// appendLevels adds one stored value: it opens the lists that start here, as deep as they are defined.
func (r *Reader) appendLevels(v *column.Vector, repetition int, definition byte, place int32) {
	for depth, filled := range r.column.lists {
		if depth >= repetition {
			if definition < filled-1 {
				v.AppendNull()
				return
			}
			v.AppendSpan(v.Elems.Len(), v.Elems.Len())
			if definition < filled {
				return
			}
		}
		if depth+1 >= repetition {
			v.Spans[len(v.Spans)-1].End++
		}
		v = v.Elems
	}
	if place < 0 {
		v.AppendNull()
	} else {
		v.AppendRow(r.source, int(place))
	}
}
