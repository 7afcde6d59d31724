package local

import (
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/plan/physical"
)

// Exchange implements flow.Engine.
func (e *engine) Exchange(x *physical.Exchange, clock *atomic.Int64, inputs ...*stream) (*stream, error) {
	exchange := operator.NewExchange(x)
	runs := shuffle.New(e.space, e.options.ForShuffle(exchange))
	release := e.track(runs.Close)
	for i, s := range inputs {
		fill := e.mapInto
		if s.Sorted != nil {
			fill = e.mapOnce
		}
		if err := fill(runs, exchange, i, s, clock); err != nil {
			return nil, err
		}
	}
	stop := operator.Time(clock)
	err := runs.Seal(e.ctx, e.options.Workers)
	stop()
	if err != nil {
		return nil, err
	}
	ranges := runs.Ranges(e.options.Workers)
	source := numbered(len(ranges), func(emit column.Emit) func(int) error {
		merger, reducer := runs.NewMerger(), exchange.NewReducer(e.options.ForTask(e.space), operator.Untimed(clock, emit))
		return func(i int) error {
			defer operator.Time(clock)()
			return operator.Reduce(e.ctx, merger, ranges[i], reducer)
		}
	})
	return flow.NewStream(runs.Size(), release, source), nil
}

// mapInto sorts one input of an exchange into runs.
func (e *engine) mapInto(runs *shuffle.Shuffle, exchange operator.Exchange, input int, s *stream, clock *atomic.Int64) error {
	return e.drain(s, func(w *worker) sink {
		sorter := runs.NewSorter()
		mapper := exchange.NewMapper(input, sorter, e.options.ForTask(e.space))
		states, _ := mapper.(operator.Resumer)
		mapper = operator.TimedMapper(clock, mapper)
		return sink{
			add:       mapper.Add,
			startTask: func() { sorter.StartTask(w.task) },
			endTask: func(failed bool) error {
				if failed {
					return nil
				}
				return mapper.EndTask()
			},
			finish:   mapper.Finish,
			anyOrder: true,
			states:   states,
		}
	})
}

// mapOnce is mapInto for rows that come again in each round of a loop.
func (e *engine) mapOnce(runs *shuffle.Shuffle, exchange operator.Exchange, input int, s *stream, clock *atomic.Int64) error {
	defer s.Close()
	if s.Sorted.Runs == nil {
		s.Sorted.Runs = shuffle.New(e.space, e.options.ForShuffle(exchange))
		if err := e.mapInto(s.Sorted.Runs, exchange, input, s, clock); err != nil {
			return err
		}
		if err := s.Sorted.Runs.Seal(e.ctx, e.options.Workers); err != nil {
			return err
		}
	}
	runs.Borrow(s.Sorted.Runs)
	return nil
}
