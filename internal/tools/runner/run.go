package runner

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"mrspec/internal/exec/flow"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan"
	"mrspec/internal/tools/history"
	"mrspec/spec"
)

// Options are the RunOptions of package interpreter, which describes them.
type Options struct {
	Resources
	Cache       CacheOptions
	Stdout      io.Writer
	TrashPeriod time.Duration
	History     bool
	Report      string
	Notify      func(message string)
}

// run is one run, from before its job is read until its record is stored.
type run struct {
	Options // with their defaults
	host    Host
	record  *history.Run
	plan    *plan.Plan     // nil until the job has compiled
	report  io.WriteCloser // nil until it is opened
	cache   *cache.Options // nil without one
}

// Run runs a program, and returns the record of that.
func (p *Program) Run(ctx context.Context, options Options) (*history.Run, error) {
	r, err := start(ctx, p.job.Source.Name, options)
	if err != nil {
		return nil, err
	}
	r.noteJob(p.job, p.options.Params)
	return r.record, r.finish(ctx, r.execute(ctx, p))
}

// RunFile loads, compiles and runs a job. The record also covers a job that does not compile.
func RunFile(ctx context.Context, path string, compileOptions CompileOptions, options Options) (*history.Run, error) {
	r, err := start(ctx, path, options)
	if err != nil {
		return nil, err
	}
	ctx = storage.WithOneLook(ctx)
	p, err := r.compile(ctx, path, compileOptions)
	if err == nil {
		err = r.execute(ctx, p)
	}
	return r.record, r.finish(ctx, err)
}

func start(ctx context.Context, path string, options Options) (*run, error) {
	if options.Stdout == nil {
		options.Stdout = os.Stdout
	}
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	var err error
	options.TrashPeriod, err = trashPeriod(options.TrashPeriod)
	if err != nil {
		return nil, err
	}
	folder, _ := os.Getwd() // a run does not need one
	return &run{Options: options, host: hostOf(ctx), record: history.Start(path, folder)}, nil
}

func (r *run) compile(ctx context.Context, path string, options CompileOptions) (*Program, error) {
	if r.host.Mistakes != nil {
		return nil, r.host.Mistakes
	}
	j, err := Await(ctx, func() (*spec.Job, error) { return Load(path, options.Stdin) })
	if j == nil { // any other job carries its mistakes along, and compiling it finds more
		return nil, err
	}
	r.noteJob(Unseal(j), options.Params)
	options.Memory = cmp.Or(options.Memory, r.Memory)
	if r.host.Step != "" {
		j, err = printingStep(j, r.host.Step)
		if err != nil {
			return nil, err
		}
	}
	p, err := Await(ctx, func() (*Program, error) { return Compile(ctx, j, options) })
	if err != nil {
		return nil, err
	}
	if r.host.Step != "" {
		dropOtherAsserts(p.plan)
	}
	return p, checkStandardInput(p.job, p.plan)
}

func (r *run) execute(ctx context.Context, p *Program) error {
	if err := r.notePlan(ctx, p.plan); err != nil {
		return err
	}
	if err := r.chooseCache(p); err != nil {
		return err
	}
	stopProfiling, err := startProfiling(r.host.CPUProfile, r.host.GoTrace, func(path string) (io.WriteCloser, error) { return r.create(ctx, path) })
	if err != nil {
		return err
	}
	stats, err := r.writeOutputs(ctx, p)
	noteStats(r.record, stats)
	for _, in := range stats.Inputs {
		if in.Skipped > 0 && (err == nil || IsClosedPipe(err)) {
			r.Notify(flow.SkippedNote(in.Name, in.Skipped, in.FirstBad))
		}
	}
	return cmp.Or(withSpaceHeld(err), stopProfiling())
}

// writeOutputs returns with the outputs either committed or cleaned up, also after a cancellation.
func (r *run) writeOutputs(ctx context.Context, p *Program) (*flow.Stats, error) {
	var brake commit.Brake
	ctx, options := p.Prepare(ctx, r.Resources)
	options.Progress = r.host.Progress
	options.Output = output.Options{
		Stdout: r.Stdout, Terminal: r.host.Terminal, Color: r.host.Color,
		TrashPeriod: r.TrashPeriod, TempDir: r.TempDir, Notify: r.Notify, Brake: &brake,
	}
	stats, err := Await(ctx, func() (*flow.Stats, error) { return r.onEngine(ctx, p, options) })
	if ctx.Err() != nil && brake.Pull() {
		err = nil
	}
	return cmp.Or(stats, &flow.Stats{}), err
}
