package flow

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"mrspec/internal/plan/physical"
)

// open runs all that must finish before the first row of a pipeline, and returns its rows.
func (r *Run[S]) open(p *physical.Pipeline) (*Stream[S], error) { return r.openSifted(p, sifting{}) }

// openSifted is open for the rows that pass some sieves.
func (r *Run[S]) openSifted(p *physical.Pipeline, pending sifting) (*Stream[S], error) {
	var operators []Operator
	for _, planned := range slices.Backward(p.Operators) {
		var work []Operator
		pending, work = r.passBack(planned, pending)
		operators = append(work, operators...)
	}
	s, err := r.openSource(p.Source, pending)
	if err != nil {
		return nil, err
	}
	for _, op := range operators {
		if op.Kind == physical.Count || op.Kind == physical.Tally {
			op.Counter, s.dropped = cmp.Or(s.dropped, new(atomic.Int64)), nil
			r.count(op.Node, op.Counter)
		}
		s.then(op)
	}
	return s, nil
}

func (r *Run[S]) openAll(pipelines []*physical.Pipeline) ([]*Stream[S], error) {
	var streams []*Stream[S]
	for _, p := range pipelines {
		s, err := r.open(p)
		if err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	return streams, nil
}

// openSource hands sieves to the sources that can take them further.
func (r *Run[S]) openSource(source physical.Source, pending sifting) (*Stream[S], error) {
	switch source := source.(type) {
	case *physical.Scan:
		s, err := r.scan(r.inputs[source.Node], pending)
		return r.notePass(source.Node, s, err)
	case *physical.Kept:
		return r.openKept(source, pending)
	case *physical.RereadChoice:
		if r.inputs[source.Scan.Node].rereadable {
			return r.openSifted(source.Stored.Rows, pending)
		}
		return r.openSource(source.Stored, pending)
	case *physical.JoinChoice:
		return r.join(source, pending)
	case *physical.LookupChoice:
		return r.lookup(source, pending)
	default:
		s, err := r.openWhole(source)
		return sifted(s, err, pending)
	}
}

func (r *Run[S]) openWhole(source physical.Source) (*Stream[S], error) {
	switch source := source.(type) {
	case *physical.Values:
		return NewStream(int64(source.Op.Rows.Size()), func() {}, r.engine.Values(source.Op.Rows)), nil
	case *physical.Concat:
		return r.concat(source)
	case *physical.Store:
		t, err := r.fill(source)
		if err != nil {
			return nil, err
		}
		return t.stream(), nil
	case *physical.Shuffle:
		inputs, err := r.openAll(source.Inputs)
		if err != nil {
			return nil, err
		}
		if !r.keepsStates(source.Exchange, inputs) && source.Holding != nil && r.valuesFit(source.Holding.Node) {
			return r.exchange(source.Holding, inputs)
		}
		return r.exchange(source.Exchange, inputs)
	case *physical.Loop:
		return r.loop(source)
	case *physical.Given:
		return r.given[source.Number].stream(), nil
	case *physical.OneRowLookup:
		return r.lookUpOneRow(source)
	default:
		panic(fmt.Sprintf("no way to open %T", source))
	}
}

func (r *Run[S]) concat(c *physical.Concat) (*Stream[S], error) {
	parts, err := r.openAll(c.Parts)
	if err != nil {
		return nil, err
	}
	all := &Stream[S]{}
	for _, s := range parts {
		if all.failure == nil {
			all.Segments, all.failure = append(all.Segments, s.Segments...), s.failure
		}
		all.releases = append(all.releases, s.releases...)
		all.size += s.size
		all.ReaderMemory = max(all.ReaderMemory, s.ReaderMemory)
		all.countsBad = all.countsBad || s.countsBad
	}
	return all, nil
}

func (r *Run[S]) exchange(x *physical.Exchange, inputs []*Stream[S]) (*Stream[S], error) {
	var failure error
	for i, s := range inputs {
		if failure != nil {
			s.Segments = nil
		} else if s.pinned != nil && x.Method == physical.MergeJoin {
			s.Sorted = s.pinned.pinned.sortedFor(x, i)
		}
		failure = cmp.Or(failure, s.failure)
	}
	// The rows before a failure are still mapped, since one of them may fail first.
	s, err := r.engine.Exchange(x, r.took(x.Serves, x.Method), inputs...)
	if err == nil && failure != nil {
		s.Close()
		return nil, failure
	}
	return s, err
}
