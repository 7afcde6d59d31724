package local

import "mrspec/internal/io/output"

// Write encodes an output on all workers, and writes it in order.
func (e *engine) Write(s *stream, writer output.Sink) error {
	err := e.drain(s, func(w *worker) sink { return w.orderedSink(writer.NewEncoder().Append, writer.Write, false) })
	if err != nil {
		return err
	}
	return writer.Close()
}
