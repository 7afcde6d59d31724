package flow

import (
	"fmt"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/operator"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/plan/physical"
)

// Stream is a node's rows, ready to be read once: all that had to finish before its first row has run.
type Stream[S any] struct {
	Segments []Segment[S] // one after another
	// ReaderMemory is the most that one worker holds to read a source, if that is more than a split.
	ReaderMemory int64
	// Sorted is set if an exchange will get the same rows again.
	Sorted *Sorted
	// EndsHistory asks an engine that could compute lost rows anew to forget how, once these are stored.
	// That knowledge would grow with each round of a loop.
	EndsHistory bool

	pinned   *table[S] // set if the rows are just those of a pinned table
	size     int64     // about how many bytes the sources hold
	releases []func()

	failure   error         // comes after the last row
	countsBad bool          // its rows come from a pass over an input that counts the bad ones
	dropped   *atomic.Int64 // the rows that a scan has read and sifted out, which its Count adds to
}

// Segment is a source, and the operators that its rows pass through within one task.
type Segment[S any] struct {
	Source    S
	Operators []Operator

	pass *pass // set if the source is a scan, in a run with a cache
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
func (s *Stream[S]) MayStop() bool { return !s.countsBad }

// Close frees what the sources hold.
func (s *Stream[S]) Close() {
	for _, release := range s.releases {
		release()
	}
	s.releases = nil
}

// OnClose adds to what Close does.
func (s *Stream[S]) OnClose(do func()) { s.releases = append(s.releases, do) }

func (s *Stream[S]) then(op Operator) *Stream[S] {
	s.pinned = nil
	for i := range s.Segments {
		s.Segments[i].Operators = append(slices.Clip(s.Segments[i].Operators), op)
	}
	return s
}

// Operator is an operator of the plan, with what a run gives it.
type Operator struct {
	physical.Operator
	Index   *operator.Index // of a Probe
	Sieves  []sieve.Sieve   // of a Sift
	Counter *atomic.Int64   // the rows of a Count, those that a Sift drops or that fail a Tally, or the clock of a Probe
}

// Chain returns one worker's copy of the operators. running points to the number of its task.
func Chain(operators []Operator, running *int, emit column.Emit) column.Emit {
	for _, op := range slices.Backward(operators) {
		switch op.Kind {
		case physical.Apply:
			emit = operator.NewOperator(op.Node, running, emit)
		case physical.Probe:
			emit = operator.Timed(op.Counter, op.Index.NewProbe(operator.Untimed(op.Counter, emit)))
		case physical.Select:
			emit = operator.Select(op.From, op.To, emit)
		case physical.Sift:
			emit = sieve.NewSifter(op.Sieves, op.From).Before(emit, op.Counter)
		case physical.Count:
			emit = counting(op.Counter, emit)
		case physical.Tally:
			emit = operator.Tally(op.Node, running, op.Counter, emit)
		case physical.NotePlace:
			emit = operator.NotePlace(emit)
		case physical.EndLookup:
			emit = operator.EndLookup(op.Node, op.From, emit)
		default:
			panic(fmt.Sprint("no operator of kind ", op.Kind))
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
