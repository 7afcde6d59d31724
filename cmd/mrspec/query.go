package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/adhoc"
	"mrspec/internal/tools/runner"
)

type queryFlags struct {
	data           dataFlags
	resources      resourceFlags
	query          adhoc.Query
	limit          uint64
	output, format string
	printJob       bool
}

func newQueryCommand() *cobra.Command {
	var f queryFlags
	command := &cobra.Command{
		Use:   "query FILE...",
		Short: "Filter, group and sort the rows of some files, without writing a job",
		Long: `Run one step over some files, with the types that init sees in them.
The flags take a job's expressions. Each may be repeated, and all but --where take a list with commas.`,
		Example: `  mrspec query sales.csv --where 'qty > 2' --select shop,price --limit 10
  mrspec query sales.csv --key shop --aggregate 'total=sum(price * qty)' --sort 'total desc'
  mrspec query sales.csv --key shop --aggregate 'count()' --print-job > job.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.start,
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.query.Where, "where", nil, "keep the rows for which `EXPR` is true")
	flags.StringArrayVar(&f.query.Key, "key", nil, "group by a `column`, or by name=EXPR")
	flags.StringArrayVar(&f.query.Aggregate, "aggregate", nil, "give one row for each key, with `name=EXPR`")
	flags.StringArrayVar(&f.query.Select, "select", nil, "show a `column`, or name=EXPR (default all)")
	flags.StringArrayVar(&f.query.Sort, "sort", nil, "order the result by `EXPR`, or by 'EXPR desc'")
	flags.Uint64Var(&f.limit, "limit", 0, "keep the first `N` rows")
	flags.BoolVar(&f.printJob, "print-job", false, "print the query as a job, and do not run it")
	flags.StringVarP(&f.output, "output", "o", "", "write the result to `PATH`")
	flags.StringVar(&f.format, "format", "", "the result's `format` (default from the extension of -o, else a table on a terminal, else csv)")
	f.data.register(command)
	f.data.registerFrom(command)
	f.resources.register(command)
	return command
}

func (f *queryFlags) start(command *cobra.Command, paths []string) error {
	switch {
	case f.printJob && slices.ContainsFunc(paths, adhoc.IsStream):
		return diag.Errorf(diag.Pos{}, "--print-job needs files for the job to name; save standard input or a pipe to one")
	case f.printJob && f.output+f.format != "":
		return diag.Errorf(diag.Pos{}, "--print-job writes no result, so it takes neither -o nor --format; give those to mrspec run")
	case command.Flags().Changed("limit"):
		f.query.Limit = &f.limit
	}
	resources, err := f.resources.apply()
	if err != nil {
		return err
	}
	return f.data.with(command, paths, resources, func(files *adhoc.Files) error { return f.run(command.Context(), files) })
}

func (f *queryFlags) run(ctx context.Context, files *adhoc.Files) error {
	options := runner.CompileOptions{Format: f.format, Memory: files.Resources.Memory}
	if f.output != "" {
		options.Outputs = map[string]string{"": f.output}
	}
	j, err := runner.Await(ctx, func() (*adhoc.Job, error) { return files.Query(ctx, f.query, options) })
	if err != nil {
		return err
	}
	if f.printJob {
		_, err = fmt.Print(j.Text())
		return err
	}
	host := runner.Host{Terminal: isTerminal(os.Stdout), Color: hasColor(os.Stdout), Exits: true}
	_, err = j.Program.Run(runner.WithHost(ctx, host), runner.Options{Resources: files.Resources, Notify: notify})
	return err
}
