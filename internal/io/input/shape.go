package input

import (
	"cmp"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/formats"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// shapeKey is the same for files that have the same shape.
func shapeKey(in *plan.Input, file storage.File) string {
	var key string
	if f, err := formatOf(in, file.TypedName()); err == nil {
		key = f.Name
	}
	for _, p := range file.Partitions {
		key += "/" + p.Column
	}
	return key
}

// newShape returns a file's format, and what is to be read from the files that are like it.
func newShape(in *plan.Input, file storage.File, want plan.Columns) (*format.Format, *source.Shape, error) {
	f, err := formatOf(in, file.TypedName())
	if err != nil {
		return nil, nil, diag.Errorf(in.Pos, "%v", err)
	}
	s := &source.Shape{
		FormatName: f.Name, Options: f.Reader.Options, Signatures: formats.Signatures(),
		KeepsBlank: f.Reader.KeepsBlank, KeepsEmpty: f.Reader.KeepsEmpty,
	}
	wanted := want.Places()
	for _, field := range in.Fields {
		_, needed := wanted[field.Column.ID]
		needed = needed || in.SkipBadRows && field.Declared
		_, inFolder := source.FolderValue(file.Partitions, field)
		switch outside := field.Meta || inFolder; {
		case outside && needed:
			s.Outside = append(s.Outside, field)
		case needed:
			s.Fields, s.Stored = append(s.Fields, field), append(s.Stored, field)
		case !outside:
			s.Stored = append(s.Stored, field)
		}
	}
	var mistakes diag.List
	checkFor(f, in, file, &mistakes)
	return f, s, mistakes.Err()
}

// addShadowed has the format also read the columns that folders supply, so that the two can be compared.
// A job that reads the file's column as another field knows of both.
func addShadowed(in *plan.Input, reader *format.Reader, s *source.Shape) {
	var fixedNames []string
	if reader.Columns != nil {
		fixedNames, _ = reader.Columns(in) // the options have been checked
	}
	fileHasNames := reader.Columns == nil && s.Takes("optional") && (!s.Takes("header") || header.HasHeader(in))
	for _, outside := range s.Outside {
		name := header.FoldName(outside.Column.Name)
		isRead := slices.ContainsFunc(s.Stored, func(f plan.Field) bool {
			return header.FoldName(cmp.Or(f.At, header.NameOf(f))) == name
		})
		if outside.Meta || isRead || !fileHasNames && !slices.Contains(fixedNames, outside.Column.Name) {
			continue
		}
		own := source.StringField(outside.Column.Name)
		own.Optional = true
		s.Fields, s.Stored = append(s.Fields, own), append(s.Stored, own)
		s.Shadowed++
	}
}

// checkFor checks the options, and the fields that a file must hold.
func checkFor(f *format.Format, in *plan.Input, file storage.File, mistakes *diag.List) {
	if f.Reader.Check == nil {
		return
	}
	stored := *f.Reader.WithDefaults(in)
	stored.Fields = slices.DeleteFunc(slices.Clone(in.Fields), func(field plan.Field) bool {
		_, inFolder := source.FolderValue(file.Partitions, field)
		return field.Meta || inFolder
	})
	f.Reader.Check(&stored, mistakes)
}
