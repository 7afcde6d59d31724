package input

import (
	"bytes"
	"slices"

	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
)

// Measure estimates the input from its largest file. It leaves any failure to the reading.
func (r *Reader) Measure() source.Measure {
	if r.measured == nil {
		r.measured = new(r.measure())
	}
	return *r.measured
}

func (r *Reader) measure() source.Measure {
	const streamRows, packedRowSize = 10_000_000, 16 // where there is nothing to go by
	size, place := r.files.Size(), 0
	if r.files.HasStream() {
		return source.Measure{Rows: streamRows}
	}
	if size == 0 {
		return source.Measure{}
	}
	for i := range r.files.Len() {
		if r.files.Brief(i).Size > r.files.Brief(place).Size {
			place = i
		}
	}
	largest := r.source(place)
	one := source.Measure{Rows: largest.Info.Size / packedRowSize}
	switch {
	case unpack.IsPacked(largest.Info):
		one.Memory = unpack.Memory(largest.File)
		if largest.reader.Measure != nil || largest.reader.Costly { // it is held
			one.Memory += max(largest.Info.Member.Unpacked, largest.Info.Size)
		}
	case largest.reader.Measure != nil:
		if measured, err := largest.reader.Measure(largest.File); err == nil {
			one = measured
		}
	case !largest.reader.Binary && size > sampleSize:
		one.Rows = largest.Info.Size / lineSize(largest.File)
	}
	one.Rows = int64(float64(one.Rows) * float64(size) / float64(largest.Info.Size))
	if r.files.Len() > 1 {
		one.MostRows = 0
	}
	if r.Rereadable() && !slices.ContainsFunc(r.alike, func(s formatted) bool { return s.reader.Binary }) {
		one.MostRows = size // a row of plain text takes a byte at least
	}
	return one
}

const sampleSize = 32 << 10

// lineSize returns the mean length of the first lines of a file, but no more than rows usually have.
func lineSize(src *source.File) int64 {
	const longest = 500
	content, err := unpack.Open(src)
	if err != nil {
		return longest
	}
	defer content.Close() //nolint:errcheck // reading the file meets any failure again
	head, n := make([]byte, min(sampleSize, src.Info.Size)), 0
	if content.At != nil {
		n, _ = content.At.ReadAt(head, 0)
	}
	return int64(min(n/(bytes.Count(head[:n], []byte{'\n'})+1)+1, longest))
}
