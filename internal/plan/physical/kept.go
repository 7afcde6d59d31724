package physical

import "mrspec/internal/plan"

// Kept gives the rows of a node, which a run with a cache may take from there. No sieve passes it unasked,
// since rows that are kept must not depend on what reads them.
type Kept struct {
	Node *plan.Node
	Rows *Pipeline
}

// How implements Source.
func (*Kept) How() string { return "" }

func (k *Kept) line(number func(*Pipeline) int) string {
	return numbers([]*Pipeline{k.Rows}, "", number)
}
