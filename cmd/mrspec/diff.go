package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/diff"
	"mrspec/internal/tools/runner"
	"mrspec/interpreter"
	"mrspec/spec"
)

type diffFlags struct {
	job                   jobFlags
	resources             resourceFlags
	against, step, format string
	key                   []string
	rows                  count
}

func newDiffCommand() *cobra.Command {
	f := diffFlags{rows: 10}
	command := &cobra.Command{
		Use:   "diff JOB --against REV",
		Short: "Show what a change to a job does to its results; exit 1 if they differ",
		Example: `  mrspec diff job.yaml --against HEAD
  mrspec diff job.yaml --against origin/main --format markdown
  mrspec diff job.yaml --against old.yaml --step sales --key order_id`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	f.job.register(command)
	f.resources.register(command)
	flags := command.Flags()
	flags.StringVar(&f.against, "against", "HEAD", "the old version: a git revision or another job file, as `REV`")
	flags.StringVar(&f.step, "step", "", "compare this `step` (default each output)")
	flags.StringSliceVar(&f.key, "key", nil, "match rows by these `columns` (default the step's key)")
	flags.StringVar(&f.format, "format", "text", "the `format`: text or markdown")
	flags.Var(&f.rows, "rows", "show `N` rows of each kind, and count the rest")
	return command
}

func (f *diffFlags) run(ctx context.Context, path string) error {
	if formats := []string{"text", "markdown"}; !slices.Contains(formats, f.format) {
		return diag.Errorf(diag.Pos{}, "unknown --format %s%s", diag.Quote(f.format), diag.Suggest(f.format, formats))
	}
	resources, err := f.resources.apply()
	if err != nil {
		return err
	}
	older, newer, err := f.compileBoth(ctx, path, resources.Memory)
	if err != nil {
		return err
	}
	comparisons, err := diff.Run(ctx, forTools(older), forTools(newer), diff.Options{Step: f.step, Key: f.key, Rows: int(f.rows), Resources: resources})
	if err != nil {
		return err
	}
	var text []byte
	if f.format == "markdown" {
		text = diff.AppendMarkdown(nil, comparisons)
	} else {
		text = diff.AppendText(nil, comparisons, sampleStyle())
	}
	_, err = os.Stdout.Write(text)
	// A closed pipe must not hide the differences from the exit status.
	if (err == nil || runner.IsClosedPipe(err)) && slices.ContainsFunc(comparisons, (*diff.Comparison).Differs) {
		return errReported
	}
	return err
}

func (f *diffFlags) compileBoth(ctx context.Context, path string, memory int64) (older, newer *interpreter.Program, err error) {
	given, err := f.job.options()
	if err != nil {
		return nil, nil, err
	}
	newJob, err := loadJob(path)
	if err != nil {
		return nil, nil, err
	}
	oldJob, err := f.loadOld(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	options := interpreter.CompileOptions{Memory: memory, Warn: given.Warn}
	options.Params, options.Inputs = diff.SettingsFor(newJob, oldJob, given.Params, given.Inputs)
	newer, err = interpreter.Compile(ctx, newJob, options)
	if err != nil {
		return nil, nil, err
	}
	options.Warn = nil // nobody can mend the old version
	options.Params, options.Inputs = diff.SettingsFor(oldJob, newJob, given.Params, given.Inputs)
	older, err = interpreter.Compile(ctx, oldJob, options)
	if err != nil {
		return nil, nil, f.inOld(err)
	}
	return older, newer, nil
}

func (f *diffFlags) loadOld(ctx context.Context, path string) (*spec.Job, error) {
	if info, err := os.Stat(f.against); err == nil && !info.IsDir() {
		return loadJob(f.against)
	}
	read, err := diff.AtRevision(ctx, path, f.against)
	if err != nil {
		return nil, err
	}
	loaded, err := spec.LoadWith(path, read)
	if err != nil {
		return nil, f.inOld(err)
	}
	return loaded, nil
}

func (f *diffFlags) inOld(err error) error {
	return fmt.Errorf("in the old version, %s:\n%w", diag.Escape(f.against), err)
}
