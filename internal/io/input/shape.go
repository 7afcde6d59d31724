package input

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// shapeKey is the same for files that have the same shape.
func shapeKey(in *plan.Input, file storage.File) string {
	var key string
	if f, err := formatOf(in, file.Name); err == nil {
		key = f.name
	}
	for _, p := range file.Partitions {
		key += "/" + p.Column
	}
	return key
}

// newShape returns a file's format, and what is to be read from the files that are like it.
func newShape(in *plan.Input, file storage.File, want plan.Columns) (*format, *shape, error) {
	f, err := formatOf(in, file.Name)
	if err != nil {
		return nil, nil, diag.Errorf(in.Pos, "%v", err)
	}
	s := &shape{
		formatName: f.name, options: f.reader.options, signatures: signatures(),
		keepsBlank: f.reader.keepsBlank, keepsEmpty: f.reader.keepsEmpty,
	}
	wanted := want.Places()
	for _, field := range in.Fields {
		_, needed := wanted[field.Column.ID]
		needed = needed || in.SkipBadRows && field.Declared
		_, inFolder := folderValue(file.Partitions, field)
		switch outside := field.Meta || inFolder; {
		case outside && needed:
			s.outside = append(s.outside, field)
		case needed:
			s.fields, s.stored = append(s.fields, field), append(s.stored, field)
		case !outside:
			s.stored = append(s.stored, field)
		}
	}
	var mistakes diag.List
	checkFor(f, in, file, &mistakes)
	return f, s, mistakes.Err()
}

// checkFor checks the options, and the fields that a file must hold.
func checkFor(f *format, in *plan.Input, file storage.File, mistakes *diag.List) {
	if f.reader.check == nil {
		return
	}
	stored := *in
	stored.Fields = slices.DeleteFunc(slices.Clone(in.Fields), func(field plan.Field) bool {
		_, inFolder := folderValue(file.Partitions, field)
		return field.Meta || inFolder
	})
	f.reader.check(&stored, mistakes)
}
