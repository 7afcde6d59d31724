// Package local is the engine for this machine: it runs each pipeline of a plan on all workers, within the memory limit.
package local

import (
	"cmp"
	"context"
	"runtime"

	"mrspec/internal/flow"
	"mrspec/internal/memory"
	"mrspec/internal/plan"
	"mrspec/internal/spill"
	"mrspec/internal/task"
)

// These are the same for all engines.
//
//nolint:revive // documented in flow
type (
	Options    = flow.Options
	Progress   = flow.Progress
	Stats      = flow.Stats
	InputStats = flow.InputStats
	StepStats  = flow.StepStats
)

// The ways to join, and to combine aggregates.
const (
	JoinAuto      = flow.JoinAuto
	JoinHash      = flow.JoinHash
	JoinMerge     = flow.JoinMerge
	CombineAuto   = task.CombineAuto
	CombineAlways = task.CombineAlways
	CombineNever  = task.CombineNever
)

// MinMemory is the least that holds the program and some work.
const MinMemory = 64 << 20

// WorkersWithin returns how many of the wanted workers fit in the memory. Zero wants one for each core.
func WorkersWithin(memory int64, wanted int) int {
	const perWorker = 48 << 20
	return int(max(min(int64(cmp.Or(wanted, runtime.GOMAXPROCS(0))), memory/perWorker), 1))
}

// engine is one run.
type engine struct {
	ctx     context.Context
	options Options
	space   *spill.Space
	closers []func()
}

// Run runs a plan as it comes from the compiler. The outputs appear only if it succeeds; the stats are there in any case.
func Run(ctx context.Context, p *plan.Plan, options Options) (*Stats, error) {
	e, run := newEngine(ctx, p, options)
	defer e.close()
	err := run.WriteOutputs()
	stats := run.Stats()
	stats.SpilledBytes = e.space.Spilled.Load()
	return stats, err
}

func newEngine(ctx context.Context, p *plan.Plan, options Options) (*engine, *flow.Run[source]) {
	if options.Memory == 0 {
		options.Memory = memory.Default()
	}
	options.Workers = cmp.Or(options.Workers, WorkersWithin(options.Memory, 0))
	e := &engine{ctx: ctx, options: options.WithDefaults(), space: options.NewSpace()}
	return e, flow.New(ctx, p, e.options, e.space.Budget, e)
}

func (e *engine) close() {
	for _, release := range e.closers {
		release()
	}
}
