package draft

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/input"
	"mrspec/internal/io/read/typed"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// typed samples a format whose files tell their types. A struct gives a field for each value in it,
// and what cannot be read is left out.
func (r sampler) typed(in plan.Input, files []storage.File) (*sample, error) {
	description, err := input.Describe(r.ctx, &in)
	if err != nil {
		return nil, err
	}
	for _, later := range r.laterFiles(in, files) {
		description.Fields, description.Leaves = appendNew(description.Fields, later.Fields), appendNew(description.Leaves, later.Leaves)
		for _, leaf := range later.Leaves {
			if i := slices.IndexFunc(description.Leaves, func(known plan.Field) bool { return known.At == leaf.At }); i >= 0 {
				description.Leaves[i].Column.Type = typed.CommonType(description.Leaves[i].Column.Type, leaf.Column.Type)
			}
		}
	}
	var fields []plan.Field
	var notes []string
	allRead := r.failureOf(in, description.Fields...) == nil
	for _, f := range description.Fields {
		leaves := leavesUnder(f.Column.Name, description.Leaves)
		if !allRead {
			if err := r.failureOf(in, f); err != nil {
				fields, notes = append(fields, leaves...), append(notes, "Left out: "+err.Error())
				continue
			}
		}
		if leaves == nil {
			leaves = []plan.Field{f}
		}
		fields = append(fields, leaves...)
	}
	if len(fields) == 0 {
		fields = description.Fields // to fail with the reason
	}
	s, err := r.readFields(in, declarableFields(fields))
	for err == nil && s.bad > 0 {
		fields, note := s.mendStored()
		if fields == nil {
			break
		}
		notes = append(notes, note)
		s, err = r.readFields(s.in, fields)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range s.fields {
		f.settled = true
	}
	s.notes = notes
	return s, nil
}

// mendStored returns fields that get past the first bad row, and a note on how; or nil. Such a row is no mistake
// of the file's, but holds what none of our types does.
func (s *sample) mendStored() (fields []plan.Field, note string) {
	for _, f := range s.fields {
		fields = append(fields, f.Field)
	}
	bad := s.firstBad
	i := slices.IndexFunc(fields, func(f plan.Field) bool { return f.Column.Name == bad.Field })
	if i < 0 {
		return nil, ""
	}
	switch f, name := &fields[i], "Column "+diag.Quote(bad.Field); {
	case strings.Contains(bad.Reason, typed.NotText) && len(fields) > 1:
		return slices.Delete(fields, i, i+1), "Left out: column " + diag.Quote(bad.Field) + " holds bytes that are no text"
	case f.Column.Type == column.FloatType && bad.Cell == "NaN" && !slices.Contains(s.in.Nulls, bad.Cell):
		s.in.Nulls = append(slices.Clip(s.in.Nulls), bad.Cell)
		return fields, name + " holds NaN, which is read as null in every column"
	case f.Column.Type == column.TimestampType && strings.Contains(bad.Reason, "round: true") && !f.Round:
		f.Round = true
		return fields, name + " holds nanoseconds, which are rounded to microseconds"
	default:
		return nil, ""
	}
}

func (r sampler) failureOf(in plan.Input, fields ...plan.Field) error {
	r.budget = 1
	_, err := r.readFields(in, declarableFields(fields))
	return err
}

// declarableFields gives fields distinct names, and types that a job can spell.
func declarableFields(fields []plan.Field) []plan.Field {
	fields = withDistinctNames(fields)
	for i, f := range fields {
		if _, declarable := column.ParseType(f.Column.Type.String()); !declarable {
			fields[i].Column.Type = column.StringType
		}
	}
	return fields
}

// withDistinctNames lets a field that is found by its name keep it.
func withDistinctNames(fields []plan.Field) []plan.Field {
	fields = slices.Clone(fields)
	taken := map[string]bool{}
	for _, f := range fields {
		taken[f.Column.Name] = taken[f.Column.Name] || f.At == ""
	}
	for i, f := range fields {
		if f.At != "" {
			fields[i].Column.Name = claim(f.Column.Name, taken)
		}
	}
	return fields
}

func leavesUnder(name string, all []plan.Field) (leaves []plan.Field) {
	for _, leaf := range all {
		if path, err := jsonscan.ParsePath(leaf.At); err == nil && path[0].Key == name {
			leaf.Column.Name = nameOf(path)
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}
