package storage

import (
	"context"
	"errors"
	"io"
)

// content is the bytes of an open file.
type content interface {
	io.ReadCloser
	io.ReaderAt
}

// Reader reads one file. Its errors, but for io.EOF, name the file.
type Reader struct {
	path    string
	content content
}

// Open opens f for reading until ctx ends. A stream can be opened once.
func Open(ctx context.Context, f File) (*Reader, error) { return open(ctx, f, false) }

// Peek is Open for a look at the start of f. What it reads of a stream stays in memory,
// and the next Peek or Open starts from the first byte again.
func Peek(ctx context.Context, f File) (*Reader, error) { return open(ctx, f, true) }

func open(ctx context.Context, f File, peek bool) (*Reader, error) {
	r := &Reader{path: f.Path}
	if f.Location == Standard {
		r.path = "standard input"
	}
	var err error
	switch {
	case f.Stream:
		r.content, err = openStream(ctx, f.Location, peek)
	case f.IsMember():
		r.content, err = openMember(ctx, f)
	default:
		r.content, err = backendOf(f.Location).open(ctx, f)
	}
	if err != nil {
		return nil, r.failure(err)
	}
	return r, nil
}

// Read reads the file in order.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	return n, r.failure(err)
}

// ReadAt may be called by several goroutines at once. It fails on a stream.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.content.ReadAt(p, offset)
	return n, r.failure(err)
}

// Close fails if the file has changed since it was listed, in which case what was read is not to be trusted.
func (r *Reader) Close() error { return r.failure(r.content.Close()) }

func (r *Reader) failure(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return Failure("read", r.path, err)
}
