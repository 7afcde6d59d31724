package flow

import (
	"sync/atomic"
	"time"

	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Progress counts the bytes of input, and may be read during the run. Streams add nothing to Total.
type Progress struct{ Read, Total atomic.Int64 }

// Stats is what a run did, as far as it got.
type Stats struct {
	Inputs        []InputStats
	Steps         []StepStats
	Operations    []OperationStats
	SpilledBytes  int64
	ShuffledBytes int64 // of sorted records, between the tasks of a cluster
}

// InputStats describes one input that was read.
type InputStats struct {
	Name     string
	Paths    []string
	Files    int
	Bytes    int64
	Rows     int64
	Skipped  int64
	FirstBad error      // of the skipped rows
	Reuse    *FileReuse // nil without a cache
}

// StepStats describes one step that ran. Rows that a later limit made needless may be missing.
type StepStats struct {
	Name            string
	RowsIn, RowsOut int64
	Reuse           *ResultReuse // nil without a cache
}

// OperationStats describes one join, lookup, aggregate or sort that began.
type OperationStats struct {
	Step, Stage string
	Method      physical.Method
	RowsIn      []int64 // of each input
	RowsOut     int64
	Time        time.Duration // of all workers together, in this operation alone
}

// taken is the method that a run took for a node, and the nanoseconds spent in it.
type taken struct {
	method physical.Method
	clock  atomic.Int64
}

// took notes the method of a node, and returns its clock. Work that has several parts is named after the first.
func (r *Run[S]) took(node *plan.Node, method physical.Method) *atomic.Int64 {
	if r.taken[node] == nil {
		r.taken[node] = &taken{method: method}
	}
	return &r.taken[node].clock
}

func (r *Run[S]) operations() []OperationStats {
	var operations []OperationStats
	for _, node := range plan.Walk(r.plan.Logical.Roots()...) {
		t := r.taken[node]
		if t == nil {
			continue
		}
		stats := OperationStats{Step: node.Step, Stage: node.Stage, Method: t.method, RowsOut: r.rowsOf(node), Time: time.Duration(t.clock.Load())}
		for _, input := range node.Inputs {
			stats.RowsIn = append(stats.RowsIn, r.rowsOf(input))
		}
		operations = append(operations, stats)
	}
	return operations
}

// count adds the counter of one pass over a node's rows.
func (r *Run[S]) count(node *plan.Node, rows *atomic.Int64) {
	node = r.original(node)
	r.rows[node] = append(r.rows[node], rows)
}

func (r *Run[S]) rowsOf(node *plan.Node) (rows int64) {
	for _, pass := range r.rows[r.original(node)] {
		rows = max(rows, pass.Load())
	}
	return rows
}

// Stats returns all but the bytes spilled and shuffled, which the engine knows.
func (r *Run[S]) Stats() *Stats {
	stats := &Stats{Operations: r.operations()}
	for _, t := range r.plan.Logical.Inputs {
		counts := InputStats{Name: t.Name, Rows: r.rowsOf(t.Node), Reuse: r.fileReuse(t.Node)}
		if written, inJob := t.Node.Op.(*plan.Values); inJob { // sieves may have come before their count
			counts.Rows = int64(written.Rows.Len)
		}
		if in := r.inputs[t.Node]; in != nil {
			counts.Files, counts.Bytes, counts.Skipped = in.Files.Len(), in.Size, in.Skipped
			for _, path := range in.Input.Paths {
				counts.Paths = append(counts.Paths, path.Text)
			}
			if in.Input.ReadsDatabase() {
				counts.Paths = []string{in.Input.Database.Address.Text}
			}
			if in.First != nil {
				counts.FirstBad = in.First
			}
		}
		stats.Inputs = append(stats.Inputs, counts)
	}
	for _, t := range r.plan.Logical.Steps {
		stats.Steps = append(stats.Steps, StepStats{t.Name, r.rowsInto(t.Name, t.Node), r.rowsOf(t.Node), r.resultReuse(t)})
	}
	return stats
}

// rowsInto adds up the rows that a step's maps read, leaving out the tables of lookups.
func (r *Run[S]) rowsInto(step string, node *plan.Node) (rows int64) {
	if node.Step != step || len(node.Inputs) == 0 {
		return r.rowsOf(node)
	}
	inputs := node.Inputs
	if node.Op.Traits().RowByRow {
		inputs = inputs[:1]
	}
	for _, input := range inputs {
		rows += r.rowsInto(step, input)
	}
	return rows
}
