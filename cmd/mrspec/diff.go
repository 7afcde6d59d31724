package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/adhoc"
	"mrspec/internal/tools/diff"
	"mrspec/internal/tools/runner"
	"mrspec/interpreter"
	"mrspec/spec"
)

type diffFlags struct {
	job                   jobFlags
	data                  dataFlags
	resources             resourceFlags
	against, step, format string
	key                   []string
	rows                  count
}

func newDiffCommand() *cobra.Command {
	f := diffFlags{rows: 10}
	command := &cobra.Command{
		Use:   "diff JOB --against REV | diff FILE FILE",
		Short: "Show what a change to a job does to its results, or how two data files differ; exit 1 if they do",
		Example: `  mrspec diff job.yaml --against HEAD
  mrspec diff job.yaml --against origin/main --format markdown
  mrspec diff job.yaml --against old.yaml --step sales --key order_id
  mrspec diff march.csv april.csv --key id`,
		Args: cobra.RangeArgs(1, 2),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.against, "against", "HEAD", "the old version: a git revision or another job file, as `REV`")
	flags.StringVar(&f.step, "step", "", "compare this `step` (default each output)")
	flags.StringSliceVar(&f.key, "key", nil, "match rows by these `columns` (default the step's key)")
	flags.StringVar(&f.format, "format", "text", "the `format`: text or markdown")
	flags.Var(&f.rows, "rows", "show `N` rows of each kind, and count the rest")
	f.job.register(command)
	f.data.register(command)
	f.resources.register(command)
	return command
}

func (f *diffFlags) run(command *cobra.Command, paths []string) error {
	if formats := []string{"text", "markdown"}; !slices.Contains(formats, f.format) {
		return diag.Errorf(diag.Pos{}, "unknown --format %s%s", diag.Quote(f.format), diag.Suggest(f.format, formats))
	}
	resources, err := f.resources.apply()
	if err != nil {
		return err
	}
	compare := f.compareVersions
	if len(paths) == 2 {
		compare = f.compareFiles
	}
	comparisons, err := compare(command, paths, diff.Options{Step: f.step, Key: f.key, Rows: int(f.rows), Resources: resources})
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

func (f *diffFlags) compareVersions(command *cobra.Command, paths []string, options diff.Options) ([]*diff.Comparison, error) {
	if i := slices.IndexFunc(f.data.names(), command.Flags().Changed); i >= 0 {
		return nil, diag.Errorf(diag.Pos{}, "--%s is for comparing two data files; a job says for itself how to read its inputs", f.data.names()[i])
	}
	older, newer, err := f.compileBoth(command.Context(), paths[0], options.Resources.Memory)
	if err != nil {
		return nil, err
	}
	return diff.Run(command.Context(), forTools(older), forTools(newer), options)
}

func (f *diffFlags) compareFiles(command *cobra.Command, paths []string, options diff.Options) (comparisons []*diff.Comparison, err error) {
	forJobs := []string{"against", "step", "param", "input", "allow-commands"}
	if i := slices.IndexFunc(forJobs, command.Flags().Changed); i >= 0 {
		return nil, diag.Errorf(diag.Pos{}, "--%s is for comparing two versions of a job, and two paths are taken for data files", forJobs[i])
	}
	if slices.ContainsFunc(paths, func(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }) {
		return nil, diag.Errorf(diag.Pos{}, "two paths are taken for data files; to compare two jobs, write mrspec diff %s --against %s", diag.Escape(paths[1]), diag.Escape(paths[0]))
	}
	err = f.data.with(command, paths, options.Resources, func(files *adhoc.Files) (err error) {
		comparisons, err = files.Compare(command.Context(), options)
		return err
	})
	return comparisons, err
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
	options := given
	options.Memory = memory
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
