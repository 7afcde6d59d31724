package physical

import (
	"fmt"
	"math"

	"mrspec/internal/plan"
)

// Source is where the rows of a pipeline come from: a pointer to a type in this package.
// Those named Choice hold several methods, of which a run takes one.
type Source interface {
	// How tells people the method, or nothing if there is only one.
	How() string
	// line is the source in a listing. number lists a pipeline that it reads, and returns its number.
	line(number func(*Pipeline) int) string
}

// Scan reads an input.
type Scan struct {
	Node    *plan.Node
	Input   *plan.Input
	Readers int
}

// How implements Source.
func (*Scan) How() string { return "" }

func (s *Scan) line(func(*Pipeline) int) string { return "read " + s.Input.Name }

// Values gives rows that are written in the job, in the layout of Op.Columns.
type Values struct {
	Node *plan.Node
	Op   *plan.Values
}

// How implements Source.
func (*Values) How() string { return "" }

func (v *Values) line(func(*Pipeline) int) string { return "rows of " + v.Node.Step }

// Concat gives the rows of each part in turn. All have one layout.
type Concat struct{ Parts []*Pipeline }

// How implements Source.
func (*Concat) How() string { return "" }

func (c *Concat) line(number func(*Pipeline) int) string { return numbers(c.Parts, " then ", number) }

// Unlimited is the limit that keeps all rows.
const Unlimited = math.MaxInt64

// Store runs a pipeline once, and keeps its first Limit rows until all Readers have had them.
type Store struct {
	Rows    *Pipeline
	Columns plan.Columns
	Limit   int64
	Readers int
	// Assertion, if set, is checked once all rows are there.
	Assertion *Assertion
}

// How implements Source.
func (*Store) How() string { return "" }

func (s *Store) line(number func(*Pipeline) int) string {
	if s.Limit == Unlimited {
		return fmt.Sprintf("#%d", number(s.Rows))
	}
	return fmt.Sprintf("first %d of #%d", s.Limit, number(s.Rows))
}

// RereadChoice serves the several readers of an input. Each runs Stored.Rows for itself if the
// input's files are cheap to read again; otherwise they share Stored.
type RereadChoice struct {
	Scan   *Scan
	Stored *Store
}

// How implements Source.
func (c *RereadChoice) How() string {
	return fmt.Sprintf("read %d times if that is cheap, else once and stored; settled at run time by its files", c.Scan.Readers)
}

func (c *RereadChoice) line(number func(*Pipeline) int) string { return c.Scan.line(number) }
