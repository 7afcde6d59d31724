package output

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/format"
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
		w := &tableSink{output: loaded(o, new(diag.List)), spool: spool{dir: tempDir, budget: spoolBudget}}
		s.sinks[o], s.tables = w, append(s.tables, w)
		if o.Pivot != nil {
			p := newPivot(o, tempDir, w.openWide)
			s.sinks[o], s.pivots = &batchSink{Output: o, to: p}, append(s.pivots, p)
		}
		targets, addresses = append(targets, database.Target{Output: w.output, Rows: w.rows}), append(addresses, o.Path)
	}
	return files, targets, addresses
}

// loaded returns a copy of an output with the columns that its table is sure to get.
func loaded(o *plan.Output, mistakes *diag.List) *plan.Output {
	copied, table := *o, *o.Table
	copied.Pivot, copied.Table, table.Columns = nil, &table, (&settings{Output: o}).checkPivot(mistakes)
	return &copied
}

func checkTable(o *plan.Output) error {
	var mistakes diag.List
	o = loaded(o, &mistakes)
	if len(mistakes) > 0 {
		return mistakes
	}
	return database.CheckOutput(o)
}

// openWide gives the table the columns of a pivot's result.
func (w *tableSink) openWide(columns plan.Columns) (format.BatchWriter, error) {
	w.output.Table.Columns = columns
	if mistakes, refused := errors.AsType[diag.List](database.CheckOutput(w.output)); refused { // it is the data that does not fit, not the job
		return nil, errors.New(mistakes[0].Message)
	}
	return &encodingWriter{sink: w, encoder: w.NewEncoder()}, nil
}

func (w *tableSink) NewEncoder() Encoder      { return packer{} }
func (w *tableSink) Write(chunk []byte) error { return w.spool.add(&w.queue, chunk) }
func (w *tableSink) Close() error             { return nil }
func (w *tableSink) Streams() bool            { return false }
func (w *tableSink) Remote(int) *Remote       { return &Remote{Output: *w.output, Shares: 1} }

// rows gives what was written.
func (w *tableSink) rows(emit column.Emit) error {
	return w.spool.drain(&w.queue, format.Unpacking(w.output.Table.Columns.Types(), emit))
}
