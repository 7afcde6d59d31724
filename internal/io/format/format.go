// Package format says what the entry of a format holds. Each format has a folder under this one,
// and package formats lists their entries.
package format

import (
	"path"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// Format is the entry of one way to store rows in a file.
type Format struct {
	Name       string
	Extensions []string         // in lower case, with the dot; the first is for the files of an output folder
	Signature  source.Signature // if its files all start alike
	InHadoop   bool             // Hadoop and Hive write it without an extension, so the Signature decides
	Reader     *Reader          // nil if it can only be written
	Writer     *Writer          // nil if it can only be read
}

// Reader is how a format is read.
type Reader struct {
	// Options are the keys of an input and of its fields that apply. A key that no format lists applies to all.
	Options []string
	// Claims, if set, takes the place of the extensions. It is given a name in lower case, without that of a compression.
	Claims func(name string) bool

	Binary     bool // a job file cannot hold its content
	Costly     bool // reading it a second time is worse than keeping its rows
	Remembers  bool // a worker's checks of one file go by what it has met in others
	KeepsBlank bool // a blank line is a row
	FreeForm   bool // it is text, but rows need not start on lines of their own
	KeepsEmpty bool // an empty string is a value; otherwise it is null

	NoHeader bool // its files have none, unless the job says so

	FindsDelimiter bool // each file may have another
	StoresNumbers  bool // it tells numbers from text, cell by cell or column by column
	Typed          bool // a file declares the types of its columns

	// Check, if set, reports what is wrong with options that apply. It opens no file.
	// in.Fields has no meta or folder columns.
	Check func(in *plan.Input, mistakes *diag.List)
	// Survey says what the first file holds. The source's Fields are the declared ones that it must have.
	// Options have been checked. A diag.List is reported even if the input declares all its fields.
	Survey func(src *source.File) (*source.Survey, error)
	// Sheets, if set, names the sheets that a workbook shows.
	Sheets func(src *source.File) []string
	// Columns, if set, names the columns of a format whose files do not.
	Columns func(in *plan.Input) ([]string, error)
	// Measure, if set, says what it takes to read a file, for a format in which its size does not.
	Measure func(src *source.File) (source.Measure, error)
	// Open starts on a file.
	Open func(src *source.File) (decode.Splitter, error)
}

// Reads reports whether a file is in this format by its name, in lower case and without that of a compression.
func (f *Format) Reads(name string) bool {
	if f.Reader.Claims != nil {
		return f.Reader.Claims(name)
	}
	return slices.Contains(f.Extensions, path.Ext(name))
}

// WithDefaults returns the input as this format is to be given it.
func (r *Reader) WithDefaults(in *plan.Input) *plan.Input {
	if !r.NoHeader || in.Header != nil {
		return in
	}
	completed := *in
	completed.Header = new(bool)
	return &completed
}
