package draft

import (
	"slices"

	"mrspec/internal/io/input"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// laterFiles describes the files after the first: all if it is thorough, or else a few, spread evenly up to the last.
func (r sampler) laterFiles(in plan.Input, files []storage.File) []*input.Description {
	const mostFiles = 8
	count := min(len(files)-1, mostFiles)
	if r.thorough {
		count = len(files) - 1
	}
	var chosen []storage.File
	for i := range count {
		chosen = append(chosen, files[(i+1)*(len(files)-1)/count])
	}
	return r.describeEach(in, chosen)
}

// describeEach leaves the files' failures to the run.
func (r sampler) describeEach(in plan.Input, files []storage.File) (found []*input.Description) {
	for _, file := range files {
		in.Paths = []plan.Path{{Text: file.Path}}
		if description, err := input.Describe(r.ctx, &in); err == nil {
			found = append(found, description)
		}
	}
	return found
}

// appendNew appends the columns that a later file has gained, as optional ones.
// One that it has lost stays an error, since it may only have a new name.
func appendNew(fields, later []plan.Field) []plan.Field {
	for _, f := range later {
		isKnown := slices.ContainsFunc(fields, func(known plan.Field) bool {
			return header.FoldName(known.At) == header.FoldName(f.At) && header.FoldName(known.Column.Name) == header.FoldName(f.Column.Name)
		})
		if !isKnown {
			f.Optional, f.Number = true, 0
			fields = append(fields, f)
		}
	}
	return fields
}

// withNewColumns samples files with a header again, if later ones have more columns than the first.
func (r sampler) withNewColumns(s *sample, files []storage.File) *sample {
	var fields []plan.Field
	for _, f := range s.fields {
		fields = append(fields, f.Field)
	}
	for _, later := range r.laterFiles(s.in, files) {
		fields = appendNew(fields, later.Fields)
	}
	if len(fields) == len(s.fields) {
		return s
	}
	wider, err := r.readFields(s.in, fields)
	if err != nil {
		return s
	}
	wider.format = s.format
	return wider
}
