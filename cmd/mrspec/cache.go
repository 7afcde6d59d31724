package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/tools/history"
)

// cacheFlags change the cache that a job names.
type cacheFlags struct {
	folder string
	off    bool
}

func (f *cacheFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.folder, "cache", "", "the `folder` that keeps work between runs (default the job's cache)")
	command.Flags().BoolVar(&f.off, "no-cache", false, "use no cache, even if one is named")
}

func newCacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "cache",
		Short:   "List or delete the work that runs have kept",
		Example: "  mrspec cache list\n  mrspec cache clear .cache",
		Args:    cobra.NoArgs,
		RunE:    listCaches,
	}
	command.AddCommand(&cobra.Command{
		Use:     "list [FOLDER...]",
		Short:   "List what some caches hold, or all of yours",
		Example: "  mrspec cache list",
		RunE:    listCaches,
	}, &cobra.Command{
		Use:     "clear [FOLDER...]",
		Short:   "Delete what some caches hold, or all of yours",
		Example: "  mrspec cache clear .cache",
		RunE:    clearCaches,
	})
	return command
}

func cacheFolders(named []string) ([]string, error) {
	if len(named) == 0 {
		return cache.Folders(), nil
	}
	for _, folder := range named {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, diag.Errorf(diag.Pos{}, `%s is not a folder; "mrspec cache list" shows where your caches are`, diag.Quote(folder))
		}
	}
	return named, nil
}

func listCaches(_ *cobra.Command, args []string) error {
	folders, err := cacheFolders(args)
	if err != nil {
		return err
	}
	l := listing{names: []string{"used", ">size", "work", "job", "cache"}, ifEmpty: "nothing is kept"}
	for _, folder := range folders {
		for _, kept := range cache.List(folder) {
			l.add(localTime(kept.Used), humanize.IBytes(uint64(kept.Size)), kept.Work, kept.Job, folder)
		}
	}
	return l.print(os.Stdout)
}

func clearCaches(_ *cobra.Command, args []string) error {
	folders, err := cacheFolders(args)
	if err != nil {
		return err
	}
	var freed int64
	for _, folder := range folders {
		size, failure := cache.Clear(folder)
		freed, err = freed+size, errors.Join(err, failure)
	}
	notify("freed " + humanize.IBytes(uint64(freed)))
	return err
}

// reuseLines says what a run took from its cache.
func reuseLines(r *history.Run) string {
	var lines strings.Builder
	for _, reuse := range r.Reuses() {
		fmt.Fprintf(&lines, "%s: %s\n", diag.Escape(reuse.Name), diag.Escape(reuse.What))
	}
	return lines.String()
}
