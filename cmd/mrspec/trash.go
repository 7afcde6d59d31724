package main

import (
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/trash"
)

func newTrashCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "trash",
		Short:   "List, restore or delete the outputs that runs have replaced",
		Example: "  mrspec trash list\n  mrspec trash restore out/totals.csv",
		Args:    cobra.NoArgs,
		RunE:    listTrash,
	}
	command.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the replaced outputs, newest first",
		Example: "  mrspec trash list",
		Args:    cobra.NoArgs,
		RunE:    listTrash,
	}, &cobra.Command{
		Use:     "restore PATH",
		Short:   "Swap the newest replaced version of an output back in",
		Example: "  mrspec trash restore out/totals.csv",
		Args:    cobra.ExactArgs(1),
		RunE:    restoreFromTrash,
	}, &cobra.Command{
		Use:     "empty",
		Short:   "Delete all replaced outputs for good",
		Example: "  mrspec trash empty",
		Args:    cobra.NoArgs,
		RunE:    emptyTrash,
	})
	return command
}

func listTrash(*cobra.Command, []string) error {
	l := listing{names: []string{"replaced", "expires", ">size", "path"}, ifEmpty: "the trash is empty"}
	for _, entry := range trash.List() {
		if entry.Folder {
			entry.Path += string(os.PathSeparator)
		}
		l.add(localTime(entry.Replaced), localTime(entry.Expires), humanize.IBytes(uint64(entry.Size)), entry.Path)
	}
	return l.print(os.Stdout)
}

func restoreFromTrash(command *cobra.Command, args []string) error {
	entry, err := trash.Restore(command.Context(), args[0])
	if err == nil {
		notify(fmt.Sprintf("restored %s as it was until %s", diag.Escape(args[0]), localTime(entry.Replaced)))
	}
	return err
}

func emptyTrash(command *cobra.Command, _ []string) error {
	deleted, err := trash.Empty(command.Context())
	notify("deleted " + english.Plural(deleted, "replaced version", ""))
	return err
}
