// Package unpack opens the bytes of a file, and decompresses them.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
)

// Content is a file's bytes after decompression. Its errors name the file.
type Content struct {
	io.Reader
	At    io.ReaderAt  // nil unless the bytes can be read in any order; then there are file.Size of them
	Taken func() int64 // how many stored bytes have been read so far
	Close func() error
}

// Open opens a file, and unpacks it if its name says so.
func Open(src *source.File) (*Content, error) {
	if src.Input.Content != nil {
		r := bytes.NewReader(src.Input.Content)
		return &Content{Reader: r, At: r, Taken: r.Size, Close: func() error { return nil }}, nil
	}
	open := storage.Open
	if src.Peek {
		open = storage.Peek
	}
	r, err := open(src.Ctx, src.Info)
	if err != nil {
		return nil, err
	}
	stored := &watchedReader{Reader: r}
	c := &Content{Reader: stored, Taken: stored.count.Load, Close: r.Close}
	switch compression := CompressionOf(src.Info.Name); {
	case compression != "":
		inflater := &inflater{src: src, compression: compression, stored: stored}
		c.Reader = inflater
		c.Close = func() error {
			inflater.release()
			return r.Close()
		}
	case !src.Info.Stream:
		c.At = r
	}
	return c, nil
}

// CompressionOf returns the extension that marks a file as compressed, in lower case, or "".
func CompressionOf(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".gz", ".zst", ".bz2":
		return extension
	default:
		return ""
	}
}

// watchedReader tells a failure to read from a fault in what was read.
type watchedReader struct {
	io.Reader
	count atomic.Int64
	err   error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// inflater decompresses a file, starting with the first Read.
type inflater struct {
	src         *source.File
	compression string
	stored      *watchedReader
	plain       io.Reader
}

func (f *inflater) Read(p []byte) (n int, err error) {
	if f.plain == nil {
		f.plain, err = f.start()
	}
	if err == nil {
		n, err = f.plain.Read(p)
	}
	switch {
	case f.stored.err != nil:
		return n, f.stored.err
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case f.stored.count.Load() == 0:
		return 0, io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, f.src.Errorf("the compressed data is cut off; fetch or write the file again")
	default:
		return n, f.src.Errorf("the file is damaged, or is not the %s file that its name says (%w)", f.compression, err)
	}
}

func (f *inflater) start() (io.Reader, error) {
	switch f.compression {
	case ".gz":
		r, err := gzip.NewReader(bufio.NewReaderSize(f.stored, 128<<10))
		if err != nil {
			return nil, err
		}
		return r, nil
	case ".zst":
		return zstd.NewReader(f.stored, zstd.WithDecoderConcurrency(1))
	default:
		return bzip2.NewReader(f.stored), nil
	}
}

func (f *inflater) release() {
	if decoder, ok := f.plain.(*zstd.Decoder); ok {
		decoder.Close()
	}
}
