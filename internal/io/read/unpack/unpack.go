// Package unpack opens the bytes of a file, and decompresses them.
package unpack

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync/atomic"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
)

// Content is a file's bytes after decompression. Its errors name the file.
type Content struct {
	io.Reader
	At    io.ReaderAt  // nil unless the bytes can be read in any order; then there are as many as the file's Size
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
	if member := src.Info.Member; src.Info.IsMember() {
		if member.Deflated {
			c.Reader = newInflater(src, codec.Flate, stored)
		}
		stored = &watchedReader{Reader: &checkedMember{Reader: c.Reader, src: src}}
		c.Reader = stored
	}
	switch kind := codec.Of(src.Info.Name); {
	case kind != codec.None:
		c.Reader = newInflater(src, kind, stored)
	case !src.Info.Stream && !src.Info.IsMember():
		c.At = r
	}
	return c, nil
}

// IsPacked reports whether a file can only be read in order, because it is compressed or in an archive.
func IsPacked(file storage.File) bool { return file.IsMember() || codec.Of(file.Name) != codec.None }

// Memory returns what it takes to unpack a file, if that is more than some buffers.
func Memory(src *source.File) int64 {
	if codec.Of(src.Info.Name) != codec.XZ || src.Info.IsMember() {
		return 0
	}
	r, err := storage.Peek(src.Ctx, src.Info)
	if err != nil {
		return 0 // reading the file meets it again
	}
	defer r.Close()
	head := make([]byte, 64)
	n, _ := io.ReadFull(r, head)
	return codec.XZDictionary(head[:n])
}

// checkedMember holds a member of an archive to the size and the checksum that the archive lists.
type checkedMember struct {
	io.Reader
	src  *source.File
	size int64
	crc  uint32
}

func (m *checkedMember) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.size, m.crc = m.size+int64(n), crc32.Update(m.crc, crc32.IEEETable, p[:n])
	listed := m.src.Info.Member
	if m.size > listed.Unpacked || errors.Is(err, io.EOF) && (m.size < listed.Unpacked || m.crc != listed.CRC) {
		return 0, m.src.Errorf("the archive is damaged: the file does not match its size and checksum; fetch it again")
	}
	return n, err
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
	codec.Inflater
	src    *source.File
	kind   codec.Kind
	stored *watchedReader
	plain  io.Reader
	err    error // of the start
}

func newInflater(src *source.File, kind codec.Kind, stored *watchedReader) *inflater {
	const mostHeld = 1 << 30
	return &inflater{Inflater: codec.Inflater{Limit: int(min(memory.Limit(src.Ctx)/2, mostHeld))}, src: src, kind: kind, stored: stored}
}

func (f *inflater) Read(p []byte) (n int, err error) {
	if f.plain == nil {
		f.plain, f.err = f.Start(f.kind, f.stored)
	}
	err = f.err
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
	case f.kind == codec.Flate:
		return n, f.src.Errorf("the archive is damaged (%w); fetch it again", err)
	case codec.IsTooLarge(err):
		return n, f.src.Errorf("unpacking it takes more than %d MiB, which is half of --memory or else the limit; raise that, or unpack the file first", f.Limit>>20)
	case codec.IsCutOff(err):
		return n, f.src.Errorf("the compressed data is cut off; fetch or write the file again")
	default:
		return n, f.src.Errorf("the file is damaged, or is not the %s file that its name says (%w)", f.kind, err)
	}
}
