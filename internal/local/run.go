// Package local runs a plan on this machine: it cuts it into pipelines, and runs each on all workers within the memory limit.
package local

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"mrspec/internal/input"
	"mrspec/internal/memory"
	"mrspec/internal/optimize"
	"mrspec/internal/output"
	"mrspec/internal/plan"
	"mrspec/internal/shuffle"
	"mrspec/internal/spill"
	"mrspec/internal/storage"
	"mrspec/internal/task"
)

// Join says how joins and lookups are done. Results do not depend on it.
type Join uint8

// JoinHash holds one side in memory wherever that gives the same rows; JoinMerge never does.
const (
	JoinAuto Join = iota
	JoinHash
	JoinMerge
)

// The ways to combine aggregates.
const (
	CombineAuto   = task.CombineAuto
	CombineAlways = task.CombineAlways
	CombineNever  = task.CombineNever
)

// Options says how to run. Every zero value has a default, and none changes the result.
type Options struct {
	Workers   int
	SplitSize int64
	Memory    int64
	TempDir   string
	Join      Join
	Combine   task.Combine
	Output    output.Options
	Progress  *Progress
}

const defaultSplitSize = 4 << 20

// MinMemory is the least that a worker needs, with its share of the runtime.
const MinMemory = 32 << 20

// WorkersWithin returns how many of the wanted workers fit in the memory. Zero wants one for each core.
func WorkersWithin(memory int64, wanted int) int {
	return int(max(min(int64(cmp.Or(wanted, runtime.GOMAXPROCS(0))), memory/MinMemory), 1))
}

// engine is one run.
type engine struct {
	ctx     context.Context
	plan    *plan.Plan
	options Options
	space   *spill.Space
	outputs *output.Set

	readers map[*plan.Node]int // that have yet to open the node
	tables  map[*plan.Node]*table
	scans   map[*plan.Node]*scan
	rows    map[*plan.Node][]*counter // one for each time that the node was opened
	closers []func()
}

// Run runs a plan as it comes from the compiler. The outputs appear only if it succeeds; the stats are there in any case.
func Run(ctx context.Context, p *plan.Plan, options Options) (*Stats, error) {
	e := newEngine(ctx, p, options)
	defer e.close()
	err := e.run(p)
	return e.stats(), err
}

func newEngine(ctx context.Context, p *plan.Plan, options Options) *engine {
	if options.Memory == 0 {
		options.Memory = memory.Default()
	}
	options.Workers = cmp.Or(options.Workers, WorkersWithin(options.Memory, 0))
	options.Progress = cmp.Or(options.Progress, &Progress{})
	e := &engine{
		ctx: ctx, plan: optimize.Plan(p), options: options,
		tables: map[*plan.Node]*table{}, scans: map[*plan.Node]*scan{}, rows: map[*plan.Node][]*counter{},
	}
	e.options.SplitSize = cmp.Or(options.SplitSize, min(defaultSplitSize, int64(e.workerMemory()/4)))
	e.space = &spill.Space{Budget: memory.NewBudget(options.Memory * 3 / 10), Dir: options.TempDir}
	e.readers = e.plan.Readers()
	return e
}

func (e *engine) close() {
	for _, release := range e.closers {
		release()
	}
}

// workerMemory is what each worker may hold. Workers get half the limit and stored rows three tenths;
// the rest is for the runtime and for garbage.
func (e *engine) workerMemory() int {
	return int(min(e.options.Memory/2/int64(e.options.Workers), 1<<31-1))
}

func (e *engine) taskOptions() task.Options {
	const leastRowMemory = 8 << 20
	return task.Options{
		Memory:    e.workerMemory() / 4,
		RowMemory: int(min(max(e.options.Memory/4, leastRowMemory), 1<<30)),
		Space:     e.space,
		Combine:   e.options.Combine,
	}
}

func (e *engine) shuffleOptions() shuffle.Options {
	return shuffle.Options{
		SortMemory:  e.workerMemory() * 2 / 5,
		IndexMemory: int(max(e.options.Memory/16, 1<<20)),
		RangeSize:   int(max(e.options.SplitSize/4, 1)),
	}
}

func (e *engine) inputOptions() input.Options {
	return input.Options{SplitSize: e.options.SplitSize, Memory: int64(e.taskOptions().RowMemory)}
}

func (e *engine) run(compiled *plan.Plan) error {
	files, rejects, err := e.openInputs(compiled)
	if err != nil {
		return err
	}
	if e.outputs, err = output.Prepare(e.ctx, slices.Concat(e.plan.Outputs, rejects), files, e.options.Output); err != nil {
		return err
	}
	defer e.outputs.Abort()
	for _, step := range e.plan.Steps {
		if step.Asserts {
			if err := e.check(step.Node); err != nil {
				return err
			}
		}
	}
	// What is streamed cannot be taken back, so it goes last.
	for _, streams := range []bool{false, true} {
		for _, o := range e.plan.Outputs {
			if e.outputs.Writer(o).Streams() == streams {
				if err := e.write(o); err != nil {
					return err
				}
			}
		}
	}
	for _, o := range rejects {
		err = errors.Join(err, e.outputs.Writer(o).Close())
	}
	for _, s := range e.scans {
		err = errors.Join(err, s.close())
	}
	if err := cmp.Or(err, e.ctx.Err()); err != nil {
		return err
	}
	return e.outputs.Commit()
}

// openInputs lists the files of all inputs, for none may be written over, and returns the outputs for bad rows.
func (e *engine) openInputs(compiled *plan.Plan) (files []storage.File, rejects []*plan.Output, err error) {
	used := map[string]bool{}
	for _, node := range plan.Walk(e.plan.Roots()...) {
		op, ok := node.Op.(*plan.Scan)
		if !ok {
			continue
		}
		s, err := e.newScan(node, op.Input)
		if err != nil {
			return nil, nil, err
		}
		e.scans[node], used[op.Input.Name] = s, true
		if files = append(files, s.files...); op.Input.Rejects != nil {
			rejects = append(rejects, op.Input.Rejects)
		}
	}
	for _, t := range compiled.Inputs {
		if op, ok := t.Node.Op.(*plan.Scan); ok && !used[op.Input.Name] {
			unused, _ := storage.List(e.ctx, op.Input.Paths) // an input that nothing reads need not exist
			files = append(files, unused...)
		}
	}
	return files, rejects, nil
}

// check runs a step for the sake of its assert.
func (e *engine) check(node *plan.Node) error {
	s, err := e.open(node)
	if err == nil {
		s.close()
	}
	return err
}
