// Package gunzip reads gzip data (RFC 1952 and 1951).
//
// A gzip file is inflated by one core while all others wait, so its speed is the job's. The libraries
// take their input a byte at a time, lest they read past its end. This reader owns its input, and
// decodes from whole words.
package gunzip

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

var (
	errHeader   = errors.New("no gzip header")
	errChecksum = errors.New("wrong checksum")
	errCorrupt  = errors.New("invalid compressed data")
)

const (
	inputSize  = 64 << 10
	outputSize = 256 << 10
	history    = 32 << 10 // how far back a match can reach
	overshoot  = 512      // room for the longest match, copied in whole words
)

// Reader inflates all members of a gzip file. Data that is cut off ends in io.ErrUnexpectedEOF.
type Reader struct {
	*buffers
	source io.Reader
	step   func(*Reader) error // what comes next in the file
	err    error

	filled int // bytes in input
	bit    int // the next of input

	floor, read, written int // in output: the member's start, and the bytes that wait for Read
	sum, size            uint32

	lastBlock bool
	stored    int // bytes left of a block that is not compressed
}

type buffers struct {
	input              [inputSize + 8]byte
	output             [outputSize + overshoot]byte
	symbols, distances table
}

// spare keeps many small files from costing a set of buffers each.
var spare = sync.Pool{New: func() any { return new(buffers) }}

// NewReader returns a reader of what source holds.
func NewReader(source io.Reader) *Reader {
	return &Reader{buffers: spare.Get().(*buffers), source: source, step: (*Reader).header}
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.read == r.written && r.err == nil {
		if gone := r.written - history; r.written >= outputSize {
			copy(r.output[:], r.output[gone:r.written])
			r.floor, r.read, r.written = max(r.floor-gone, 0), history, history
		}
		r.err = r.step(r)
		fresh := r.output[r.read:r.written]
		r.sum, r.size = crc32.Update(r.sum, crc32.IEEETable, fresh), r.size+uint32(len(fresh))
	}
	if r.read < r.written {
		n := copy(p, r.output[r.read:r.written])
		r.read += n
		return n, nil
	}
	if r.buffers != nil {
		spare.Put(r.buffers)
		r.buffers = nil
	}
	return 0, r.err
}

// need reads on until input has n bytes from the one that holds the next bit.
func (r *Reader) need(n int) error {
	if r.filled-r.bit/8 >= n {
		return nil
	}
	r.filled, r.bit = copy(r.input[:], r.input[r.bit/8:r.filled]), r.bit%8
	more, err := io.ReadAtLeast(r.source, r.input[r.filled:inputSize], n-r.filled)
	if r.filled += more; errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// bytes passes the rest of a byte, and takes the next n. They are valid until more is read.
func (r *Reader) bytes(n int) ([]byte, error) {
	r.bit = (r.bit + 7) &^ 7
	if err := r.need(n); err != nil {
		return nil, err
	}
	r.bit += 8 * n
	return r.input[r.bit/8-n : r.bit/8], nil
}

func (r *Reader) header() error {
	const hasSum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	if err := r.need(1); errors.Is(err, io.ErrUnexpectedEOF) {
		return io.EOF
	} else if err != nil {
		return err
	}
	var sum uint32
	var err error
	take := func(n int) (field []byte) { // gives zeros after a failure
		if err == nil {
			field, err = r.bytes(n)
		}
		if err != nil {
			return make([]byte, n)
		}
		sum = crc32.Update(sum, crc32.IEEETable, field)
		return field
	}
	fixed := take(10)
	if err == nil && string(fixed[:3]) != "\x1f\x8b\x08" {
		return errHeader
	}
	flags := fixed[3]
	if flags&hasExtra != 0 {
		take(int(binary.LittleEndian.Uint16(take(2))))
	}
	for _, text := range []byte{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = take(1)[0] != 0
		}
	}
	if want := uint16(sum); flags&hasSum != 0 && binary.LittleEndian.Uint16(take(2)) != want && err == nil {
		return errChecksum
	}
	r.step, r.floor, r.sum, r.size, r.lastBlock = (*Reader).block, r.written, 0, 0, false
	return err
}

func (r *Reader) trailer() error {
	trailer, err := r.bytes(8)
	if err == nil && binary.LittleEndian.Uint64(trailer) != uint64(r.size)<<32|uint64(r.sum) {
		return errChecksum
	}
	r.step = (*Reader).header
	return err
}
