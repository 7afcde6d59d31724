// Package codec decompresses: whole files, the members of archives, and the blocks of Hadoop's containers.
package codec

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

// Kind is a compression, named after the extension of its files.
type Kind string

// The kinds. Snappy and LZ4 are in Hadoop's blocks, or in the frames of their own tools.
const (
	None   Kind = ""
	Gzip   Kind = ".gz"
	Zstd   Kind = ".zst"
	Bzip2  Kind = ".bz2"
	XZ     Kind = ".xz"
	Zlib   Kind = ".deflate"
	Snappy Kind = ".snappy"
	LZ4    Kind = ".lz4"
	Flate  Kind = "deflate" // without zlib's wrapping, which no file is named after
)

// Of returns the compression that a file's name announces.
func Of(name string) Kind {
	switch kind := Kind(strings.ToLower(path.Ext(name))); kind {
	case Gzip, Zstd, Bzip2, XZ, Zlib, Snappy, LZ4:
		return kind
	default:
		return None
	}
}

// ErrTooLarge is the failure of data that needs more memory to unpack than it is given.
var ErrTooLarge = errors.New("it takes too much memory to unpack")

// Inflater unpacks one stream after another, and reuses its buffers. It starts no goroutine, and so needs no closing.
type Inflater struct {
	Limit int // of a block or a dictionary, in bytes

	buffered *bufio.Reader
	bytes    bytes.Reader
	gzip     gzip.Reader
	zlib     zlibStreams
	flate    io.ReadCloser
	zstd     *zstd.Decoder
	blocks   hadoopBlocks
}

// Start returns the unpacked content of packed, which is valid until the next Start.
func (f *Inflater) Start(kind Kind, packed io.Reader) (plain io.Reader, err error) {
	if f.buffered == nil {
		f.buffered = bufio.NewReaderSize(packed, 128<<10)
	}
	in := f.buffered
	in.Reset(packed)
	starts := func(magic string) bool {
		head, _ := in.Peek(len(magic)) // reading meets a failure again
		return string(head) == magic
	}
	switch {
	case kind == Gzip:
		return &f.gzip, f.gzip.Reset(in)
	case kind == Zlib:
		f.zlib.in = in
		return &f.zlib, f.zlib.next()
	case kind == Flate && f.flate == nil:
		f.flate = flate.NewReader(in)
		return f.flate, nil
	case kind == Flate:
		return f.flate, f.flate.(flate.Resetter).Reset(in, nil)
	case kind == Zstd && f.zstd == nil:
		f.zstd, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		return f.zstd, err
	case kind == Zstd:
		return f.zstd, f.zstd.Reset(in)
	case kind == Bzip2:
		return bzip2.NewReader(in), nil
	case kind == XZ:
		return xz.NewReader(in, uint32(min(f.Limit, math.MaxInt32)))
	case kind == Snappy && starts("\xff\x06\x00\x00sNaPpY"):
		return s2.NewReader(in), nil
	case kind == LZ4 && (starts("\x04\x22\x4d\x18") || starts("\x02\x21\x4c\x18")):
		return lz4.NewReader(in), nil
	case kind == Snappy || kind == LZ4:
		f.blocks.start(in, kind, f.Limit)
		return &f.blocks, nil
	default:
		return in, nil
	}
}

// Append appends all that packed unpacks to, which may be Limit bytes.
func (f *Inflater) Append(dst []byte, kind Kind, packed []byte) ([]byte, error) {
	f.bytes.Reset(packed)
	plain, err := f.Start(kind, &f.bytes)
	if err != nil {
		return dst, Unexpected(err)
	}
	out := bytes.NewBuffer(dst)
	n, err := out.ReadFrom(io.LimitReader(plain, int64(f.Limit)+1))
	if n > int64(f.Limit) {
		err = ErrTooLarge
	}
	return out.Bytes(), err
}

// IsTooLarge reports whether a failure is for want of memory, and not from damage.
func IsTooLarge(err error) bool { return errors.Is(err, ErrTooLarge) || errors.Is(err, xz.ErrMemlimit) }

// IsCutOff reports whether a failure says that the data ends early.
func IsCutOff(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, xz.ErrBuf)
}

// Unexpected takes the end of the data for a cut.
func Unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// XZDictionary returns how much memory an xz file with this start asks for, or 0.
func XZDictionary(head []byte) int64 {
	const firstBlock, lzma2 = 12, "\x21\x01" // the filter's id, and the length of its one property
	_, property, _ := bytes.Cut(head[min(firstBlock, len(head)):], []byte(lzma2))
	if len(property) == 0 {
		return 0
	}
	return int64(2|property[0]&1) << (min(property[0], 40)/2 + 11)
}

// zlibStreams reads on where one stream follows another, as after hadoop fs -getmerge.
type zlibStreams struct {
	in     *bufio.Reader
	stream io.ReadCloser
}

func (z *zlibStreams) next() (err error) {
	if z.stream == nil {
		z.stream, err = zlib.NewReader(z.in)
		return err
	}
	return z.stream.(zlib.Resetter).Reset(z.in, nil)
}

func (z *zlibStreams) Read(p []byte) (int, error) {
	n, err := z.stream.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if _, err := z.in.Peek(1); err != nil {
		return n, err
	}
	if err := z.next(); err != nil {
		return n, fmt.Errorf("after the end of the compressed data: %w", err)
	}
	return n, nil
}
