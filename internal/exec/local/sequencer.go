package local

import (
	"context"
	"errors"
	"math"
	"runtime/trace"
	"sync"
	"sync/atomic"
)

var (
	// errEnough ends a pipeline whose limit is met.
	errEnough = errors.New("enough rows")
	// errOvertaken ends a task that comes after a failure. It never reaches the user.
	errOvertaken = errors.New("an earlier task failed")
)

// sequencer delivers the bytes of parallel tasks in task order, and keeps the failure that comes first in that order.
// The first unfinished task, the head, delivers its own bytes. Later ones queue theirs, and wait if there are too many.
type sequencer struct {
	mu      sync.Mutex
	changed sync.Cond

	head       int
	delivering bool
	queues     map[int]*queue
	queued     int
	maxQueued  int
	spare      [][]byte

	failedTask atomic.Int64
	err        error
}

type queue struct {
	chunks []chunk
	ended  bool
}

type chunk struct {
	data    []byte
	deliver func([]byte) error
}

func newSequencer(maxQueued int) *sequencer {
	s := &sequencer{queues: map[int]*queue{}, maxQueued: min(maxQueued, 1<<30)}
	s.changed.L = &s.mu
	s.failedTask.Store(math.MaxInt64)
	return s
}

func (s *sequencer) failed() bool { return s.failedTask.Load() < math.MaxInt64 }

func (s *sequencer) overtaken(task int) bool { return s.failedTask.Load() < int64(task) }

// fail records a task's error, if it has one.
func (s *sequencer) fail(task int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && int64(task) < s.failedTask.Load() {
		s.setFailure(task, err)
	}
}

func (s *sequencer) setFailure(task int, err error) {
	s.err = err
	s.failedTask.Store(int64(task))
	s.changed.Broadcast()
}

func (s *sequencer) queueOf(task int) *queue {
	if s.queues[task] == nil {
		s.queues[task] = &queue{}
	}
	return s.queues[task]
}

// send takes data, to be given to deliver in its turn, and returns an empty buffer in exchange.
func (s *sequencer) send(task int, data []byte, deliver func([]byte) error) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.queued > s.maxQueued && (task != s.head || s.delivering) && task >= s.head && !s.overtaken(task) {
		s.changed.Wait()
	}
	if task < s.head || s.overtaken(task) {
		return data[:0], errOvertaken
	}
	q := s.queueOf(task)
	q.chunks = append(q.chunks, chunk{data, deliver})
	s.queued += cap(data)
	s.advance()
	if task < s.head {
		return nil, errOvertaken
	}
	if last := len(s.spare) - 1; last >= 0 {
		data, s.spare = s.spare[last], s.spare[:last]
		return data[:0], nil
	}
	return make([]byte, 0, cap(data)), nil
}

// end says that a task will send no more.
func (s *sequencer) end(task int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queueOf(task).ended = true
	s.advance()
}

// advance delivers whatever is due, unless another goroutine is at it.
func (s *sequencer) advance() {
	if s.delivering {
		return
	}
	s.delivering = true
	defer s.changed.Broadcast()
	for !s.overtaken(s.head) {
		q := s.queueOf(s.head)
		if len(q.chunks) == 0 {
			if !q.ended {
				break
			}
			delete(s.queues, s.head)
			s.head++
			continue
		}
		next := q.chunks[0]
		q.chunks = q.chunks[1:]
		// These bytes come before any failure of their own task, so a failure to deliver them replaces that.
		if err := s.deliver(next); err != nil && !s.overtaken(s.head) {
			s.setFailure(s.head, err)
			s.head++
		}
		s.queued -= cap(next.data)
		s.spare = append(s.spare, next.data)
		s.changed.Broadcast()
	}
	s.delivering = false
}

func (s *sequencer) deliver(c chunk) error {
	s.mu.Unlock()
	defer s.mu.Lock()
	defer trace.StartRegion(context.Background(), "serial").End()
	return c.deliver(c.data)
}
