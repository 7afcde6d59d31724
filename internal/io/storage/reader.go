package storage

import (
	"context"
	"errors"
	"io"
	"os"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/s3"
)

var errChanged = errors.New("it changed while the job was reading it; run again once nothing writes to it")

type source interface {
	io.ReadCloser
	io.ReaderAt
}

// Reader reads one file. Its errors, but for io.EOF, name the file.
type Reader struct {
	path   string
	source source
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
		r.source, err = openStream(ctx, f.Location, peek)
	case s3.IsURL(f.Location):
		r.source, err = s3.Open(ctx, f.Location, f.Size, f.Version)
	default:
		r.source, err = openLocal(f)
	}
	if err != nil {
		return nil, r.failure(err)
	}
	return r, nil
}

// Read reads the file in order.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	return n, r.failure(err)
}

// ReadAt may be called by several goroutines at once. It fails on a stream.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.source.ReadAt(p, offset)
	return n, r.failure(err)
}

// Close fails if the file has changed since it was listed, in which case what was read is not to be trusted.
func (r *Reader) Close() error { return r.failure(r.source.Close()) }

func (r *Reader) failure(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if errors.Is(err, s3.ErrChanged) {
		err = errChanged
	}
	return Failure("read", r.path, err)
}

type localFile struct {
	*disk.File
	listed File
}

func openLocal(f File) (source, error) {
	file, err := disk.Open(f.Location, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return localFile{file, f}, nil
}

// ReadAt reports a file that has shrunk at once, before its cut-off end is taken for a bad row.
func (f localFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	if errors.Is(err, io.EOF) && offset < f.listed.Size && offset+int64(n) < f.listed.Size {
		err = errChanged
	}
	return n, err
}

func (f localFile) Close() error {
	defer f.File.Close()
	info, err := f.Stat()
	if err == nil && localVersion(info) != f.listed.Version {
		return errChanged
	}
	return err
}
