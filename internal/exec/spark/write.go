package spark

import (
	"bytes"
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan/physical"
)

// Write implements flow.Engine. All tasks encode their rows. A file's bytes then go through the shuffle to
// the one task that writes it, and the driver adopts the files of the attempts that Spark accepted.
func (e *engine) Write(s *stream, w output.Sink) error {
	tasks := 0
	for _, segment := range s.Segments {
		tasks += len(segment.Source.tasks)
	}
	remote := w.Remote(tasks)
	encoded, err := e.drain(s, 0, &outputSink{remote}, physical.Unlimited, nil)
	if err != nil {
		return err
	}
	defer e.free(encoded...)
	adopter, adopts := w.(output.Adopter)
	if !adopts || w.Streams() {
		return e.writeHere(encoded, w)
	}
	feed, senders := shuffleOf(encoded)
	writers := make([]assignment, remote.Shares)
	for share := range writers {
		writers[share] = assignment{Number: share, Senders: senders}
	}
	r, err := e.run(&writing{remote}, writers, Round{Feed: feed})
	if err != nil {
		return err
	}
	e.free(r)
	var written []commit.Written
	for _, report := range r.reports {
		written, err = append(written, report.Written), cmp.Or(err, report.err())
	}
	return cmp.Or(err, adopter.Adopt(written)) // even after a failure, so that the uploads are aborted
}

// writeHere writes what only the driver has, such as standard output.
func (e *engine) writeHere(encoded []*result, w output.Sink) error {
	space := e.options.NewSpace()
	for _, r := range encoded {
		err := e.fetch(r, len(r.reports), func(frames []byte, senders int) error {
			return (&inbox{reader: bytes.NewReader(frames)}).inOrder(senders, space, w.Write)
		})
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// outputSink encodes rows, and addresses them to the tasks that write their files.
type outputSink struct{ Output *output.Remote }

func (s *outputSink) fill(a *attempt, produce func(column.Emit) error) error {
	encoder := s.Output.NewEncoder()
	var chunk []byte
	err := produce(func(b *column.Batch) (err error) {
		chunk, err = encoder.Append(chunk[:0], b)
		if err != nil {
			return err
		}
		return s.Output.Deal(chunk, a.out.send)
	})
	for share := 0; share < s.Output.Shares && err == nil; share++ {
		err = a.out.end(share, nil)
	}
	return err
}

// writing writes one share of an output's files.
type writing struct{ Output *output.Remote }

func (w *writing) do(a *attempt) (err error) {
	a.report.Written, err = w.Output.Write(a.ctx, a.Number, a.options.TempDir, func(write func([]byte) error) error {
		return a.in.inOrder(a.Senders, a.space, write)
	})
	return err
}
