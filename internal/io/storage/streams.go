package storage

import (
	"context"
	"io"
	"os"
	"sync"
)

// Streams are the pipes and the standard input of one program, which reads each of them once.
type Streams struct {
	mu         sync.Mutex
	byLocation map[string]*stream
}

// NewStreams returns those of a program that has read none yet. A nil stdin stands for the process's own.
func NewStreams(stdin io.Reader) *Streams {
	all := &Streams{byLocation: map[string]*stream{}}
	if stdin != nil {
		all.byLocation[Standard] = &stream{location: Standard, source: io.NopCloser(stdin)}
	}
	return all
}

type streamsKey struct{}

// WithStreams returns the context in which a program reads its inputs.
func WithStreams(ctx context.Context, all *Streams) context.Context {
	return context.WithValue(ctx, streamsKey{}, all)
}

func openStream(ctx context.Context, location string, peek bool) (*streamReader, error) {
	all, ok := ctx.Value(streamsKey{}).(*Streams)
	if !ok {
		all = NewStreams(nil)
	}
	s := all.get(location)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken {
		return nil, errReadOnce
	}
	s.taken = !peek
	return &streamReader{ctx: ctx, stream: s, peek: peek}, nil
}

func (all *Streams) get(location string) *stream {
	if location == os.DevNull { // which is empty for everyone
		return &stream{location: location}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byLocation[location] == nil {
		all.byLocation[location] = process.current(location)
	}
	return all.byLocation[location]
}

// processStreams holds the latest stream at each location. Programs share them, because the bytes
// that one has peeked at are gone from the pipe, and another must not miss them.
type processStreams struct {
	mu         sync.Mutex
	byLocation map[string]*stream
	stdin      *os.File // what os.Stdin was for the latest stream at Standard
}

var process = processStreams{byLocation: map[string]*stream{}}

// current returns the stream that is in use at a location, or a new one if the last is done with.
func (p *processStreams) current(location string) *stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	if location == Standard {
		p.byLocation[location] = p.nextStdin()
		return p.byLocation[location]
	}
	info, _ := os.Stat(location) // reading reports what is wrong
	last := p.byLocation[location]
	if last != nil && os.SameFile(last.origin, info) {
		if closed, _ := last.state(); !closed {
			return last
		}
	}
	p.byLocation[location] = &stream{location: location, origin: info}
	return p.byLocation[location]
}

// nextStdin starts anew only where a row starts: with another os.Stdin, or after the end of the last.
func (p *processStreams) nextStdin() *stream {
	fresh := &stream{location: Standard, source: io.NopCloser(os.Stdin)}
	if p.stdin != os.Stdin {
		p.stdin = os.Stdin
		return fresh
	}
	last := p.byLocation[Standard]
	if closed, ended := last.state(); !closed || !ended {
		return last
	}
	fresh.resumed = true
	return fresh
}

// state does not wait for a read in progress, during which the stream is neither.
func (s *stream) state() (closed, ended bool) {
	if !s.mu.TryLock() {
		return false, false
	}
	defer s.mu.Unlock()
	return s.closed, s.ended
}
