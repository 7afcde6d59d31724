package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mrspec/internal/plan"
	"mrspec/internal/tools/draft"
)

func newInitCommand() *cobra.Command {
	var known plan.Input
	var header bool
	command := &cobra.Command{
		Use:   "init FILE...",
		Short: "Print a working job for some files, with the types that it saw",
		Long: `Print a working job for some files, folders or globs, with the types that it saw
in a sample of their rows. Those with the same columns become one input.
The flags are for what it cannot find out, or gets wrong.`,
		Example: `  mrspec init sales.csv > job.yaml
  mrspec init 'bills/*.xls' customers.jsonl
  mrspec init export.txt --encoding gbk --header=false`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("header") {
				known.Header = &header
			}
			command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
				if flag.Changed {
					known.Keys = append(known.Keys, flag.Name)
				}
			})
			if number, err := strconv.Atoi(known.Sheet); err == nil && number > 0 {
				known.Sheet, known.SheetNumber = "", number
			}
			known.Delimiter = strings.ReplaceAll(known.Delimiter, `\t`, "\t")
			text, err := draft.Job(command.Context(), paths, known)
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&known.Format, "format", "", "the files' `format` (default from the extension, or else the content)")
	flags.StringVar(&known.Encoding, "encoding", "", "the files' `encoding`, such as gbk or windows-1252 (default UTF-8)")
	flags.StringVar(&known.Delimiter, "delimiter", "", "the `text` between cells; \\t is a tab")
	flags.BoolVar(&header, "header", false, "a row names the columns; --header=false says that none does")
	flags.StringVar(&known.Sheet, "sheet", "", "a workbook's `sheet`: a name, a number from 1, or * for all")
	flags.StringVar(&known.At, "at", "", "the `path` to the array of rows in JSON, such as data.orders")
	return command
}
