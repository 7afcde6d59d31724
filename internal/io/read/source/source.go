// Package source describes one file of an input, and the fields that are to be read from it.
package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/plan"
)

// File is one file of an input, and what is to be read from it. It never changes, so workers share it.
type File struct {
	Ctx   context.Context
	Input *plan.Input
	Info  storage.File
	*Shape
	SplitSize int64
	Peek      bool             // for a survey: a stream is not used up
	Later     *storage.Listing // for a survey: the input's files after this one

	// LeavesOut reports whether the job is sure to drop a row that has these cells for the stored fields.
	LeavesOut func(cells []string) bool
	// LooksAround, if set, must be called by a reader whose verdict on this file depends on the input's other files.
	LooksAround func()
}

// Shape is what the files of one format and one set of folder columns have in common.
type Shape struct {
	FormatName string
	Options    []string    // the keys of an input and of its fields that the format takes
	KeepsBlank bool        // a blank line is a row
	KeepsEmpty bool        // an empty string is a value; otherwise it is null
	Signatures []Signature // of all formats, to say what a file is that was taken for text

	// Fields are what the format must supply: the wanted ones, and under on_error: skip all declared ones.
	// Stored are all that the file holds, wanted or not. Neither has meta or folder columns.
	Fields, Stored []plan.Field
	Outside        []plan.Field // the wanted meta and folder columns
	// The last Shadowed of Fields and Stored are the file's own cells, if any, of columns that folders supply.
	Shadowed int
}

// Errorf returns a failure of the file as a whole.
func (s *File) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", diag.Escape(s.Info.Path), fmt.Errorf(format, args...))
}

// Changed returns the failure of a file that is no longer as it was listed.
func (s *File) Changed() error { return storage.Failure("read", s.Info.Path, disk.ErrChanged) }

// ErrorAt returns a failure at a line that no on_error can skip.
func (s *File) ErrorAt(line int64, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", diag.Escape(s.Info.Path), line, fmt.Errorf(format, args...))
}

// Guard names the file in the failure of a format package, or in a panic of the library behind it.
func (s *File) Guard(read func() error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = s.Errorf("the file is damaged: reading it as %s failed with %s", s.FormatName, diag.Quote(fmt.Sprint(crash)))
		}
	}()
	if err := read(); err != nil {
		return s.Errorf("%w", err)
	}
	return nil
}

// ValidText replaces the bytes that are not UTF-8.
func ValidText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// StringField returns an undeclared field.
func StringField(name string) plan.Field {
	return plan.Field{Column: plan.Column{Name: name, Type: column.StringType}}
}

// FolderValue returns the column=value folder that supplies a field.
// A field that says where in the file its cells are is not supplied by a folder.
func FolderValue(partitions []storage.Partition, f plan.Field) (storage.Partition, bool) {
	if !f.Meta && f.Header == "" && f.Number == 0 && f.At == "" && f.Chars.First == 0 && f.Bytes.First == 0 {
		for _, p := range partitions {
			if p.Column == f.Column.Name {
				return p, true
			}
		}
	}
	return storage.Partition{}, false
}

// Survey is what the start of a file shows.
type Survey struct {
	Fields []plan.Field // every column in file order, a declared one as in the file's Fields

	// For init: the nested values of a row, each with its path, and the paths of what may be rows, if the input has no at.
	Leaves []plan.Field
	Tables []string
}

// Measure is an estimate of some rows, made before they are read.
type Measure struct {
	Rows     int64
	MostRows int64 // that there can be; 0 if that is not known
	Memory   int64 // that one worker holds to read them, if that is more than a split
}

// Signature is how the files of a format start.
type Signature struct {
	Magic string
	What  string // what such a file is and how to read it, as in "a Parquet file; set format: parquet"
}

// Takes reports whether the format has a use for an option.
func (s *Shape) Takes(option string) bool { return slices.Contains(s.Options, option) }
