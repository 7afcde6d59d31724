package plan

import "mrspec/internal/base/diag"

// Path is a place to read or write, with params filled in.
type Path struct {
	Text string // as the job or the command line spells it
	Dir  string // what a relative Text is relative to; never read as a glob
	Pos  diag.Pos
}

// Input says how to read one of a job's inputs. An empty option has the format's default.
type Input struct {
	Name     string
	Pos      diag.Pos
	Paths    []Path
	Database *Database // if not nil, what is read in place of Paths
	Content  []byte    // if not nil, the one file to read in place of Paths
	Format   string    // empty if each file's extension decides
	Keys     []string  // those that the job sets, for a check that the format takes them

	// Fields holds every column that a row has, used or not: those that the job declares, those that
	// the first file's header or the format supplies, and _file, _path, _line and _sheet.
	Fields   []Field
	Declared bool // the job has fields
	Rest     bool
	// CarriedWhole is set if a step or an output takes the rows with all their columns, named or not.
	CarriedWhole bool
	// GuessesHeader takes the likeliest row for the header where that is in doubt. It is for init, which writes its guess out.
	GuessesHeader bool
	// SurveysWhole has a format of trees look for values in all rows of a file, not just the first.
	SurveysWhole bool

	Header      *bool
	Skip        Skip
	Comment     string
	Delimiter   string
	Quote       *string // empty turns quoting off
	Trim        *bool   // nil leaves it to the header
	Pad         bool
	Escape      string
	Starts      string
	Sheet       string // a name, or "*"
	SheetNumber int    // from 1
	Pattern     string
	Encoding    string
	DecimalMark string
	At          string
	Nulls       []string

	SkipBadRows bool
	MaxErrors   int64 // negative for no limit
	Rejects     *Output

	// Prefilter, if set, is true for every row that the job keeps. A file whose
	// column=value folders make it false need not be opened. It may read columns that later operations add.
	Prefilter *Expr
}

// Skip says which rows of each file or sheet are no data.
type Skip struct {
	Top         int
	UnderHeader int  // blank rows do not count
	Bottom      int  // blank rows do not count
	HasBottom   bool // the job states Bottom, even as 0, and so a last row is not suspected of being a total
}

// Field is a column of an input, and where its cells are.
type Field struct {
	Column   Column
	Pos      diag.Pos
	Declared bool     // listed under fields
	Meta     bool     // _file, _path, _line or _sheet
	Keys     []string // those that the job sets

	Header       string // column, as a name
	Number       int    // column, as a number from 1
	Chars, Bytes Range
	At           string
	Format       string
	Zone         string
	Unit         string
	Round        bool
	Greedy       bool
	Optional     bool // null in the files that lack the column

	Guessed       bool   // its type comes from a sample, so a later cell that a number would lose a part of, such as 007, is bad
	PointMayGroup bool   // the field has cells such as 12,5, so 1.234 has two readings
	Watch         *Watch // nil unless the job takes an undeclared column for text, and its first cells left that open
}

// Watch fails a run at a field's first cell that looks like a number or a date.
type Watch struct {
	CodeDigits int    // if not 0, cells of just so many digits pass
	Reason     string // ends the message
}

// Range is a part of a line, from 1 and inclusive. The zero Range is unset.
type Range struct{ First, Last int }
