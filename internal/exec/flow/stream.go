package flow

import (
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
)

// Stream is a node's rows, ready to be read once: all that had to finish before its first row has run.
type Stream[S any] struct {
	Segments []Segment[S] // one after another
	size     int64        // about how many bytes the sources hold
	releases []func()
}

// Segment is a source, and the operators that its rows pass through within one task.
type Segment[S any] struct {
	Source    S
	Operators []Operator
	countsBad bool
}

// NewStream returns the rows of sources, which hold about size bytes until release is called.
func NewStream[S any](size int64, release func(), sources ...S) *Stream[S] {
	s := &Stream[S]{size: size, releases: []func(){release}}
	for _, source := range sources {
		s.Segments = append(s.Segments, Segment[S]{Source: source})
	}
	return s
}

// MayStop reports whether reading may end once a limit is met. It may not while bad rows are being counted.
func (s *Stream[S]) MayStop() bool {
	return !slices.ContainsFunc(s.Segments, func(s Segment[S]) bool { return s.countsBad })
}

// Close frees what the sources hold.
func (s *Stream[S]) Close() {
	for _, release := range s.releases {
		release()
	}
	s.releases = nil
}

func (s *Stream[S]) then(op Operator) *Stream[S] {
	for i := range s.Segments {
		s.Segments[i].Operators = append(slices.Clip(s.Segments[i].Operators), op)
	}
	return s
}

func (s *Stream[S]) selecting(layout, wanted plan.Columns) *Stream[S] {
	return s.then(Operator{Layout: layout, Wanted: wanted})
}

// Operator is work on batches that needs no shuffle. It does one of three things.
type Operator struct {
	// Node is a node that takes one row at a time, or one that probes Index.
	Node  *plan.Node
	Index *operator.Index
	// Rows counts the rows.
	Rows *atomic.Int64
	// Otherwise it selects columns.
	Layout, Wanted plan.Columns
}

// Chain returns one worker's copy of the operators. running points to the number of its task.
func Chain(operators []Operator, running *int, emit column.Emit) column.Emit {
	for _, op := range slices.Backward(operators) {
		switch {
		case op.Index != nil:
			emit = op.Index.NewProbe(emit)
		case op.Node != nil:
			emit = operator.NewOperator(op.Node, running, emit)
		case op.Rows != nil:
			emit = counting(op.Rows, emit)
		default:
			emit = operator.Select(op.Layout, op.Wanted, emit)
		}
	}
	return emit
}

func counting(rows *atomic.Int64, emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		rows.Add(int64(b.Len))
		return emit(b)
	}
}
