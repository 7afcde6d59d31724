package local

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/trace"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
)

// sink is one worker's end of a pipeline. All but add may be nil.
type sink struct {
	add       column.Emit
	startTask func()
	// endTask is called even if the task failed: a limit may have been met before that.
	endTask func(failed bool) error
	finish  func() error
	// anyOrder says that a task need not wait for earlier ones, however many rows it has.
	anyOrder bool
	// states is set if the rows go to an aggregate.
	states operator.Resumer
}

// pipeline is the shared state of the workers that drain one stream.
type pipeline struct {
	*sequencer
	engine *engine
	stream *stream

	claims   sync.Mutex
	segment  int
	nextTask int
}

// worker is one goroutine of a pipeline.
type worker struct {
	*pipeline
	task    int
	sink    sink
	readers []reader // for each segment, made on first use
}

// drain runs all tasks of a stream, and closes it. If tasks fail, the error is that of the first in row order.
func (e *engine) drain(s *stream, newSink func(*worker) sink) error {
	defer s.Close()
	p := &pipeline{engine: e, stream: s, sequencer: newSequencer(e.options.WorkerMemory() / 2 * e.options.Workers)}
	var workers sync.WaitGroup
	for range e.options.WorkersFor(s.ReaderMemory) {
		workers.Go(func() {
			w := &worker{pipeline: p, readers: make([]reader, len(s.Segments))}
			w.work(newSink)
		})
	}
	workers.Wait()
	if errors.Is(p.err, errEnough) {
		return nil
	}
	return p.err
}

func (w *worker) work(newSink func(*worker) sink) {
	defer func() {
		if cause := recover(); cause != nil {
			w.fail(-1, fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack()))
		}
	}()
	defer trace.StartRegion(w.engine.ctx, "parallel").End()
	w.sink = newSink(w)
	for {
		r, err := w.claim()
		if r == nil {
			if err == nil && w.sink.finish != nil && !w.failed() {
				err = w.sink.finish()
			}
			w.fail(w.task, err)
			return
		}
		if w.sink.startTask != nil {
			w.sink.startTask()
		}
		err = r.read()
		if w.sink.endTask != nil {
			err = cmp.Or(err, w.sink.endTask(err != nil))
		}
		w.fail(w.task, err)
		w.end(w.task)
	}
}

// claim takes the next task and returns the reader that holds it, or nil if there is none to do.
func (w *worker) claim() (reader, error) {
	w.claims.Lock()
	defer w.claims.Unlock()
	defer trace.StartRegion(w.engine.ctx, "serial").End()
	w.task = w.nextTask
	for ; w.segment < len(w.readers) && !w.failed(); w.segment++ {
		if w.readers[w.segment] == nil {
			w.readers[w.segment] = w.newReader(w.stream.Segments[w.segment])
		}
		found, err := w.readers[w.segment].claim()
		err = cmp.Or(w.engine.ctx.Err(), err)
		if err != nil {
			w.fail(w.task, err) // now, before another worker claims past it
			return nil, err
		}
		if found {
			w.nextTask++
			return w.readers[w.segment], nil
		}
		w.readers[w.segment] = nil
	}
	return nil, nil
}

func (w *worker) newReader(s flow.Segment[readerMaker]) reader {
	work := flow.NewWork(w.engine.ctx, s.Operators, w.engine.options, &w.task, w.stopped, w.sink.add)
	return working{s.Source(w, work.Emit), work}
}

// working is a reader whose tasks end with their operators' work.
type working struct {
	reader
	work *flow.Work
}

func (r working) read() error { return r.work.Run(r.reader.read) }

// stopped fails once the run is cancelled or an earlier task has failed.
func (w *worker) stopped() error {
	if w.overtaken(w.task) {
		return errOvertaken
	}
	return w.engine.ctx.Err()
}

// orderedSink encodes batches on its worker, and has deliver take the bytes in row order.
// With flushFailed, the rows that a task gave before it failed are delivered too.
func (w *worker) orderedSink(encode func([]byte, *column.Batch) ([]byte, error), deliver func([]byte) error, flushFailed bool) sink {
	chunkSize := int(min(w.engine.options.SplitSize, 256<<10))
	var chunk []byte
	flush := func() (err error) {
		if len(chunk) > 0 {
			chunk, err = w.send(w.task, chunk, deliver)
		}
		return err
	}
	return sink{
		add: func(b *column.Batch) (err error) {
			chunk, err = encode(chunk, b)
			if err != nil || len(chunk) < chunkSize {
				return err
			}
			return flush()
		},
		endTask: func(failed bool) error {
			if failed && !flushFailed {
				return nil
			}
			return flush()
		},
	}
}
