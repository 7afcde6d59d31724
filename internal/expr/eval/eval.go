// Package eval computes typed expressions over column batches.
//
// Every part of an expression gives a whole vector and the rows at which it failed. A failure travels
// with its row, so a guard or a try can drop it, and its message is built only if it reaches the top.
package eval

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// Program computes some expressions. It serves one goroutine.
type Program struct {
	root    *frame
	outputs []*node
	results []*column.Vector
	rows    int // that Each runs at once
}

// maxValues bounds the rows times the parts of the expressions, since every part keeps a vector.
const maxValues = 1 << 20

// New returns a program for batches whose columns are layout.
func New(exprs []*plan.Expr, layout plan.Columns) *Program {
	p := &Program{root: newFrame(nil), results: make([]*column.Vector, len(exprs))}
	c := newCompiler(exprs, layout)
	for _, e := range exprs {
		p.outputs = append(p.outputs, c.compile(e, p.root))
	}
	p.rows = maxValues/(len(c.facts)+1) + 1
	return p
}

// Run returns a vector for each expression, valid until the next Run and while b is.
// On failure the error is that of the first failing row, and the rows before it are right.
// A batch whose computed strings and lists are too large together fails too, which Each avoids.
func (p *Program) Run(b *column.Batch) ([]*column.Vector, *column.RowError) {
	p.root.batch = b
	p.root.begin(b.Len)
	var first *fault
	for i, output := range p.outputs {
		v := output.get()
		p.results[i] = v.vector
		if len(v.faults) > 0 && (first == nil || v.faults[0].row < first.row) {
			first = &v.faults[0]
		}
	}
	if first != nil {
		return p.results, &column.RowError{Row: int(first.row), Err: first.explain()}
	}
	return p.results, nil
}

// Each runs the program on consecutive parts of b, usually one, whose results fit the limit on size,
// and hands each part to use. It stops before a row that fails, and returns that failure, or else use's error.
func (p *Program) Each(b *column.Batch, use func(part *column.Batch, results []*column.Vector) error) (*column.RowError, error) {
	for done, rest := 0, b; ; rest = b.Slice(done, b.Len) {
		if rest.Len > p.rows {
			rest = rest.Slice(0, p.rows)
		}
		results, failure := p.Run(rest)
		if failure == nil {
			done += rest.Len
			if err := use(rest, results); err != nil || done == b.Len {
				return nil, err
			}
			continue
		}
		if failure.Row > 0 {
			computed := column.Batch{Len: rest.Len, Columns: results}
			if err := use(rest.Slice(0, failure.Row), computed.Slice(0, failure.Row).Columns); err != nil {
				return nil, err
			}
		}
		done += failure.Row
		if failure.Row == 0 || !errors.Is(failure.Err, scalar.ErrTooLarge) {
			return &column.RowError{Row: done, Err: failure.Err}, nil
		}
	}
}
