package input

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// format is a way of storing rows in a file.
type format struct {
	name       string
	extensions []string // in lower case, with the dot
	options    []string // the keys of an input and of its fields that apply, besides those that always do
	binary     bool     // a job file cannot hold its content
	costly     bool     // reading it a second time is worse than keeping its rows
	keepsBlank bool     // a blank line is a row
	freeForm   bool     // it is text, but rows need not start on lines of their own
	keepsEmpty bool     // an empty string is a value; otherwise it is null

	// check, if set, reports what is wrong with options that apply. It opens no file.
	// in.Fields has no meta or folder columns.
	check func(in *plan.Input, mistakes *diag.List)
	// survey says what the first file holds. src.fields are the declared fields that it must have.
	// Options have been checked. A diag.List is reported even if the input declares all its fields.
	survey func(src *source) (*survey, error)
	// open starts on a file.
	open func(src *source) (splitter, error)
	// newCutter is set if a row is a line, and then open is openLines; or a JSON record.
	newCutter func(src *source) lineCutter
}

func (f *format) takes(option string) bool { return slices.Contains(f.options, option) }

// formats is a function because the formats' code refers back to it.
func formats() []*format {
	return []*format{
		delimitedFormat("csv", ","), delimitedFormat("tsv", "\t"), whitespaceFormat(),
		linesFormat(), keyValueFormat(), fixedFormat(), regexFormat(),
		jsonLinesFormat(), jsonFormat(),
		xlsFormat(), xlsxFormat(), parquetFormat(),
	}
}

// splitter cuts one file into splits.
type splitter interface {
	// next returns the file's next split, or nil. It has one caller at a time and should be quick:
	// failures, and work that takes time, belong in the split's read.
	next() *Split
	// close is called once: when next has returned nil and all splits have been read, or when reading is given up.
	close() error
}

// survey is what the start of a file shows.
type survey struct {
	fields []plan.Field // every column in file order, a declared one as in src.fields
	sample [][]string   // a few rows, with a cell for each of fields; may be short or missing

	warning string
}

// formatOf returns the format that a file of this name is read in.
func formatOf(in *plan.Input, name string) (*format, error) {
	f, err := storedFormat(in, name)
	if err == nil && f.binary && in.Content != nil {
		return formats()[0], nil
	}
	return f, err
}

// extensionOf returns a name's extension under that of its compression, in lower case.
func extensionOf(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), compressionOf(name)))
}

// storedFormat returns the format of the job's own file of this name, whatever a test gives in its place.
func storedFormat(in *plan.Input, name string) (*format, error) {
	extension := extensionOf(name)
	var names []string
	for _, f := range formats() {
		if f.name == in.Format || in.Format == "" && slices.Contains(f.extensions, extension) {
			return f, nil
		}
		names = append(names, f.name)
	}
	if in.Format != "" {
		return nil, fmt.Errorf("unknown format %s%s", diag.Quote(in.Format), diag.Suggest(in.Format, names))
	}
	return nil, fmt.Errorf("the name %s does not tell its format; give input %s a format: one of %s",
		diag.Quote(name), diag.Quote(in.Name), diag.Choices(names))
}
