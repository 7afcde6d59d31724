package eval

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// fault is a failure at a row.
type fault struct {
	row       int32
	originRow int32 // the row in the frame of origin
	origin    *call
	err       error
}

// at returns f as it stands in another frame.
func (f fault) at(row int32) fault {
	f.row = row
	return f
}

// explain names the expression that failed and the values that it was given.
func (f fault) explain() error {
	e := f.origin.expr
	var given []string
	for i, arg := range f.origin.run.Args {
		if e.Args[i].Kind != plan.Literal && !errors.Is(f.err, scalar.ErrTooLarge) {
			given = append(given, show(e.Args[i].Source)+" is "+f.origin.showValue(arg, int(f.originRow)))
		}
	}
	if len(given) == 0 {
		return fmt.Errorf("%s: %w", show(cmp.Or(e.Source, e.Name)), f.err)
	}
	return fmt.Errorf("%s, where %s: %w", show(cmp.Or(e.Source, e.Name)), strings.Join(given, " and "), f.err)
}

func show(text string) string {
	return diag.Escape(diag.Shorten(strings.ReplaceAll(text, "\n", " ")))
}

func (k *call) showValue(v *column.Vector, row int) string {
	if v.Type.Kind == column.List && k.bound.ShowList != nil && !v.IsNull(row) {
		return k.bound.ShowList(v, row)
	}
	if v.Type.Kind == column.String {
		return diag.Quote(column.Text(v, row))
	}
	return show(column.Text(v, row))
}

// faultSet keeps the first fault that it is given for each row.
type faultSet struct{ list, spare []fault }

func (s *faultSet) reset() { s.list = s.list[:0] }

func (s *faultSet) add(later []fault) {
	if len(later) == 0 {
		return
	}
	merged := s.spare[:0]
	for _, f := range s.list {
		for len(later) > 0 && later[0].row <= f.row {
			if later[0].row < f.row {
				merged = append(merged, later[0])
			}
			later = later[1:]
		}
		merged = append(merged, f)
	}
	merged = append(merged, later...)
	s.list, s.spare = merged, s.list
}
