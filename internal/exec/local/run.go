// Package local is the engine for this machine: it runs each pipeline of a plan on all workers, within the memory limit.
package local

import (
	"cmp"
	"context"
	"runtime"

	"mrspec/internal/base/memory"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/spill"
	"mrspec/internal/plan"
)

// MinMemory is the least that holds the program and some work.
const MinMemory = 64 << 20

// Fit gives the options the default memory if they have none, and as many of their workers as fit in it.
// No workers means one for each core.
func Fit(options flow.Options) flow.Options {
	const perWorker = 48 << 20
	if options.Memory <= 0 {
		options.Memory = memory.Default()
	}
	options.Workers = int(max(min(int64(cmp.Or(options.Workers, runtime.GOMAXPROCS(0))), options.Memory/perWorker), 1))
	return options
}

// engine is one run.
type engine struct {
	ctx     context.Context
	options flow.Options
	space   *spill.Space
	closers map[*func()]bool // of what has not been freed yet
}

// Run runs a plan as it comes from the compiler. The outputs appear only if it succeeds; the stats are there in any case.
func Run(ctx context.Context, p *plan.Plan, options flow.Options) (*flow.Stats, error) {
	e, run := newEngine(ctx, p, options)
	defer e.close()
	err := run.WriteOutputs()
	stats := run.Stats()
	stats.SpilledBytes = e.space.Spilled.Load()
	return stats, err
}

func newEngine(ctx context.Context, p *plan.Plan, options flow.Options) (*engine, *flow.Run[readerMaker]) {
	fitted := Fit(options)
	options.Memory, options.Workers = fitted.Memory, cmp.Or(options.Workers, fitted.Workers)
	e := &engine{ctx: ctx, options: options.WithDefaults(), space: options.NewSpace(), closers: map[*func()]bool{}}
	return e, flow.New(ctx, p, e.options, e.space.Budget, e)
}

// track returns a function that frees something. If nothing calls it, the end of the run does.
func (e *engine) track(free func()) func() {
	e.closers[&free] = true
	return func() {
		delete(e.closers, &free)
		free()
	}
}

func (e *engine) close() {
	for free := range e.closers {
		(*free)()
	}
}
