package output

import (
	"context"

	"mrspec/internal/io/storage/commit"
)

const (
	maxFiles = 100_000 // in one output: its partitions times the parts that they use
	fewFiles = 32      // are open at once
)

// fileSink is the Sink for a file, a folder or a stream.
//
// The first few files are written as their rows come. Rows for the others wait in a spool, and Close writes those files
// one by one, so that neither open files nor memory grow with the number of partitions.
type fileSink struct {
	*settings
	ctx    context.Context
	target *commit.Target
	places map[string]*place
	order  []*place
	spool  spool

	share, shares int // if other writers have the rest of the files
}

func newFileSink(ctx context.Context, s *settings, tempDir string) *fileSink {
	return &fileSink{settings: s, ctx: ctx, spool: spool{dir: tempDir, budget: spoolBudget}, places: map[string]*place{}, shares: 1}
}

// place is where the rows of one file go for now.
type place struct {
	name  string
	file  *file // nil while the rows wait in queue
	queue queue
}

func (w *fileSink) Streams() bool { return w.target.Streams() }

func (w *fileSink) Write(chunk []byte) error {
	for len(chunk) > 0 {
		var name, rows []byte
		if w.routed() {
			name, chunk = cutCounted(chunk)
			rows, chunk = cutCounted(chunk)
		} else {
			name, rows, chunk = []byte(w.partName(0)), chunk, nil
		}
		p, err := w.place(name)
		switch {
		case err != nil:
		case p.file != nil:
			err = p.file.write(rows)
		default:
			err = w.spool.add(&p.queue, rows)
		}
		if err != nil {
			return w.failure(err)
		}
	}
	return nil
}

func (w *fileSink) place(name []byte) (*place, error) {
	if p := w.places[string(name)]; p != nil {
		return p, nil
	}
	if len(w.places) == maxFiles {
		return nil, errTooManyFiles()
	}
	p := &place{name: string(name)}
	w.places[p.name], w.order = p, append(w.order, p)
	var err error
	// A format that compresses holds megabytes for each open file.
	if len(w.order) == 1 || len(w.order) <= fewFiles && !w.format.Writer.HoldsRows && w.compression == "" {
		p.file, err = w.create(p.name)
	}
	return p, err
}

func (w *fileSink) Close() error {
	defer w.spool.close()
	if len(w.partitions) == 0 { // every part exists, however empty
		for part := w.share; part < max(w.Parts, 1); part += w.shares {
			if _, err := w.place([]byte(w.partName(part))); err != nil {
				return w.failure(err)
			}
		}
	}
	for _, p := range w.order {
		if err := w.finish(p); err != nil {
			return w.failure(err)
		}
	}
	return nil
}

func (w *fileSink) finish(p *place) error {
	if f := p.file; f != nil {
		p.file = nil // frees its buffers
		return f.close()
	}
	f, err := w.create(p.name)
	if err != nil {
		return err
	}
	if err := w.spool.drain(&p.queue, f.write); err != nil {
		return err
	}
	return f.close()
}
