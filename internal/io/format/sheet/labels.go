package sheet

import "mrspec/internal/plan"

// labels gives a label that is merged down to each of its rows.
type labels struct {
	rows   Rows
	merges *Merges // found once a cell under a label is empty, since that takes a pass over the sheet
	latest []label // for each field
}

// label is the last filled cell of a column.
type label struct {
	Cell
	row int // 0 if the cell is no label
}

// isLabel tells a name for several rows from an amount, which must count only once.
func isLabel(c Cell, f plan.Field) bool {
	if f.Column.Type.IsNumber() {
		return false
	}
	return f.Declared || c.Kind != Number && c.Kind != Duration
}

// note remembers a field's filled cell.
func (l *labels) note(field int, c Cell, row int, f plan.Field) {
	latest := &l.latest[field]
	if !isLabel(c, f) {
		latest.row = 0
		return
	}
	c.Text = append(latest.Text[:0], c.Text...)
	*latest = label{c, row}
}

// covering returns the label that is merged over a field's empty cell, or else an empty cell.
func (l *labels) covering(field, column, row int) (Cell, error) {
	latest := l.latest[field]
	if latest.row == 0 {
		return Cell{}, nil
	}
	if l.merges == nil {
		merges, err := l.rows.Merges()
		if err != nil {
			return Cell{}, err
		}
		l.merges = merges
	}
	if row > l.merges.Bottom(column, latest.row) {
		return Cell{}, nil
	}
	return latest.Cell, nil
}
