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
	if in.Format == "" {
		key = extensionOf(file.Name)
	}
	for _, p := range file.Partitions {
		key += "/" + p.Column
	}
	return key
}

func newShape(in *plan.Input, file storage.File, want plan.Columns) (*shape, error) {
	format, err := formatOf(in, file.Name)
	if err != nil {
		return nil, diag.Errorf(in.Pos, "%v", err)
	}
	s, wanted := &shape{format: format}, want.Places()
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
	format.checkFor(in, file, &mistakes)
	return s, mistakes.Err()
}

// checkFor checks the options, and the fields that a file must hold.
func (f *format) checkFor(in *plan.Input, file storage.File, mistakes *diag.List) {
	if f.check == nil {
		return
	}
	stored := *in
	stored.Fields = slices.DeleteFunc(slices.Clone(in.Fields), func(field plan.Field) bool {
		_, inFolder := folderValue(file.Partitions, field)
		return field.Meta || inFolder
	})
	f.check(&stored, mistakes)
}

// folderValue returns the column=value folder that supplies a field.
// A field that says where in the file its cells are is not supplied by a folder.
func folderValue(partitions []storage.Partition, f plan.Field) (storage.Partition, bool) {
	if !f.Meta && f.Header == "" && f.Number == 0 && f.At == "" && f.Chars.First == 0 && f.Bytes.First == 0 {
		for _, p := range partitions {
			if p.Column == f.Column.Name {
				return p, true
			}
		}
	}
	return storage.Partition{}, false
}
