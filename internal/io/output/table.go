package output

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/database"
	"mrspec/internal/plan"
)

// tableSink is the Sink for a table of a database. Its rows wait in a spool until the commit,
// so that no lock is held while the job runs, which may well be reading that database.
type tableSink struct {
	output *plan.Output
	spool  spool
	queue  queue
}

// takeTables gives a sink to each output that goes to a database, and returns the others.
func (s *Set) takeTables(outputs []*plan.Output, tempDir string) (files []*plan.Output, targets []database.Target, addresses []plan.Path) {
	for _, o := range outputs {
		if o.Database == nil {
			files = append(files, o)
			continue
		}
		w := &tableSink{output: o, spool: spool{dir: tempDir, budget: spoolBudget}}
		s.sinks[o], s.tables = w, append(s.tables, w)
		targets, addresses = append(targets, database.Target{Output: o, Rows: w.rows}), append(addresses, o.Path)
	}
	return files, targets, addresses
}

func (w *tableSink) NewEncoder() Encoder      { return packer{} }
func (w *tableSink) Write(chunk []byte) error { return w.spool.add(&w.queue, chunk) }
func (w *tableSink) Close() error             { return nil }
func (w *tableSink) Streams() bool            { return false }
func (w *tableSink) Remote(int) *Remote       { return &Remote{Output: *w.output, Shares: 1} }

// rows gives what was written.
func (w *tableSink) rows(emit column.Emit) error {
	return w.spool.drain(&w.queue, unpacking(w.output.Table.Columns.Types(), emit))
}
