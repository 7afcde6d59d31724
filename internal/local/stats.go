package local

import (
	"sync/atomic"

	"mrspec/internal/plan"
)

// Progress counts the bytes of input, and may be read during the run. Streams add nothing to Total.
type Progress struct{ Read, Total atomic.Int64 }

// Stats is what a run did, as far as it got.
type Stats struct {
	Inputs       []InputStats
	Steps        []StepStats
	SpilledBytes int64
}

// InputStats describes one input that was read.
type InputStats struct {
	Name     string
	Paths    []string
	Files    int
	Bytes    int64
	Rows     int64
	Skipped  int64
	FirstBad error // of the skipped rows
}

// StepStats describes one step that ran. Rows that a later limit made needless may be missing.
type StepStats struct {
	Name            string
	RowsIn, RowsOut int64
}

func (e *engine) rowsOf(node *plan.Node) (rows int64) {
	for _, pass := range e.rows[node] {
		rows = max(rows, pass.Load())
	}
	return rows
}

func (e *engine) stats() *Stats {
	stats := &Stats{SpilledBytes: e.space.Spilled.Load()}
	for _, t := range e.plan.Inputs {
		counts := InputStats{Name: t.Name, Rows: e.rowsOf(t.Node)}
		if s := e.scans[t.Node]; s != nil {
			counts.Files, counts.Bytes, counts.Skipped = len(s.files), s.size, s.skipped
			for _, path := range s.input.Paths {
				counts.Paths = append(counts.Paths, path.Text)
			}
			if s.firstBad != nil {
				counts.FirstBad = s.firstBad
			}
		}
		stats.Inputs = append(stats.Inputs, counts)
	}
	for _, t := range e.plan.Steps {
		stats.Steps = append(stats.Steps, StepStats{t.Name, e.rowsInto(t.Name, t.Node), e.rowsOf(t.Node)})
	}
	return stats
}

// rowsInto adds up the rows that a step's maps read, leaving out the tables of lookups.
func (e *engine) rowsInto(step string, node *plan.Node) (rows int64) {
	if node.Step != step || len(node.Inputs) == 0 {
		return e.rowsOf(node)
	}
	inputs := node.Inputs
	if _, ok := node.Op.(*plan.Lookup); ok {
		inputs = inputs[:1]
	}
	for _, input := range inputs {
		rows += e.rowsInto(step, input)
	}
	return rows
}
