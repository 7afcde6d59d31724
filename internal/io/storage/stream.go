package storage

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
)

// streamChunk is the most that one read takes from a stream.
const streamChunk = 256 << 10

var (
	errReadOnce = errors.New("a stream can be read only once; save it to a file first")
	errInOrder  = errors.New("a stream can only be read in order; save it to a file first")
)

// streams remembers what has been taken from each stream of a run.
type streams struct {
	stdin      io.Reader // nil for the process's own
	byLocation sync.Map
}

type streamsKey struct{}

// processStreams serves contexts that WithStdin has not seen.
var processStreams streams

// WithStdin returns the context for a run whose standard input is stdin, and which has read no stream yet.
func WithStdin(ctx context.Context, stdin io.Reader) context.Context {
	return context.WithValue(ctx, streamsKey{}, &streams{stdin: stdin})
}

// A stream stays open between a Peek and the Open that follows it.
type stream struct {
	location string

	mu     sync.Mutex
	taken  bool   // by Open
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

func openStream(ctx context.Context, location string, peek bool) (source, error) {
	all, ok := ctx.Value(streamsKey{}).(*streams)
	if !ok {
		all = &processStreams
	}
	s := &stream{location: location}
	if location == Standard {
		s.source = io.NopCloser(os.Stdin)
		if all.stdin != nil {
			s.source = io.NopCloser(all.stdin)
		}
	}
	if location != os.DevNull { // which is empty for everyone
		known, _ := all.byLocation.LoadOrStore(location, s)
		s = known.(*stream)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken {
		return nil, errReadOnce
	}
	s.taken = !peek
	return &streamReader{ctx: ctx, stream: s, peek: peek}, nil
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
		s.filled, s.err = nil, c.err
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
	s.held, s.err = nil, os.ErrClosed
	if s.filled != nil || s.source == nil {
		return nil
	}
	return s.source.Close()
}
