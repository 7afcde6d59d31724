package local

import "mrspec/internal/plan"

// write encodes an output on all workers, and writes it in order.
func (e *engine) write(o *plan.Output) error {
	s, err := e.open(o.Table.Node)
	if err != nil {
		return err
	}
	writer := e.outputs.Writer(o)
	err = e.drain(s.selecting(o.Table.Node.Columns, o.Layout()), func(w *worker) sink {
		return w.orderedSink(writer.NewEncoder().Append, writer.Write, false)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
