package spark

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/database"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Scan implements flow.Engine.
func (e *engine) Scan(in *flow.Input, source input.Source, countsBad bool) (taskSet, error) {
	read := in.Input
	var err error
	if db, isDatabase := source.(*database.Source); isDatabase { // one task reads all of it
		read, err = db.ForOthers()
		e.pieces[in] = make([]input.Piece, 1)
	} else if e.pieces[in] == nil {
		e.pieces[in], err = e.divideInput(in)
	}
	if err != nil {
		return taskSet{}, err
	}
	s := taskSet{reader: &pieceReader{Input: read, Columns: in.Columns, CountsBad: countsBad}, once: read.ReadsDatabase()}
	for _, piece := range e.pieces[in] {
		s.tasks = append(s.tasks, assignment{Piece: piece})
	}
	if countsBad {
		s.counted = in
	}
	return s, nil
}

// divideInput takes a round of its own if the input has large files.
func (e *engine) divideInput(in *flow.Input) ([]input.Piece, error) {
	files := slices.Collect(in.Files.All())
	if i := slices.IndexFunc(files, func(f storage.File) bool { return f.Stream }); i >= 0 {
		return nil, diag.Errorf(in.Input.Pos, "executors cannot read %s, which is standard input or a pipe; save it as a file, or use --engine local",
			diag.Quote(files[i].Path))
	}
	draft := input.Draft(in.Input, files, e.taskSize(in.Size))
	var tasks []assignment
	for _, piece := range draft {
		if piece.Part != nil {
			tasks = append(tasks, assignment{Piece: piece})
		}
	}
	r, err := e.run(&outlining{in.Input, in.Columns}, tasks, Round{})
	if err != nil {
		return nil, err
	}
	e.free(r)
	var outlines []input.Outline
	for _, report := range r.reports {
		outlines = append(outlines, report.Outline)
	}
	return input.Settle(draft, outlines), nil
}

// outlining finds where records start in the parts of large files.
type outlining struct {
	Input   *plan.Input
	Columns plan.Columns
}

func (o *outlining) do(a *attempt) error {
	a.report.Outline = input.OutlinePart(a.ctx, o.Input, o.Columns, a.Piece)
	return nil
}

// pieceReader reads a piece of an input.
type pieceReader struct {
	Input     *plan.Input
	Columns   plan.Columns
	CountsBad bool
}

func (r *pieceReader) read(a *attempt, emit column.Emit) error {
	bad, row := flow.BadRows{Input: r.Input, Skipped: a.Skipped}, flow.NewRejects()
	var packed []byte
	err := input.ReadPiece(a.ctx, r.Input, r.Columns, a.Piece, a.options.ForInput(), emit, func(skipped input.BadRow) error {
		if !r.CountsBad {
			return nil
		}
		if err := bad.Add(skipped); err != nil || r.Input.Rejects == nil {
			return err
		}
		flow.SetReject(row, skipped)
		packed = column.Pack(packed[:0], row)
		return a.out.send(rejectsAddress, packed)
	})
	a.report.Skipped, a.report.FirstBad = bad.Skipped-a.Skipped, bad.First
	if err != nil {
		return err
	}
	return a.out.end(rejectsAddress, nil)
}

// countBad adds up the bad rows of a task. A task does not know how many came before it, so the one
// that has one too many runs again, to say which that is.
func (e *engine) countBad(in *flow.Input, p *pipeline, task assignment, r *report) error {
	task.Skipped = in.Skipped
	in.Skipped, in.First = in.Skipped+r.Skipped, cmp.Or(in.First, r.FirstBad)
	if in.Allows(in.Skipped) {
		return nil
	}
	again, err := e.run(p, []assignment{task}, Round{})
	if err != nil {
		return err
	}
	in.Skipped = task.Skipped + again.reports[0].Skipped
	return cmp.Or(again.reports[0].err(), in.Changed())
}

// CloseRejects implements flow.Engine.
func (e *engine) CloseRejects(in *flow.Input) error {
	var sources []taskSet
	if r := e.rejects[in]; r != nil {
		s := taskSet{reader: &tableReader{in.Input.Rejects.Table.Columns}, feed: Feed{From: []int{r.dataset}, Address: rejectsAddress}}
		for _, report := range r.reports {
			s.tasks = append(s.tasks, assignment{Senders: 1, Rows: report.Skipped})
		}
		sources = append(sources, s)
	}
	return e.Write(flow.NewStream(0, func() {}, sources...), in.Rejects)
}

// Values implements flow.Engine.
func (e *engine) Values(rows *column.Batch) taskSet {
	return taskSet{reader: &valuesReader{rows}, tasks: make([]assignment, 1)}
}

// valuesReader gives the rows that are written in a job.
type valuesReader struct{ Rows *column.Batch }

func (r *valuesReader) read(_ *attempt, emit column.Emit) error { return emit(r.Rows) }
