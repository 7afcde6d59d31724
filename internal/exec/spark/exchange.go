package spark

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/plan/physical"
)

// Exchange implements flow.Engine. Map tasks combine and sort their rows, and report samples of the keys.
// From those the driver chooses ranges, at which the sorted rows are divided on their way into Spark's shuffle.
func (e *engine) Exchange(x *physical.Exchange, clock *atomic.Int64, inputs ...*stream) (*stream, error) {
	var maps []*result
	for i, s := range inputs {
		_, first := shuffleOf(maps)
		results, err := e.drain(s, first, &mapSink{x, i, clock}, physical.Unlimited, clock)
		if err != nil {
			return nil, err
		}
		maps = append(maps, results...)
	}
	var samples []shuffle.Sample
	var size int64
	for _, r := range maps {
		for _, report := range r.reports {
			samples = append(samples, report.Samples...)
		}
	}
	for _, sample := range samples {
		size += sample.Bytes
	}
	e.stats.ShuffledBytes += size
	cuts := shuffle.Cuts(samples, e.taskSize(size))
	feed, senders := shuffleOf(maps)
	var divided []int
	if len(cuts) > 0 {
		var err error
		divided, err = e.divide(maps, cuts)
		if err != nil {
			return nil, err
		}
		feed.From = divided
	}
	reduces := taskSet{
		reader: &rangeReader{x, clock}, clock: clock,
		tasks: slices.Repeat([]assignment{{Senders: senders}}, len(cuts)+1), feed: feed,
	}
	release := func() {
		e.free(maps...)
		e.freed = append(e.freed, divided...)
	}
	return flow.NewStream(size, release, reduces), nil
}

// divide returns datasets in which the records of the map tasks are addressed to their ranges.
func (e *engine) divide(maps []*result, cuts [][]byte) (datasets []int, err error) {
	number := 0
	for _, r := range maps {
		var tasks []assignment
		for range r.reports {
			tasks = append(tasks, assignment{Number: number, Senders: 1})
			number++
		}
		divided, err := e.run(&dividing{cuts}, tasks, Round{Feed: Feed{From: []int{r.dataset}}, Lazy: true})
		if err != nil {
			return nil, err
		}
		datasets = append(datasets, divided.dataset)
	}
	return datasets, nil
}

// mapSink sends the rows of one input of an exchange as sorted records, all to address 0.
type mapSink struct {
	Exchange *physical.Exchange
	Input    int
	Clock    *atomic.Int64
}

func (s *mapSink) fill(a *attempt, produce func(column.Emit) error) error {
	exchange := operator.NewExchange(s.Exchange)
	runs := shuffle.New(a.space, a.options.ForShuffle(exchange))
	defer runs.Close()
	sorter := runs.NewSorter()
	sorter.StartTask(a.Number)
	mapper := operator.TimedMapper(s.Clock, exchange.NewMapper(s.Input, sorter, a.options.ForTask(a.space)))
	for _, step := range []func() error{
		func() error { return produce(mapper.Add) },
		mapper.EndTask,
		mapper.Finish,
		func() error { return runs.Seal(a.ctx, 1) },
		func() error { return runs.Export(a.ctx, func(records []byte) error { return a.out.send(0, records) }) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	a.report.Samples = runs.Samples(a.Number)
	return a.out.end(0, nil)
}

// dividing addresses a map task's records to their ranges. Each marker says how many records the task has in earlier ranges.
type dividing struct{ Cuts [][]byte }

func (d *dividing) do(a *attempt) error {
	rows := make([]int64, len(d.Cuts)+1)
	err := a.in.inOrder(a.Senders, a.space, func(records []byte) error {
		return shuffle.Divide(records, d.Cuts, func(to int, records []byte, count int64) error {
			rows[to] += count
			return a.out.send(to, records)
		})
	})
	var before int64
	for to := 0; to < len(rows) && err == nil; to++ {
		err = a.out.end(to, binary.AppendVarint(nil, before))
		before += rows[to]
	}
	if err != nil {
		return retry{err} // no one reads the reports of a lazy round
	}
	return nil
}

// rangeReader merges and reduces one range of keys.
type rangeReader struct {
	Exchange *physical.Exchange
	Clock    *atomic.Int64
}

func (r *rangeReader) read(a *attempt, emit column.Emit) error {
	exchange := operator.NewExchange(r.Exchange)
	runs := shuffle.New(a.space, a.options.ForShuffle(exchange))
	defer runs.Close()
	reducer := laterRange{Reducer: exchange.NewReducer(a.options.ForTask(a.space), operator.Untimed(r.Clock, emit))}
	err := a.in.receive(a.Senders, func(f frame) error {
		if !f.marker {
			return runs.Import(f.data, f.place())
		}
		before, _ := binary.Varint(f.data) // 0 without a note
		reducer.rowsBefore += before
		return nil
	})
	if err == nil {
		err = runs.Seal(a.ctx, 1)
	}
	if err != nil {
		return err
	}
	defer operator.Time(r.Clock)()
	return operator.Reduce(a.ctx, runs.NewMerger(), shuffle.Range{}, reducer)
}

// laterRange is a reducer whose shuffle lacks the ranges before its own.
type laterRange struct {
	operator.Reducer
	rowsBefore int64
}

func (r laterRange) Start(int64) { r.Reducer.Start(r.rowsBefore) }
