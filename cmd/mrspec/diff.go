package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/tools/diff"
	"mrspec/spec"
)

type diffFlags struct {
	job                   jobFlags
	engine                engineFlags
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
	f.engine.register(command)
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
	options, err := f.job.options()
	if err != nil {
		return err
	}
	engine, err := f.engine.options()
	if err != nil {
		return err
	}
	newJob, err := loadJob(path)
	if err != nil {
		return err
	}
	oldJob, err := f.loadOld(ctx, path)
	if err != nil {
		return err
	}
	newer, err := compileJob(ctx, newJob, withoutOthers(options, newJob, oldJob))
	if err != nil {
		return err
	}
	older, _, err := compile.Compile(ctx, oldJob, withoutOthers(options, oldJob, newJob))
	if err != nil {
		return f.inOld(err)
	}
	comparisons, err := diff.Run(ctx, older, newer, diff.Options{Step: f.step, Key: f.key, Rows: int(f.rows), Engine: engine})
	if err != nil {
		return err
	}
	var text []byte
	if f.format == "markdown" {
		text = diff.AppendMarkdown(nil, comparisons)
	} else {
		text = diff.AppendText(nil, comparisons, sampleStyle())
	}
	if _, err = os.Stdout.Write(text); err == nil && slices.ContainsFunc(comparisons, (*diff.Comparison).Differs) {
		return errReported
	}
	return err
}

func (f *diffFlags) loadOld(ctx context.Context, path string) (*job.Job, error) {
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
	return job.Unseal((*job.Sealed)(loaded)), nil
}

func (f *diffFlags) inOld(err error) error {
	return fmt.Errorf("in the old version, %s:\n%w", diag.Escape(f.against), err)
}

// withoutOthers leaves out the -D and -i that only the other job declares. One that neither does stays, to be reported.
func withoutOthers(options compile.Options, j, other *job.Job) compile.Options {
	hasParam := func(j *job.Job, name string) bool {
		return slices.ContainsFunc(j.Params, func(p *job.Param) bool { return p.Name.Text == name })
	}
	hasInput := func(j *job.Job, name string) bool {
		return slices.ContainsFunc(j.Inputs, func(in *job.Input) bool { return in.Name == name })
	}
	options.Params, options.Inputs = maps.Clone(options.Params), maps.Clone(options.Inputs)
	maps.DeleteFunc(options.Params, func(name, _ string) bool { return !hasParam(j, name) && hasParam(other, name) })
	maps.DeleteFunc(options.Inputs, func(name string, _ []string) bool { return !hasInput(j, name) && hasInput(other, name) })
	return options
}
