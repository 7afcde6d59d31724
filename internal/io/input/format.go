package input

import (
	"path"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// format is the entry of one way to store rows in a file.
type format struct {
	name       string
	extensions []string      // in lower case, with the dot; the first is for the files of an output folder
	signature  signature     // if its files all start alike
	reader     *formatReader // nil if it can only be written
}

// formatReader is how a format is read.
type formatReader struct {
	// options are the keys of an input and of its fields that apply. A key that no format lists applies to all.
	options []string
	// claims, if set, takes the place of the extensions. It is given a name in lower case, without that of a compression.
	claims func(name string) bool

	binary     bool // a job file cannot hold its content
	costly     bool // reading it a second time is worse than keeping its rows
	keepsBlank bool // a blank line is a row
	freeForm   bool // it is text, but rows need not start on lines of their own
	keepsEmpty bool // an empty string is a value; otherwise it is null

	// check, if set, reports what is wrong with options that apply. It opens no file.
	// in.Fields has no meta or folder columns.
	check func(in *plan.Input, mistakes *diag.List)
	// survey says what the first file holds. The source's Fields are the declared ones that it must have.
	// Options have been checked. A diag.List is reported even if the input declares all its fields.
	survey func(src *source) (*survey, error)
	// open starts on a file.
	open func(src *source) (splitter, error)
}

// reads reports whether a file is in this format by its name, in lower case and without that of a compression.
func (f *format) reads(name string) bool {
	if f.reader.claims != nil {
		return f.reader.claims(name)
	}
	return slices.Contains(f.extensions, path.Ext(name))
}
