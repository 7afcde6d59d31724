// Package job holds a job file as plain data with positions. Package spec fills it, and has checked all that
// needs no name resolved and no param filled in: keys, shapes, choices, ranges, and keys that exclude each other.
package job

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Job is a job file. The params and inputs of those that it includes are merged in.
// Everything keeps the order of the file.
type Job struct {
	Source      *diag.Source
	Included    []*diag.Source
	Includes    []*Job // the files that it names, for their functions and steps; they may include each other
	Dir         string // the job file's folder
	Name        string
	Description string
	Zone        string    // a valid name or offset; empty if the job states none
	Cache       plan.Path // a folder; empty if the job names none
	Params      []*Param
	Functions   []*Function
	Inputs      []*Input // inputs and steps have distinct names
	Steps       []*Step  // at least one, unless there are Mistakes
	Outputs     []*Output
	Tests       []*Test

	// Mistakes lists what is wrong with the file. A job that has any must not run, but can be checked for more.
	// The parts that hold a mistake are marked Broken: they have a name, and nothing else of them can be trusted.
	Mistakes diag.List
}

// Sealed hides a Job from the users of a public type that is defined as Sealed.
type Sealed struct{ job *Job }

// Seal wraps j.
func Seal(j *Job) *Sealed { return &Sealed{j} }

// Unseal returns the job in s.
func Unseal(s *Sealed) *Job { return s.job }

// Name is a name that a job defines or refers to. Text is empty if the job leaves it out.
type Name struct {
	Text string
	Pos  diag.Pos
}

// Param is an entry of params.
type Param struct {
	Name    Name
	Type    column.Type // as declared, or else the default's
	Default *Value      // nil if the param is required; not yet checked against a declared Type
	Broken  bool
}

// Input is an entry of inputs. In the embedded part, paths still hold their ${params},
// Fields lists the declared fields only and without IDs, and Rejects has no Table.
type Input struct {
	plan.Input
	Inline bool  // Rows stands in place of Paths
	Rows   []Row // a column that a row leaves out is null
	Broken bool
}

// Output is an entry of outputs. In the embedded part, Table is nil and Path still holds its ${params}.
type Output struct {
	plan.Output
	Pos      diag.Pos // of its name
	From     Name
	Replaced []Column // the entries of a replace that names its partitions
	Title    plan.Word
	Sheets   []Sheet
	Only     Sheet // the pivot, formats and chart of an output without Sheets
	Broken   bool
}

// Test is an entry of tests.
type Test struct {
	Name   Name
	Params Row
	Given  []Fixture
	Expect []Fixture // at least one, none of them Content
	Broken bool
}

// FixtureKind says how a test spells a table.
type FixtureKind uint8

// The kinds of fixture.
const (
	RowsFixture    FixtureKind = iota // Rows, possibly none
	ContentFixture                    // Content, the text of a file
	PathFixture                       // Path
)

// Fixture is the table that a test gives for an input or a step, or expects of a step.
type Fixture struct {
	Name    Name
	Kind    FixtureKind
	Rows    []Row
	Content string
	Path    plan.Path
}

// Function is an entry of functions.
type Function struct {
	Name   Name
	Args   []Name
	Is     *Expr
	Broken bool
}

// Sheet is an entry of an output's sheets.
type Sheet struct {
	plan.Sheet
	From  Name
	Pivot *plan.Pivot
}
