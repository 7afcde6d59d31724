package flow

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/io/input"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Input is an input of a run. It is read once for each of its readers if that is cheap.
type Input struct {
	BadRows
	Columns plan.Columns
	Files   *storage.Listing
	Size    int64
	Rejects output.Sink // nil unless they are written

	rereadable bool
	opened     []input.Source
	passes     int

	keepsRejects bool
	rejected     []byte // see NoteRejects
}

func (r *Run[S]) newInput(scan *physical.Scan) (*Input, error) {
	reader, err := r.openInput(scan.Input, scan.Node.Columns)
	if err != nil {
		return nil, err
	}
	in := &Input{
		BadRows: BadRows{Input: scan.Input}, Columns: scan.Node.Columns, Files: reader.Files(),
		rereadable: reader.Rereadable(), opened: []input.Source{reader},
	}
	in.Size = in.Files.Size()
	memory.ExpectInput(in.weight())
	passes := 1
	if in.rereadable {
		passes = scan.Readers
	}
	r.options.Progress.Total.Add(in.Size * int64(passes))
	return in, nil
}

// openInput lets a database leave its rows unsorted where nothing sees their order. As after a hash join,
// a failure is then looked for again with the rows in order.
func (r *Run[S]) openInput(in *plan.Input, columns plan.Columns) (input.Source, error) {
	options := r.options.ForInput()
	options.Snapshots = &r.snapshots
	if in.ReadsDatabase() && in.Database.AnyOrder {
		if r.plain {
			in = in.WithAnyOrder(false)
		}
		r.reordered = r.reordered || !r.plain
	}
	return input.OpenSource(r.ctx, in, columns, options)
}

// weight returns about how many bytes an input has.
func (in *Input) weight() int64 {
	const valueSize = 8
	if in.Input.ReadsDatabase() {
		return in.opened[0].Measure().Rows * valueSize * int64(len(in.Input.Fields))
	}
	return in.Size
}

// Changed is the error of a run that has found the input's files other than they were.
func (in *Input) Changed() error {
	return fmt.Errorf("the files of input %s changed during the run; run the job again", diag.Escape(in.Input.Name))
}

func (r *Run[S]) scan(in *Input, pending sifting) (*Stream[S], error) {
	in.passes++
	if in.passes > 1 {
		if err := r.reopen(in); err != nil {
			return nil, err
		}
	}
	countsBad := in.Input.SkipBadRows && in.passes == 1
	reader, dropped := in.opened[len(in.opened)-1], new(atomic.Int64)
	if !in.Input.SkipBadRows { // or else every row has to be read, to count the bad ones
		reader.Sift(pending.sieves, dropped)
		pending.sieves = nil
	}
	source, err := r.engine.Scan(in, reader, countsBad)
	if err != nil {
		return nil, err
	}
	s := &Stream[S]{Segments: []Segment[S]{{Source: source}}, size: in.weight(), countsBad: countsBad, dropped: dropped, ReaderMemory: in.opened[0].Measure().Memory}
	for _, op := range pending.operators() {
		op.Counter = dropped
		s.then(op)
	}
	return s, nil
}

func (r *Run[S]) reopen(in *Input) error {
	reader, err := r.openInput(in.Input, in.Columns)
	if err != nil {
		return err
	}
	in.opened = append(in.opened, reader)
	if !in.Files.IsSame(reader.Files()) {
		return in.Changed()
	}
	return nil
}

// closeInputs fails if a file changed while it was read.
func (r *Run[S]) closeInputs() (err error) {
	for _, in := range r.inputs {
		for _, reader := range in.opened {
			err = cmp.Or(err, reader.Close())
		}
		in.opened = nil
	}
	return err
}
