// Package adhoc answers questions about files that have no job yet. It writes one, over the inputs that init would draft.
package adhoc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/tools/draft"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// Standard is the path of standard input.
const Standard = storage.Standard

// Files is some files, folders or globs, and what the user says about them.
type Files struct {
	Paths     []string
	Known     draft.Known
	From      string // the one input to take, where they make several
	Resources runner.Resources
	Notify    func(message string)

	given []string // the user's paths, where Paths has saved copies
}

// draft returns the inputs, or the one that From names.
func (f *Files) draft(ctx context.Context) ([]draft.Input, error) {
	inputs, err := draft.Inputs(ctx, f.Paths, f.Known)
	if err != nil || f.From == "" {
		return inputs, err
	}
	i := slices.IndexFunc(inputs, func(in draft.Input) bool { return in.Table == f.From })
	if i < 0 {
		i = slices.Index(namesOf(inputs), f.From)
	}
	if i < 0 {
		return nil, diag.Errorf(diag.Pos{}, "--from: the files have no table %s%s", diag.Quote(f.From), diag.Suggest(f.From, namesOf(inputs)))
	}
	return inputs[i : i+1], nil
}

func namesOf(inputs []draft.Input) []string {
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = in.Name
	}
	return names
}

// widening gives work the inputs, and again with a wider type whenever it meets a cell that the sample did not foresee.
func (f *Files) widening(ctx context.Context, work func([]draft.Input) error) error {
	f.Known.Thorough = true
	var tried []draft.Input
	var failure error
	for {
		inputs, err := f.draft(ctx)
		if err != nil {
			return err
		}
		if failure != nil && len(f.Known.Misfits) > 0 && slices.EqualFunc(inputs, tried, func(a, b draft.Input) bool { return a.Text == b.Text }) {
			return failure
		}
		tried, failure = inputs, work(inputs)
		row, isBad := errors.AsType[input.BadRow](failure)
		if !isBad || row.Field == "" {
			if failure == nil {
				for _, in := range inputs {
					f.tellGuesses(in, in.Columns)
				}
			}
			return failure
		}
		f.Known.Misfits = append(f.Known.Misfits, row)
	}
}

// BadRowAdvice says which flags get past the row that err is about, if it is about one.
func BadRowAdvice(err error) string {
	const skip = "--skip-bad leaves such rows out."
	switch row, isBad := errors.AsType[input.BadRow](err); {
	case !isBad || !row.Stops:
		return ""
	case row.Cell == "":
		return skip
	default:
		return fmt.Sprintf("The types come from the first rows. State one with --type %s, or a missing value with --null %s; %s",
			diag.Quote(row.Field+"=TYPE"), diag.Quote(row.Cell), skip)
	}
}

// tellGuesses tells those about the input, and about some of its columns.
func (f *Files) tellGuesses(in draft.Input, columns []string) {
	for _, guess := range in.Guesses {
		f.Notify(diag.Escape(in.Name + ": " + guess))
	}
	for _, name := range columns {
		if note := in.Notes[name]; note != "" {
			f.Notify(diag.Escape(in.Name + ": column " + diag.Quote(name) + ": " + note))
		}
	}
}

// jobStart is a job up to its steps.
func jobStart(in draft.Input) string { return "version: 1\n\ninputs:\n" + in.Text + "\nsteps:\n" }

// stepName returns a name for the one step over an input.
func stepName(in draft.Input) string {
	if in.Name == "result" {
		return "answer"
	}
	return "result"
}

// copying compiles a job that gives the rows of an input as they are, in an output of this name. Any paths replace the input's.
func (f *Files) copying(ctx context.Context, in draft.Input, output string, paths ...string) (*runner.Program, error) {
	text := jobStart(in) + fmt.Sprintf("  %s: {}\noutputs:\n  ? %s\n  : {from: %[1]s}\n", stepName(in), draft.Scalar(output))
	options := runner.CompileOptions{Memory: f.Resources.Memory}
	if len(paths) > 0 {
		options.Inputs = map[string][]string{in.Name: paths}
	}
	j, err := spec.Parse(jobName, []byte(text))
	if err != nil {
		return nil, placed(err, nil)
	}
	program, err := f.compile(ctx, j, options)
	return program, placed(err, nil)
}

// compile has the reader watch the types that the user has not stated.
func (f *Files) compile(ctx context.Context, j *spec.Job, options runner.CompileOptions) (*runner.Program, error) {
	for _, in := range runner.Unseal(j).Inputs {
		for i, field := range in.Fields {
			_, isStated := f.Known.Types[field.Column.Name]
			isStoredNumber := in.Database != nil && field.Column.Type.IsNumber()
			in.Fields[i].Guessed = !isStated && !isStoredNumber
		}
	}
	return runner.Compile(ctx, j, options)
}

// jobName stands for a job that no file holds. Its paths are relative to the working directory.
const jobName = "(query)"

// flagLine is a line of a job's text that ends in the value of a flag.
type flagLine struct {
	flag, value string
	start       int // the characters before the value
}

// placed moves mistakes from the job's text, which the user has not seen, to the flags that it was made of.
func placed(err error, lines map[int]flagLine) error {
	mistakes, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	mistakes = slices.Clone(mistakes)
	for i, m := range mistakes {
		line, fromFlag := lines[m.Pos.Line]
		mistakes[i].Pos = diag.Pos{}
		mistakes[i].Message, _, _ = strings.Cut(m.Message, "; it is already on line")
		if fromFlag {
			source := &diag.Source{Name: line.flag, Text: strings.ReplaceAll(line.value, "\n", " ")}
			mistakes[i].Pos = diag.Pos{Source: source, Line: 1, Column: line.column(m.Pos.Column), Width: m.Pos.Width}
		}
	}
	return mistakes
}

// column turns a column of the line into one of the value, in which no quote is doubled.
func (l flagLine) column(inLine int) int {
	column, at := 1, l.start+1
	for _, c := range l.value {
		if at >= inLine {
			break
		}
		column, at = column+1, at+1
		if c == '\'' {
			at++
		}
	}
	return column
}
