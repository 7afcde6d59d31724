package blocks

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"mrspec/internal/io/read/codec"
)

// Reader reads a container in order. It keeps its first failure, and gives zeros from then on.
type Reader struct {
	in    *bufio.Reader
	at    int64
	limit int
	Err   error
}

// Damage is a failure in what was read, as opposed to one of reading.
type Damage string

func (d Damage) Error() string { return string(d) }

// Fail records a failure, unless there is one.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err = codec.Unexpected(err)
	}
}

// atEnd reports whether nothing is left, or reading has failed.
func (r *Reader) atEnd() bool {
	_, err := r.in.Peek(1)
	if !errors.Is(err, io.EOF) {
		r.Fail(err)
	}
	return err != nil || r.Err != nil
}

// Byte reads the next byte.
func (r *Reader) Byte() byte {
	if r.Err != nil {
		return 0
	}
	c, err := r.in.ReadByte()
	r.at++
	r.Fail(err)
	return c
}

// Append appends the next n bytes. Since n comes from the file, memory grows only as they arrive.
func (r *Reader) Append(dst []byte, n int64) []byte {
	switch {
	case r.Err != nil:
	case n < 0:
		r.Fail(Damage("a length is negative"))
	case n > int64(r.limit):
		r.Fail(codec.ErrTooLarge)
	}
	for n > 0 && r.Err == nil {
		part, err := r.in.Peek(int(min(n, int64(r.in.Size()))))
		dst, n, r.at = append(dst, part...), n-int64(len(part)), r.at+int64(len(part))
		_, _ = r.in.Discard(len(part)) // they are in its buffer
		r.Fail(err)
	}
	return dst
}

// StartsWith reports whether text comes next, and does not read it.
func (r *Reader) StartsWith(text string) bool {
	next, _ := r.in.Peek(len(text)) // reading meets a failure again
	return string(next) == text
}

// Expect reads a marker.
func (r *Reader) Expect(marker []byte) {
	var buffer [MarkerSize]byte
	if !bytes.Equal(r.Append(buffer[:0], int64(len(marker))), marker) {
		r.Fail(Damage("a block does not end in the file's marker"))
	}
}

// explain words a failure of a file of some kind, such as "the Avro file".
func explain(err error, kind string, limit int) error {
	var damage Damage
	switch {
	case codec.IsTooLarge(err):
		return Damage(fmt.Sprintf("%s is damaged, or has a block of more than %d MiB; the limit is a quarter of --memory, up to %d MiB", kind, limit>>20, maxBlock>>20))
	case codec.IsCutOff(err):
		return Damage(kind + " is cut off; fetch or write it again")
	case errors.As(err, &damage):
		return Damage(kind + " is damaged: " + string(damage))
	default:
		return nil
	}
}
