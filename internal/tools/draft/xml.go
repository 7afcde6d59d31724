package draft

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// xml makes a field of each attribute and each text that the rows have.
func (r sampler) xml(in plan.Input, files []storage.File) (*sample, error) {
	description, err := input.Describe(r.ctx, &in)
	if err != nil {
		return nil, err
	}
	if len(description.Tables) > 0 {
		in.At = description.Tables[0]
	}
	fields := slices.Clone(description.Leaves)
	if r.thorough {
		fields = r.withLaterLeaves(fields, in, files)
	}
	alike := map[string]int{}
	for i, f := range fields {
		path, _ := jsonscan.ParsePath(f.At)
		for j, step := range path {
			path[j].Key = step.Key[strings.LastIndexAny(step.Key, "@:")+1:]
		}
		if len(path) > 0 {
			fields[i].Column.Name = nameOf(path)
		}
		alike[strings.ToLower(fields[i].Column.Name)]++
	}
	for i, f := range fields {
		// A field's own name finds an element or an attribute.
		if strings.TrimPrefix(f.At, "@") == f.Column.Name && alike[strings.ToLower(f.Column.Name)] == 1 {
			fields[i].At = ""
		}
	}
	s, err := r.readFields(in, withDistinctNames(fields))
	if err != nil {
		return nil, err
	}
	for _, f := range s.fields {
		f.settled = f.Column.Type.Kind == column.List
	}
	return s, nil
}

// withLaterLeaves adds the values that only rows after the sample have, and makes lists of those that repeat there.
func (r sampler) withLaterLeaves(fields []plan.Field, in plan.Input, files []storage.File) []plan.Field {
	in.SurveysWhole = true
	for _, later := range r.describeEach(in, files) {
		fields = appendNew(fields, later.Leaves)
		for _, leaf := range later.Leaves {
			if i := slices.IndexFunc(fields, func(f plan.Field) bool { return f.At == leaf.At }); i >= 0 && leaf.Column.Type.Kind == column.List {
				fields[i].Column.Type = leaf.Column.Type
			}
		}
	}
	return fields
}

// elements returns the paths of the elements that may be a document's rows.
func (r sampler) elements(in plan.Input) []string {
	in.GuessesHeader = true
	description, err := input.Describe(r.ctx, &in)
	if err != nil {
		return nil // which shows when the document is sampled
	}
	return description.Tables
}
