// Package flow walks a physical plan for an engine: it has the pipelines run in their order, and settles
// each choice once the sizes are known. Both engines go through it, so they cannot differ in either.
package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/operator"
	"mrspec/internal/io/database"
	"mrspec/internal/io/input"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
	"mrspec/internal/plan/physical"
)

// Engine runs pipelines. S is its description of where a pipeline's rows come from.
//
// A method that takes streams runs them to their end and closes them. If tasks fail, its error is that of the first in row order.
type Engine[S any] interface {
	// Scan returns a source of all the splits of an input. With countsBad, it counts the skipped rows and keeps the rejects.
	Scan(in *Input, splits input.Source, countsBad bool) (S, error)
	// Values returns a source of one batch.
	Values(rows *column.Batch) S
	// Exchange shuffles the inputs, and returns the stream of the reduce tasks. It adds its time to clock.
	Exchange(x *physical.Exchange, clock *atomic.Int64, inputs ...*Stream[S]) (*Stream[S], error)
	// Store keeps the first limit rows of a stream. If that fails, it returns the rows before the failure with it.
	Store(s *Stream[S], columns plan.Columns, limit int64) (Stored[S], error)
	// Write writes a whole output.
	Write(s *Stream[S], w output.Sink) error
	// CloseRejects completes an input's Rejects, after all pipelines.
	CloseRejects(in *Input) error
}

// Stored is rows that an engine keeps between pipelines.
type Stored[S any] interface {
	Count() (rows, bytes int64)
	// Sources gives the rows once more.
	Sources() []S
	// Index makes the rows the table that a node's Operator probes. It returns nil if tasks build that themselves.
	Index(node *plan.Node) (*operator.Index, error)
	Free()
}

// Fetchable is stored rows that the run itself can read, as long as they are few.
type Fetchable interface {
	Read(column.Emit) error
}

// Readable is stored rows that lie with the run. An engine whose rows do not must have SiftNever.
type Readable interface {
	Fetchable
	// InMemory returns the bytes that have not spilled.
	InMemory() int64
}

// Run is one run of a plan.
type Run[S any] struct {
	ctx       context.Context
	compiled  *plan.Plan
	optimized *plan.Plan
	plan      *physical.Plan
	options   Options
	engine    Engine[S]
	budget    *memory.Budget

	tables    map[*physical.Store]*table[S]
	inputs    map[*plan.Node]*Input
	given     []*table[S] // the inputs of the loop, if the run is one of its rounds
	snapshots database.Snapshots
	estimates map[*plan.Node]estimate
	plain     bool                           // see bePlain
	rows      map[*plan.Node][]*atomic.Int64 // one for each time that the node was opened
	taken     map[*plan.Node]*taken
	keeping   *keeping // nil without a cache

	reordered bool // some method has taken rows in another order than the language's
}

// New takes a plan as it comes from the compiler, options that have their defaults, and a budget for the tables of lookups and joins.
func New[S any](ctx context.Context, p *plan.Plan, options Options, budget *memory.Budget, engine Engine[S]) *Run[S] {
	optimized := optimize.Plan(p)
	return &Run[S]{
		ctx: ctx, compiled: p, optimized: optimized, plan: physical.New(optimized, physical.Options{Join: options.Join}),
		options: options, engine: engine, budget: budget,
		tables: map[*physical.Store]*table[S]{}, inputs: map[*plan.Node]*Input{}, estimates: map[*plan.Node]estimate{},
		rows: map[*plan.Node][]*atomic.Int64{}, taken: map[*plan.Node]*taken{},
	}
}

// WriteOutputs runs the plan. The outputs appear only if all of it succeeds.
func (r *Run[S]) WriteOutputs() (failure error) {
	defer r.closeInputs() //nolint:errcheck // only a run that has failed already has open files by then
	files, rejecting, err := r.openInputs()
	if err != nil {
		return err
	}
	if r.options.Cache != nil {
		r.planKeeping()
		defer func() { r.addResults(failure != nil) }()
	}
	all := slices.Clone(r.plan.Logical.Outputs)
	for _, in := range rejecting {
		all = append(all, in.Input.Rejects)
	}
	outputs, err := output.Prepare(r.ctx, all, files, r.options.Output)
	if err != nil {
		return err
	}
	defer outputs.Abort()
	for _, in := range rejecting {
		in.Rejects = outputs.Sink(in.Input.Rejects)
	}
	if err := r.runPipelines(outputs); err != nil {
		return err
	}
	for _, in := range rejecting {
		err = errors.Join(err, r.engine.CloseRejects(in))
	}
	if err := cmp.Or(errors.Join(err, r.closeInputs()), r.ctx.Err(), r.checkRowsLeft()); err != nil {
		return err
	}
	if err := outputs.EndReports(r.inputCounts); err != nil {
		return err
	}
	return outputs.Commit()
}

// ReadOutput gives drain the rows of the plan's first output, and writes nothing.
func (r *Run[S]) ReadOutput(drain func(*Stream[S]) error) error {
	_, _, err := r.openInputs()
	if err == nil {
		err = r.drainOutput(0, drain)
	}
	for _, scan := range r.plan.Scans {
		if in := r.inputs[scan.Node]; in != nil && in.Skipped > 0 && r.options.Skipped != nil {
			r.options.Skipped(scan.Node.Step, in.BadRows)
		}
	}
	return cmp.Or(err, r.closeInputs(), r.ctx.Err(), r.checkRowsLeft())
}

func (r *Run[S]) runPipelines(outputs *output.Set) error {
	for i := range r.plan.Checks {
		s, err := r.openRoot(func(p *physical.Plan) *physical.Pipeline { return p.Checks[i] })
		if err != nil {
			return err
		}
		s.Close()
	}
	// What is streamed cannot be taken back, so it goes last.
	for _, streams := range []bool{false, true} {
		for i, o := range r.plan.Outputs {
			if w := outputs.Sink(o.Output); w.Streams() == streams {
				if err := r.drainOutput(i, func(s *Stream[S]) error { return r.engine.Write(s, w) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *Run[S]) drainOutput(number int, drain func(*Stream[S]) error) error {
	s, err := r.openRoot(func(p *physical.Plan) *physical.Pipeline { return p.Outputs[number].Rows })
	if err != nil {
		return err
	}
	return cmp.Or(drain(s), s.failure)
}

// openInputs lists the files of all inputs, for none may be written over, and returns the inputs that have rejects.
func (r *Run[S]) openInputs() (files []*storage.Listing, rejecting []*Input, err error) {
	if err := plan.CheckCommands(r.plan.Logical.Roots()...); err != nil {
		return nil, nil, err
	}
	listed := map[string]bool{}
	for _, scan := range r.plan.Scans {
		in, err := r.newInput(scan)
		if err != nil {
			return nil, nil, err
		}
		r.inputs[scan.Node] = in
		listed[scan.Input.Name] = !in.Files.Partial
		files = append(files, in.Files)
		if scan.Input.Rejects != nil {
			rejecting = append(rejecting, in)
		}
	}
	if slices.ContainsFunc(files, (*storage.Listing).HasStream) {
		r.bePlain() // a stream cannot be read again to find the first failure
	}
	return append(files, storage.Sources(r.ctx, r.compiled, r.compiled.Destinations(), listed)), rejecting, nil
}
