package draft

import (
	"context"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// Input is a drafted input, for the commands that write their own steps.
type Input struct {
	Name    string
	Paths   []string
	Table   string // as its database spells it, if it is in one
	Text    string // its entry under a job's inputs
	Columns []string
	Units   map[string]string // of the columns that have one
	Guesses []string          // those that change a result, for a user who will not see Text
	Notes   map[string]string // likewise, for single columns

	sample *sample
}

// Known is what is not to be guessed.
type Known struct {
	plan.Input
	Types   map[string]Type // by column
	Misfits []input.BadRow  // rows beyond the sample, whose cells the types must hold too
	// Thorough looks for columns in every file, and in every row of JSON and XML, not just in the sample.
	Thorough bool
	// Exact rounds off no float's noise.
	Exact bool
}

// Type is a column's type, and for a date or a timestamp perhaps its format.
type Type struct {
	column.Type
	Format string
}

// Inputs returns the inputs of the job that Job writes.
func Inputs(ctx context.Context, paths []string, known Known) ([]Input, error) {
	samples, err := sampler{ctx: ctx, thorough: known.Thorough}.paths(paths, known.Input)
	if err != nil {
		return nil, err
	}
	var inputs []Input
	var columns []string
	taken := map[string]bool{"params": true}
	for _, s := range samples {
		s.declareKnown(known)
		s.in.Name = claim(s.in.Name, taken)
		w := &writer{}
		w.input(s)
		if known.SkipBadRows {
			w.line(2, "on_error: skip")
		}
		in := Input{sample: s, Name: s.in.Name, Text: w.String(), Guesses: s.guesses(), Units: map[string]string{}, Notes: map[string]string{}}
		if s.in.Database != nil {
			in.Table = s.in.Database.Table
		}
		for _, path := range s.in.Paths {
			in.Paths = append(in.Paths, path.Text)
		}
		for _, f := range s.fields {
			in.Columns = append(in.Columns, f.Column.Name)
			if f.Unit != "" {
				in.Units[f.Column.Name] = f.Unit
			}
			if f.note != "" && len(f.values()) > 0 {
				in.Notes[f.Column.Name] = f.note
			}
		}
		inputs, columns = append(inputs, in), append(columns, in.Columns...)
	}
	for _, name := range slices.Sorted(maps.Keys(known.Types)) {
		if !slices.Contains(columns, name) {
			return nil, diag.Errorf(diag.Pos{}, "--type: there is no column %s%s", diag.Quote(name), diag.Suggest(name, columns))
		}
	}
	return inputs, nil
}

// Scalar spells text for YAML.
func Scalar(text string) string { return scalar(text) }

func (s *sample) declareKnown(known Known) {
	const mostMisfits = 4 // each costs a pass over the input, and any cell is a string
	fields, misfits := s.fieldsByName(), map[*field]int{}
	for _, row := range known.Misfits {
		if f := fields[row.Field]; f != nil {
			f.cells = append(f.cells, row.Cell)
			misfits[f]++
		}
	}
	s.declare()
	for _, f := range s.fields {
		stated, isStated := known.Types[f.Column.Name]
		switch {
		case isStated:
			f.state(stated)
		case f.settled && misfits[f] == 1 && f.Column.Type.IsNumber():
			f.Column.Type = column.FloatType
			f.keepDigits()
		case f.Round && known.Exact:
			f.state(Type{Type: column.FloatType})
		case f.settled && misfits[f] > 0 || misfits[f] > mostMisfits:
			f.state(Type{Type: column.StringType})
		}
	}
}

// state gives a field the user's type. One of numbers still needs the unit and the signs that were seen.
func (f *field) state(t Type) {
	f.Column.Type, f.Format, f.Unit, f.Round, f.doubted, f.note = t.Type, t.Format, "", false, false, ""
	if t.IsNumber() {
		f.dressUp()
	}
}

func (s *sample) guesses() []string {
	guesses, skip := slices.Clone(s.notes), s.skip()
	if s.in.Pad {
		guesses = append(guesses, "gave short rows nulls for their last cells")
	}
	if s.in.Escape != "" {
		guesses = append(guesses, "took backslashes for escapes")
	}
	if skip.Top > 0 {
		guesses = append(guesses, "left out "+prose.Count(int64(skip.Top), "line")+" at the top, as a title")
	}
	if skip.UnderHeader > 0 {
		guesses = append(guesses, "left out "+prose.Count(int64(skip.UnderHeader), "row")+" under the header, as a part of it")
	}
	if skip.Bottom > 0 {
		guesses = append(guesses, "left out "+prose.Count(int64(skip.Bottom), "row")+" at the bottom, "+s.bottomReason())
	}
	return guesses
}
