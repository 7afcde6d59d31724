package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/tools/adhoc"
	"mrspec/internal/tools/draft"
	"mrspec/internal/tools/runner"
)

// dataFlags say how to read files that have no job, where the guesses of init fall short.
type dataFlags struct {
	known  draft.Known
	header bool
	types  []string
	from   string
}

// dataOptions are the flags of dataFlags that set a key of the input, with that key.
var dataOptions = [][2]string{
	{"input-format", "format"}, {"encoding", "encoding"}, {"delimiter", "delimiter"}, {"header", "header"},
	{"sheet", "sheet"}, {"at", "at"}, {"null", "nulls"},
}

func dataFlagNames() []string {
	names := []string{"type", "skip-bad"}
	for _, option := range dataOptions {
		names = append(names, option[0])
	}
	return names
}

func (f *dataFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.known.Format, "input-format", "", "the files' `format` (default from the extension, or else the content)")
	flags.StringVar(&f.known.Encoding, "encoding", "", "the files' `encoding`, such as gbk or windows-1252 (default UTF-8)")
	flags.StringVar(&f.known.Delimiter, "delimiter", "", "the `text` between cells; \\t is a tab")
	flags.BoolVar(&f.header, "header", false, "a row names the columns; --header=false says that none does")
	flags.StringVar(&f.known.Sheet, "sheet", "", "a workbook's `sheet`: a name, a number from 1, or * for all")
	flags.StringVar(&f.known.At, "at", "", "the `path` to the rows in JSON or XML, such as data.orders")
	flags.StringArrayVar(&f.known.Nulls, "null", nil, "read this `text` as null")
	flags.StringArrayVar(&f.types, "type", nil, "state a column's type, as `column=TYPE` or day=date:%d/%m/%Y")
	flags.BoolVar(&f.known.SkipBadRows, "skip-bad", false, "leave out the rows that cannot be read, and say how many")
}

func (f *dataFlags) registerFrom(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "read only this `table`, where the files hold several")
}

// with gives work the files that the paths name.
func (f *dataFlags) with(command *cobra.Command, paths []string, resources runner.Resources, work func(*adhoc.Files) error) error {
	known, err := f.resolve(command)
	if err != nil {
		return err
	}
	files := &adhoc.Files{Paths: paths, Known: known, From: f.from, Resources: resources, Notify: notify}
	return withFlagAdvice(files.WithStreamsSaved(command.Context(), work))
}

func notify(message string) { fmt.Fprintln(os.Stderr, "mrspec:", printable(message)) }

func (f *dataFlags) resolve(command *cobra.Command) (draft.Known, error) {
	known := f.known
	for _, option := range dataOptions {
		if command.Flags().Changed(option[0]) {
			known.Keys = append(known.Keys, option[1])
		}
	}
	if command.Flags().Changed("header") {
		known.Header = &f.header
	}
	if number, err := strconv.Atoi(known.Sheet); err == nil && number > 0 {
		known.Sheet, known.SheetNumber = "", number
	}
	known.Delimiter = strings.ReplaceAll(known.Delimiter, `\t`, "\t")
	known.Types = map[string]draft.Type{}
	for _, setting := range f.types {
		at := strings.LastIndexByte(setting, '=')
		spelled, format, _ := strings.Cut(setting[at+1:], ":")
		t, valid := column.ParseType(spelled)
		if at < 0 || !valid {
			return known, diag.Errorf(diag.Pos{}, "--type %s is not column=TYPE; the types are %s", diag.Quote(setting), diag.Choices(column.TypeNames))
		}
		known.Types[setting[:at]] = draft.Type{Type: t, Format: format}
	}
	return known, nil
}

// withFlagAdvice says which flag does what a message asks of a job.
func withFlagAdvice(err error) error {
	if err == nil {
		return nil
	}
	if advice := adhoc.BadRowAdvice(err); advice != "" {
		err = errors.New(err.Error() + "\n" + advice) // no longer a bad row, which would get the advice for a job
	}
	if strings.Contains(err.Error(), "under fields") {
		return fmt.Errorf("%w\nHere, a type is stated with --type column=TYPE", err)
	}
	for _, option := range dataOptions {
		if strings.Contains(err.Error(), "set "+option[1]) {
			return fmt.Errorf("%w\nHere, %s is set with --%s", err, option[1], option[0])
		}
	}
	return err
}
