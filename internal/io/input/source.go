package input

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// source is one file of an input, and what is to be read from it. It never changes, so workers share it.
type source struct {
	ctx  context.Context
	in   *plan.Input
	file storage.File
	*shape
	splitSize int64
	peek      bool // for a survey: a stream is not used up
}

// shape is what the files of one format and one set of folder columns have in common.
type shape struct {
	formatName string
	options    []string    // the keys of an input and of its fields that the format takes
	keepsBlank bool        // a blank line is a row
	keepsEmpty bool        // an empty string is a value; otherwise it is null
	signatures []signature // of all formats, to say what a file is that was taken for text

	// fields are what the format must supply: the wanted ones, and under on_error: skip all declared ones.
	// stored are all that the file holds, wanted or not. Neither has meta or folder columns.
	fields, stored []plan.Field
	outside        []plan.Field // the wanted meta and folder columns
}

// errorf returns a failure of the file as a whole.
func (s *source) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", diag.Escape(s.file.Path), fmt.Errorf(format, args...))
}

// errorAt returns a failure at a line that no on_error can skip.
func (s *source) errorAt(line int64, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", diag.Escape(s.file.Path), line, fmt.Errorf(format, args...))
}

// guard names the file in the failure of a format package, or in a panic of the library behind it.
func (s *source) guard(read func() error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = s.errorf("the file is damaged: reading it as %s failed with %s", s.formatName, diag.Quote(fmt.Sprint(crash)))
		}
	}()
	if err := read(); err != nil {
		return s.errorf("%w", err)
	}
	return nil
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func stringField(name string) plan.Field {
	return plan.Field{Column: plan.Column{Name: name, Type: column.StringType}}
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

// survey is what the start of a file shows.
type survey struct {
	fields []plan.Field // every column in file order, a declared one as in src.fields
	sample [][]string   // a few rows, with a cell for each of fields; may be short or missing

	warning string
}

// signature is how the files of a format start.
type signature struct {
	magic string
	what  string // what such a file is and how to read it, as in "a Parquet file; set format: parquet"
}

// takes reports whether the format has a use for an option.
func (s *shape) takes(option string) bool { return slices.Contains(s.options, option) }
