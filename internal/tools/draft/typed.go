package draft

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// typed samples a format whose files tell their types. A struct gives a field for each value in it,
// and what cannot be read is left out.
func (r sampler) typed(in plan.Input) (*sample, error) {
	description, err := input.Describe(r.ctx, &in)
	if err != nil {
		return nil, err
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
	if err != nil {
		return nil, err
	}
	for _, f := range s.fields {
		f.settled = true
	}
	s.notes = notes
	return s, nil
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
