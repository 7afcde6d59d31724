package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/history"
)

func newHistoryCommand() *cobra.Command {
	var count uint16
	var asJSON bool
	command := &cobra.Command{
		Use:     "history [ID]",
		Short:   "List past runs, or show one",
		Long:    `List past runs, newest first, or show one. The start or the end of an ID is enough, and "last" is the newest run.`,
		Example: "  mrspec history\n  mrspec history last --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listRuns(int(count), asJSON)
			}
			r, err := history.Find(args[0])
			switch {
			case err != nil:
			case asJSON:
				_, err = os.Stdout.Write(r.JSON())
			default:
				err = showRun(r)
			}
			return err
		},
	}
	command.Flags().Uint16VarP(&count, "limit", "n", 20, "list `N` runs at most")
	command.Flags().BoolVar(&asJSON, "json", false, "print each run as run --report does")
	return command
}

func listRuns(count int, asJSON bool) error {
	runs, err := history.Latest(count)
	if err != nil {
		return err
	}
	if asJSON {
		var text []byte
		for _, r := range runs {
			text = append(text, r.JSON()...)
		}
		_, err := os.Stdout.Write(text)
		return err
	}
	l := listing{names: []string{"id", "outcome", ">time", ">rows in", ">skipped", ">rows out", "job"}, ifEmpty: "no runs yet"}
	for _, r := range runs {
		var read, skipped, result int64
		for _, in := range r.Inputs {
			read, skipped = read+in.Rows, skipped+in.Skipped
		}
		if len(r.Steps) > 0 {
			result = r.Steps[len(r.Steps)-1].RowsOut
		}
		l.add(r.ID, string(r.Outcome), timeTaken(r), humanize.Comma(read), humanize.Comma(skipped), humanize.Comma(result), r.Job)
	}
	return l.print(os.Stdout)
}

func showRun(r *history.Run) error {
	var text strings.Builder
	fact := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-9s%s\n", name, diag.Escape(value))
		}
	}
	fact("run", r.ID)
	fact("job", r.Job)
	fact("name", r.Name)
	fact("sha256", r.Hash)
	fact("folder", r.Folder)
	fact("started", localTime(r.Started))
	fact("time", timeTaken(r))
	fact("outcome", string(r.Outcome))
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		fact("param", name+"="+r.Params[name])
	}
	for _, path := range r.Outputs {
		fact("output", path)
	}
	fact("cache", r.Cache)
	fact("spilled", humanize.IBytes(uint64(r.SpilledBytes)))
	if r.Abridged {
		fact("note", "long texts and lists were cut short")
	}
	if r.Error != "" {
		text.WriteString("\n" + printable(r.Error) + "\n")
	}
	if _, err := os.Stdout.WriteString(text.String()); err != nil || len(r.Steps) == 0 {
		return err
	}
	inputs := listing{names: []string{"input", ">files", ">size", ">rows", ">skipped", "paths"}}
	for _, in := range r.Inputs {
		inputs.add(in.Name, humanize.Comma(int64(in.Files)), humanize.IBytes(uint64(in.Bytes)),
			humanize.Comma(in.Rows), humanize.Comma(in.Skipped), strings.Join(in.Paths, ", "))
	}
	fmt.Println()
	err := inputs.print(os.Stdout)
	fmt.Println()
	err = cmp.Or(err, stepListing(r).print(os.Stdout))
	fmt.Print(reuseLines(r))
	return err
}

func stepListing(r *history.Run) *listing {
	l := &listing{names: []string{"step", ">rows in", ">rows out"}}
	for _, step := range r.Steps {
		l.add(step.Name, humanize.Comma(step.RowsIn), humanize.Comma(step.RowsOut))
	}
	return l
}

func timeTaken(r *history.Run) string { return brief(time.Duration(r.Seconds * float64(time.Second))) }
