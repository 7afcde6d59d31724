// Package spark is the engine for a cluster. Apache Spark schedules, shuffles and retries; the tasks that it
// runs are this program, on the same code as the local engine's workers.
//
// Each pipeline of a plan becomes a round of tasks. A file here holds both halves of one kind of work:
// what the driver asks for, as methods of engine, and what a task does, as methods that take an attempt.
package spark

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/memory"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

const (
	defaultMemory   = 1 << 30  // of a task
	defaultTaskSize = 32 << 20 // bytes of input, or of a shuffle
	// mostTasks bounds a round, because a shuffle has a stream for each pair of tasks.
	mostTasks = 4096
	// broadcastMemory is what the tables of a pipeline's lookups and joins may take in each task.
	broadcastMemory = 128 << 20
)

// engine is the driver's state of one run.
type engine struct {
	ctx     context.Context
	cluster Cluster
	options flow.Options

	pieces     map[*flow.Input][]input.Piece
	rejects    map[*flow.Input]*result
	broadcasts map[*plan.Node]*broadcast
	freed      []int
	stats      flow.Stats // only the bytes
}

// taskSet is the tasks that read some rows.
type taskSet struct {
	reader  reader
	tasks   []assignment
	feed    Feed
	clock   *atomic.Int64 // of the reader, if it has one
	counted *flow.Input   // whose bad rows they count, if any
	once    bool          // after their round, they could read other rows
}

type stream = flow.Stream[taskSet]

// result is a round that has run.
type result struct {
	dataset int
	reports []*report
	kept    bool // it holds rejects, which are written last
}

// Run is local.Run on a cluster. Of the options, Memory and TempDir are each task's, SplitSize is how much a task takes, and Workers is unused.
func Run(ctx context.Context, cluster Cluster, p *plan.Plan, options flow.Options) (*flow.Stats, error) {
	options.Workers, options.Memory = 1, cmp.Or(options.Memory, defaultMemory)
	options.SplitSize = cmp.Or(options.SplitSize, defaultTaskSize)
	e := &engine{
		ctx: ctx, cluster: cluster, options: options.WithDefaults(),
		pieces: map[*flow.Input][]input.Piece{}, rejects: map[*flow.Input]*result{}, broadcasts: map[*plan.Node]*broadcast{},
	}
	e.options.Sift = flow.SiftNever // the executors hold the rows, and get a plan that is plain data
	run := flow.New(ctx, p, e.options, memory.NewBudget(min(options.Memory/8, broadcastMemory)), e)
	err := run.WriteOutputs()
	stats := run.Stats()
	stats.SpilledBytes, stats.ShuffledBytes = e.stats.SpilledBytes, e.stats.ShuffledBytes
	return stats, err
}

// taskSize returns how many of these bytes one task should get.
func (e *engine) taskSize(total int64) int64 { return max(e.options.SplitSize, total/mostTasks+1) }

// run completes a round with its tasks, and runs it.
func (e *engine) run(w work, tasks []assignment, round Round) (*result, error) {
	if len(tasks) == 0 {
		return &result{}, nil
	}
	o := e.options
	round.Stage, round.Memory = messageFrame(&stage{w, o.Memory, o.SplitSize, o.TempDir, o.Combine}, 0), o.Memory
	round.Free, e.freed = e.freed, nil
	_, outlines := w.(*outlining)
	var total, done int64
	for i := range tasks {
		var weight int64
		if !outlines {
			weight = tasks[i].Piece.Bytes()
		}
		round.Tasks, round.Weights, total = append(round.Tasks, messageFrame(&tasks[i], 0)), append(round.Weights, weight), total+weight
	}
	progress := func(weight int64) {
		weight = max(done, min(weight, total)) // a task that ran twice counts twice
		o.Progress.Read.Add(weight - done)
		done = weight
	}
	dataset, frames, err := e.cluster.Run(e.ctx, round, progress)
	if err != nil {
		return nil, err
	}
	progress(total)
	r, in := &result{dataset: dataset}, &inbox{reader: bytes.NewReader(frames)}
	for !round.Lazy && len(r.reports) < len(tasks) {
		report, err := readMessage[report](in)
		if err != nil {
			return nil, err
		}
		r.reports = append(r.reports, report)
		e.stats.SpilledBytes += report.Spilled
	}
	return r, nil
}

// free lets the cluster drop the frames of rounds that nothing will read again.
func (e *engine) free(results ...*result) {
	for _, r := range results {
		if len(r.reports) > 0 && !r.kept {
			e.freed = append(e.freed, r.dataset)
		}
	}
}

// drain runs a round for each segment of a stream, numbering the tasks from first, and closes the stream.
// It goes through the reports in row order, and stops at the first failure, or without it once there are enough rows.
// With a failure, it returns the results up to the task that failed. clock is that of the sink, if it has one.
func (e *engine) drain(s *stream, first int, to sink, enough int64, clock *atomic.Int64) (results []*result, err error) {
	defer s.Close()
	for _, segment := range s.Segments {
		if len(segment.Source.tasks) == 0 {
			continue
		}
		p := e.newPipeline(segment, to, clock)
		tasks := slices.Clone(segment.Source.tasks)
		for i := range tasks {
			tasks[i].Number = first
			first++
		}
		r, err := e.run(p, tasks, Round{Feed: segment.Source.feed, Checkpoint: s.EndsHistory || segment.Source.once})
		if err != nil {
			return results, err
		}
		results = append(results, r)
		counted := segment.Source.counted
		if counted != nil && counted.Rejects != nil {
			e.rejects[counted], r.kept = r, true
		}
		for i, report := range r.reports {
			for j, count := range report.Counts {
				p.Counters[j].Add(count)
			}
			if counted != nil {
				if err := e.countBad(counted, p, tasks[i], report); err != nil {
					r.reports = r.reports[:i+1]
					return results, err
				}
			}
			enough -= report.Rows
			if enough <= 0 {
				return results, nil
			}
			if err := report.err(); err != nil {
				r.reports = r.reports[:i+1]
				return results, err
			}
		}
	}
	return results, nil
}

// shuffleOf returns the feed of tasks that get what some rounds addressed to them, and how many tasks those had.
func shuffleOf(results []*result) (feed Feed, senders int) {
	for _, r := range results {
		feed.From, senders = append(feed.From, r.dataset), senders+len(r.reports)
	}
	feed.Shuffled = true
	return feed, senders
}

// fetchBatch is about how much of a dataset the driver holds at a time.
const fetchBatch = 64 << 20

// fetch brings the frames of a round's first tasks to the driver, and gives them to take with the number of their senders.
func (e *engine) fetch(r *result, tasks int, take func(frames []byte, senders int) error) error {
	var partitions []int
	var size int64
	for i, report := range r.reports[:tasks] {
		if report.Bytes > 0 {
			partitions, size = append(partitions, i), size+report.Bytes
		}
		if size >= fetchBatch || size > 0 && i == tasks-1 {
			frames, err := e.cluster.Fetch(e.ctx, r.dataset, partitions)
			if err == nil {
				err = take(frames, len(partitions))
			}
			if err != nil {
				return err
			}
			partitions, size = nil, 0
		}
	}
	return nil
}
