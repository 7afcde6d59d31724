package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/io/storage/trash"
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
			r.Notify(fmt.Sprintf("skipped %d of the rows of %s as bad; the first: %v", in.Skipped, diag.Escape(in.Name), in.FirstBad))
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

const (
	// TrashPeriodVariable is the environment's default for Options.TrashPeriod.
	TrashPeriodVariable = "MRSPEC_TRASH_PERIOD"
	// NoTrash is the Options.TrashPeriod that keeps nothing.
	NoTrash time.Duration = -1
)

// ParseTrashPeriod reads a flag or a variable as an Options.TrashPeriod.
func ParseTrashPeriod(name, text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	period, err := time.ParseDuration(text)
	if err != nil || period < 0 {
		return 0, diag.Errorf(diag.Pos{}, "%s is %s; write hours or minutes, such as 168h for a week or 30m, or 0 for no trash", name, diag.Quote(text))
	}
	return cmp.Or(period, NoTrash), nil
}

// trashPeriod returns how long to keep what a run replaces, where 0 is not at all.
func trashPeriod(asked time.Duration) (period time.Duration, err error) {
	if asked == 0 {
		asked, err = ParseTrashPeriod(TrashPeriodVariable, os.Getenv(TrashPeriodVariable))
	}
	return max(cmp.Or(asked, trash.DefaultPeriod), 0), err
}
