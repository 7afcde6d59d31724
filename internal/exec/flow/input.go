package flow

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"mrspec/internal/base/column"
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
		return fmt.Errorf("the files of input %s changed during the run; run the job again", diag.Escape(in.Input.Name))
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

// checkRowsLeft fails if an input has skipped all its rows, as it does when the layout of its files has changed.
func (r *Run[S]) checkRowsLeft() error {
	for _, t := range r.plan.Logical.Inputs {
		if in := r.inputs[t.Node]; in != nil && in.First != nil && r.rowsOf(t.Node) == 0 {
			return errors.Join(*in.First, fmt.Errorf("every row of input %s is bad, so on_error: skip would leave none; check its fields against its files", diag.Escape(t.Name)))
		}
	}
	return nil
}

// BadRows counts the rows that an input skips.
type BadRows struct {
	Input   *plan.Input
	Skipped int64
	First   *input.BadRow
}

// Add counts the next bad row in input order, and fails if that is one too many.
func (b *BadRows) Add(row input.BadRow) error {
	b.Skipped++
	if b.First == nil {
		first := row
		b.First = &first
	}
	if b.Allows(b.Skipped) {
		return nil
	}
	return errors.Join(row, fmt.Errorf("input %s has more bad rows than its max_errors of %d allows", diag.Escape(b.Input.Name), b.Input.MaxErrors))
}

// Allows reports whether the input may skip this many rows in all.
func (b *BadRows) Allows(rows int64) bool { return b.Input.MaxErrors < 0 || rows <= b.Input.MaxErrors }

// NewRejects returns an empty batch in the layout of an input's rejects.
func NewRejects() *column.Batch {
	text := column.StringType
	return column.NewBatch([]column.Type{text, column.IntType, text, text, text})
}

// SetReject makes row the only one in a batch of rejects.
func SetReject(b *column.Batch, row input.BadRow) {
	b.Reset()
	c := b.Columns
	c[0].AppendString(row.File)
	c[1].AppendInt(row.Line)
	if row.Field == "" {
		c[2].AppendNull()
	} else {
		c[2].AppendString(row.Field)
	}
	c[3].AppendString(row.Reason)
	c[4].AppendString(row.Text)
	b.Len = 1
}

// RejectOf is the reverse of SetReject.
func RejectOf(b *column.Batch) input.BadRow {
	text := func(i int) string { return column.Text(b.Columns[i], 0) }
	return input.BadRow{File: text(0), Line: b.Columns[1].Ints[0], Field: text(2), Reason: text(3), Text: text(4)}
}
