package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
)

// streamChunk is the most that one read takes from a stream.
const streamChunk = 256 << 10

var (
	errReadOnce = errors.New("a stream can be read only once; save it to a file first")
	errInOrder  = errors.New("a stream can only be read in order; save it to a file first")
)

// A stream stays open between a Peek and the Open that follows it.
type stream struct {
	location string
	origin   fs.FileInfo // of the pipe at location, when it was first asked for
	resumed  bool        // standard input that an earlier program has read to its end

	mu     sync.Mutex
	taken  bool   // by Open
	closed bool   // by the reader that took it
	ended  bool   // the source has given all that it had
	held   []byte // read from the source, and not yet consumed
	err    error  // what follows held
	filled chan chunk

	// While filled is not nil, these belong to the goroutine that will send on it.
	source io.ReadCloser
	buffer []byte
}

type chunk struct {
	data []byte
	err  error
}

// fill adds to held. The system calls run aside, because nothing interrupts them if the other end is silent.
func (s *stream) fill(ctx context.Context) error {
	if s.filled == nil {
		filled := make(chan chunk, 1)
		s.filled = filled
		go func() { filled <- s.next() }()
	}
	select {
	case c := <-s.filled:
		s.filled, s.err, s.ended = nil, c.err, errors.Is(c.err, io.EOF)
		if s.resumed && s.ended && len(c.data) == 0 { // nothing new has come, which is not an empty input
			s.err = errReadOnce
		}
		s.resumed = s.resumed && len(c.data) == 0
		if s.taken && len(s.held) == 0 {
			s.held = c.data // consumed before the buffer is filled again
		} else {
			s.held = append(s.held, c.data...)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *stream) next() chunk {
	if s.source == nil {
		file, err := os.Open(s.location)
		if err != nil {
			return chunk{err: err}
		}
		s.source = file
	}
	if s.buffer == nil {
		s.buffer = make([]byte, streamChunk)
	}
	n, err := s.source.Read(s.buffer)
	return chunk{s.buffer[:n], err}
}

type streamReader struct {
	ctx    context.Context
	stream *stream
	peek   bool
	offset int // into held; only a peek moves it
}

func (r *streamReader) Read(p []byte) (int, error) {
	s := r.stream
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.peek && s.taken {
		return 0, errReadOnce
	}
	for r.offset == len(s.held) {
		if s.err != nil {
			return 0, s.err
		}
		if err := s.fill(r.ctx); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.held[r.offset:])
	if r.peek {
		r.offset += n
	} else {
		s.held = s.held[n:]
	}
	return n, nil
}

func (*streamReader) ReadAt([]byte, int64) (int, error) { return 0, errInOrder }

// Close does not wait for a Read in progress, and then leaves the source to the garbage collector.
func (r *streamReader) Close() error {
	s := r.stream
	if r.peek || !s.mu.TryLock() {
		return nil
	}
	defer s.mu.Unlock()
	s.held, s.err, s.closed = nil, os.ErrClosed, true
	if s.filled != nil || s.source == nil {
		return nil
	}
	return s.source.Close()
}
