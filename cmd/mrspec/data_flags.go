package main

import (
	"errors"
	"fmt"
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
	inputFlags
	types []string
	from  string
}

// names lists the flags that register adds.
func (f *dataFlags) names() []string {
	names := []string{"type", "skip-bad"}
	for _, key := range inputKeys {
		names = append(names, f.flagFor(key))
	}
	return names
}

func (f *dataFlags) register(command *cobra.Command) {
	f.inputFlags.register(command, "input-format")
	flags := command.Flags()
	flags.StringArrayVar(&f.input.Nulls, "null", nil, "read this `text` as null")
	flags.StringArrayVar(&f.types, "type", nil, "state a column's type, as `column=TYPE` or day=date:%d/%m/%Y")
	flags.BoolVar(&f.input.SkipBadRows, "skip-bad", false, "leave out the rows that cannot be read, and say how many")
}

func (f *dataFlags) registerFrom(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "read only this `table`, where the files hold several")
}

// with gives work the files that the paths name.
func (f *dataFlags) with(command *cobra.Command, paths []string, resources runner.Resources, work func(*adhoc.Files) error) error {
	types, err := f.statedTypes()
	if err != nil {
		return err
	}
	known := draft.Known{Input: f.resolve(command), Types: types}
	files := &adhoc.Files{Paths: paths, Known: known, From: f.from, Resources: resources, Notify: notify}
	if err := files.WithStreamsSaved(command.Context(), work); err != nil {
		return f.withAdvice(command, err)
	}
	return nil
}

// statedTypes reads --type.
func (f *dataFlags) statedTypes() (map[string]draft.Type, error) {
	types := map[string]draft.Type{}
	for _, setting := range f.types {
		at := strings.LastIndexByte(setting, '=')
		spelled, format, _ := strings.Cut(setting[at+1:], ":")
		t, valid := column.ParseType(spelled)
		if at < 0 || !valid {
			return nil, diag.Errorf(diag.Pos{}, "--type %s is not column=TYPE; the types are %s", diag.Quote(setting), diag.Choices(column.TypeNames))
		}
		types[setting[:at]] = draft.Type{Type: t, Format: format}
	}
	return types, nil
}

// withAdvice says which flag does what a message asks of a job.
func (f *dataFlags) withAdvice(command *cobra.Command, err error) error {
	if strings.HasPrefix(err.Error(), "output ") { // its keys have the names of an input's, but not their flags
		if strings.Contains(err.Error(), "set format") {
			return fmt.Errorf("%w\nHere, format is set with --format", err)
		}
		return err
	}
	if advice := adhoc.BadRowAdvice(err); advice != "" {
		err = errors.New(err.Error() + "\n" + advice) // no longer a bad row, which would get the advice for a job
	}
	if strings.Contains(err.Error(), "under fields") {
		return fmt.Errorf("%w\nHere, a type is stated with --type column=TYPE", err)
	}
	return f.inputFlags.withAdvice(command, err)
}
