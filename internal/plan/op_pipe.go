package plan

import (
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/diag"
)

// Pipe hands its rows to another program, and makes the columns of Fields from the lines that come back.
// Each task of the pipeline has a process of its own. So if keys are to stay whole, the rows must come
// from an Aggregate or from a Sort with WholeKeys, with no store or shuffle in between.
type Pipe struct {
	Run []string // the program and its arguments
	Env []string // each NAME=value
	Dir string   // absolute
	Pos diag.Pos

	Shown []string // Run for plans and messages: a word with a secret in it stands as the job writes it

	JSON   bool    // the lines are JSON objects, and not cells with tabs between them
	Sent   Columns // under the names that JSON gives them
	File   Columns // empty, or the path of the row's file: a process then gets the rows of one file, and is told which
	Fields []Field

	Reduces bool // a process gets whole keys
	Single  bool // all rows are one key, whose process runs even if there are none
	Allowed bool // the user has agreed that the job starts programs
}

// Columns returns the columns of Fields.
func (op *Pipe) Columns() Columns {
	columns := make(Columns, len(op.Fields))
	for i, f := range op.Fields {
		columns[i] = f.Column
	}
	return columns
}

// Traits implements Op.
func (*Pipe) Traits() Traits { return Traits{} }

// Reads implements Op.
func (op *Pipe) Reads() []ColumnID { return slices.Concat(op.Sent, op.File).IDs() }

// Describe implements Op.
func (op *Pipe) Describe() string {
	return listedBy(" ", op.Shown, func(word string) string {
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			return strconv.Quote(word)
		}
		return word
	})
}

// Prune implements Op.
func (op *Pipe) Prune(Demand) (Op, bool) { return op, true }

// CheckCommands fails if computing the nodes would start a program without the user's consent.
func CheckCommands(roots ...*Node) error {
	var mistakes diag.List
	for _, node := range WalkWithBodies(roots...) {
		if op, ok := node.Op.(*Pipe); ok && !op.Allowed {
			mistakes.Addf(op.Pos, "step %s would start %s; if you trust this job, add --allow-commands",
				diag.Escape(node.Step), diag.Escape(diag.Shorten(op.Describe())))
		}
	}
	return mistakes.Err()
}
