package window

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/aggregate"
)

// frame is running and moving.
type frame struct {
	arguments
	outlet
	bounds    *bounds
	order     int // the column that a unit runs along
	slider    aggregate.Slider
	pieceRows int
	piece     []*column.Vector
	results   *column.Vector
}

// listPieceRows is the length of a batch in which every row may be a list of a whole frame.
const listPieceRows = 32

func newRunning(w setup) stage { return newFrame(w, rowBounds(unbounded), false) }

func newMoving(w setup) stage {
	if w.Unit == "" {
		return newFrame(w, rowBounds(w.Count-1), true)
	}
	along := w.order[0].Column
	f := newFrame(w, timeBounds(w.Window, along.Type), true)
	f.order = w.layout.Index(along.ID)
	return f
}

func newFrame(w setup, b *bounds, moving bool) *frame {
	f := &frame{
		arguments: newArguments(w.layout, w.Aggregate.Args...), outlet: w.out,
		bounds: b, slider: aggregate.NewSlider(w.Aggregate, moving, w.memory),
		pieceRows: column.BatchRows, results: column.NewVector(w.Column.Type),
	}
	if aggregate.MethodOf(w.Aggregate) == aggregate.Sequential && (w.Unit != "" || f.bounds.reach > listPieceRows) {
		f.pieceRows = listPieceRows
	}
	for range w.Aggregate.Args {
		f.piece = append(f.piece, new(column.Vector))
	}
	return f
}

func (f *frame) push(b *column.Batch, marks []column.Mark) error { return f.each(b, marks, f.slide) }

func (f *frame) slide(b *column.Batch, marks []column.Mark, args []*column.Vector) error {
	for from := 0; from < len(marks); from += f.pieceRows {
		to := min(from+f.pieceRows, len(marks))
		for i, arg := range args {
			*f.piece[i] = arg.Slice(from, to)
		}
		var starts []int64
		if f.bounds.times != nil {
			starts = f.bounds.byTime(marks[from:to], b.Columns[f.order], from)
		} else {
			starts = f.bounds.byRows(marks[from:to])
		}
		failure := f.slider.Slide(f.piece, starts, f.results)
		if err := f.passUntil(failure, b, from, marks[from:to], f.results); err != nil {
			return err
		}
	}
	return nil
}
