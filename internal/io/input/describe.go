package input

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Description says what columns an input's rows have, besides _file, _path, _line and _sheet.
type Description struct {
	Fields []plan.Field // in order, without IDs; with the meta columns added, they are the input's Fields
	Empty  bool         // no file has a header or row to take columns from, so any name could be one

	// For init: the nested values of a row, each with its path, and the paths of what may be rows, if the input has no at.
	Leaves []plan.Field
	Tables []string
}

// Describe checks an input, whose Fields are the declared ones, and finds its columns.
// It reads only the start of a file, and uses up no stream. An input with fields need not exist.
func Describe(ctx context.Context, in *plan.Input) (*Description, error) {
	if in.ReadsDatabase() {
		return describeDatabase(ctx, in)
	}
	needsFile := !in.Declared || in.Rest
	files, err := list(ctx, in)
	if err != nil && needsFile {
		if mistakes := checkOptions(in, nil); mistakes != nil {
			return nil, mistakes
		}
		return nil, err
	}
	if err := checkOptions(in, files); err != nil {
		return nil, err
	}
	found, err := surveyFirst(ctx, in, files, needsFile)
	var missing header.FieldError
	var mistakes diag.List
	switch {
	case errors.As(err, &missing):
		return nil, diag.Errorf(missing.Field.Pos, "%v", err)
	case errors.As(err, &mistakes) || err != nil && needsFile:
		return nil, err
	case !needsFile: // other failures are left to the run, which may never open that file
		return &Description{Fields: slices.Clone(in.Fields)}, nil
	default:
		return describe(in, found, files), nil
	}
}

// surveyFirst surveys the first file that has columns.
func surveyFirst(ctx context.Context, in *plan.Input, files *storage.Listing, needsFile bool) (*source.Survey, error) {
	for i := range files.Len() {
		file := files.At(i)
		if !needsFile && (file.Stream || len(file.Partitions) > 0) {
			break // a stream may keep us waiting, and a partition may be ruled out
		}
		f, shape, err := newShape(in, file, nil)
		if err != nil {
			return nil, err
		}
		shape.Fields = shape.Stored
		found, err := f.Reader.Survey(&source.File{Ctx: ctx, Input: f.Reader.WithDefaults(in), Info: file, Shape: shape, SplitSize: defaultSplitSize, Peek: true, Later: files.From(i + 1)})
		if err != nil || len(found.Fields)+len(found.Leaves) > 0 || !needsFile {
			return found, err
		}
	}
	return &source.Survey{}, nil
}

// Sheets returns the names of the sheets that a workbook shows, or none if it cannot be read.
func Sheets(ctx context.Context, in *plan.Input, file storage.File) []string {
	f, shape, err := newShape(in, file, nil)
	if err != nil || f.Reader.Sheets == nil {
		return nil
	}
	return f.Reader.Sheets(&source.File{Ctx: ctx, Input: in, Info: file, Shape: shape})
}

// describe lists the file's columns, then the declared ones that it does not show, then the folders'.
func describe(in *plan.Input, found *source.Survey, files *storage.Listing) *Description {
	d := &Description{Empty: len(found.Fields) == 0, Leaves: found.Leaves, Tables: found.Tables}
	var folders []storage.Partition
	for file := range files.Briefs() {
		folders = appendNewColumns(folders, file.Partitions)
	}
	declared, listed := map[string]bool{}, map[string]bool{}
	for _, f := range in.Fields {
		declared[f.Column.Name] = true
	}
	add := func(f plan.Field) {
		if !listed[f.Column.Name] {
			listed[f.Column.Name] = true
			d.Fields = append(d.Fields, f)
		}
	}
	for _, f := range found.Fields {
		if !f.Declared && declared[f.Column.Name] {
			// A declared field has taken this column's name for another column, or for a folder.
			if slices.ContainsFunc(folders, func(p storage.Partition) bool { return p.Column == f.Column.Name }) {
				continue
			}
			f.Header = f.Column.Name
			for n := 2; declared[f.Column.Name] || hasField(found, f.Column.Name); n++ {
				f.Column.Name = f.Header + "_" + strconv.Itoa(n)
			}
		}
		add(f)
	}
	for _, f := range in.Fields {
		add(f)
	}
	for _, p := range folders {
		add(source.StringField(source.ValidText(p.Column)))
	}
	return d
}

func hasField(s *source.Survey, name string) bool {
	return slices.ContainsFunc(s.Fields, func(f plan.Field) bool { return f.Column.Name == name })
}

// appendNewColumns appends the folders whose column is not yet among those known.
func appendNewColumns(known, folders []storage.Partition) []storage.Partition {
	for _, p := range folders {
		if !slices.ContainsFunc(known, func(q storage.Partition) bool { return q.Column == p.Column }) {
			known = append(known, p)
		}
	}
	return known
}
