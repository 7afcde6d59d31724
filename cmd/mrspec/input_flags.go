package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/plan"
)

// inputFlags set the keys of an input in place of a guess. init has them, and so has each command that reads files without a job.
type inputFlags struct {
	input      plan.Input
	header     bool
	formatFlag string // its name, since --format is the result's where a command has one
}

// inputKeys are the keys that inputFlags can set.
var inputKeys = []string{"format", "encoding", "delimiter", "header", "sheet", "at", "nulls", "decimal_mark"}

// flagFor returns the name of the flag that sets one of inputKeys.
func (f *inputFlags) flagFor(key string) string {
	switch key {
	case "format":
		return f.formatFlag
	case "nulls":
		return "null"
	default:
		return strings.ReplaceAll(key, "_", "-")
	}
}

func (f *inputFlags) register(command *cobra.Command, formatFlag string) {
	f.formatFlag = formatFlag
	flags := command.Flags()
	flags.StringVar(&f.input.Format, formatFlag, "", "the files' `format` (default from the extension, or else the content)")
	flags.StringVar(&f.input.Encoding, "encoding", "", "the files' `encoding`, such as gbk or windows-1252 (default UTF-8)")
	flags.StringVar(&f.input.Delimiter, "delimiter", "", "the `text` between cells; \\t is a tab")
	flags.BoolVar(&f.header, "header", false, "a row names the columns; --header=false says that none does")
	flags.StringVar(&f.input.Sheet, "sheet", "", "a workbook's `sheet`: a name, a number from 1, or * for all")
	flags.StringVar(&f.input.At, "at", "", "the `path` to the rows in JSON or XML, such as data.orders")
	flags.Func("decimal-mark", "the `mark` before a fraction, . or , which settles what 1,234 means", func(mark string) error {
		if mark != "." && mark != "," {
			return errors.New(`the choices are "." and ","`)
		}
		f.input.DecimalMark = mark
		return nil
	})
}

// resolve returns an input with the keys that the flags have set.
func (f *inputFlags) resolve(command *cobra.Command) plan.Input {
	in := f.input
	for _, key := range inputKeys {
		if command.Flags().Changed(f.flagFor(key)) {
			in.Keys = append(in.Keys, key)
		}
	}
	if command.Flags().Changed("header") {
		in.Header = &f.header
	}
	if number, err := strconv.Atoi(in.Sheet); err == nil && number > 0 {
		in.Sheet, in.SheetNumber = "", number
	}
	in.Delimiter = strings.ReplaceAll(in.Delimiter, `\t`, "\t")
	return in
}

// withAdvice names the flag for a key that a message says to set, since there is no job to set it in.
func (f *inputFlags) withAdvice(command *cobra.Command, err error) error {
	for _, key := range inputKeys {
		isAsked := strings.Contains(err.Error(), "set "+key) || strings.Contains(err.Error(), "set the input's "+key)
		if isAsked && command.Flags().Lookup(f.flagFor(key)) != nil {
			return fmt.Errorf("%w\nHere, %s is set with --%s", err, key, f.flagFor(key))
		}
	}
	return err
}
