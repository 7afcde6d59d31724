package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack"
)

// runs reads small numbers in Parquet's mix of repeated and bit-packed runs, as levels and dictionary codes are stored.
// A run starts with a varint: 2n for a value that repeats n times, or 2n+1 for n groups of 8 values of width bits each.
type runs struct {
	data  []byte // with padding in its capacity
	width int

	repeats int
	value   int32
	groups  int     // that are left of a packed run
	spare   []int32 // what is left of a group that was begun
	group   [8]int32
}

var errFewValues = errors.New("a page has fewer values than its header says")

func (r *runs) start(data []byte, width int) error {
	if width > 32 {
		return damaged(errors.New("a page has values of more than 32 bits"))
	}
	*r = runs{data: data, width: width}
	return nil
}

func (r *runs) startRun() error {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || header >= 1<<33 {
		return damaged(errFewValues)
	}
	r.data = r.data[size:]
	if header%2 == 1 {
		r.groups = int(header / 2)
		if r.width > 0 { // some writers cut the last group short, and the padding stands in for the rest
			r.groups = min(r.groups, (len(r.data)+r.width-1)/r.width)
		}
		return nil
	}
	var value [4]byte
	size = (r.width + 7) / 8
	if copy(value[:size], r.data) < size {
		return damaged(errFewValues)
	}
	r.repeats, r.value, r.data = int(header/2), int32(binary.LittleEndian.Uint32(value[:])), r.data[size:]
	return nil
}

// read sets out to the next values.
func (r *runs) read(out []int32) error { return r.advance(out, len(out)) }

func (r *runs) skip(n int) error { return r.advance(nil, n) }

// advance passes n values, and writes them to out unless that is nil.
func (r *runs) advance(out []int32, n int) error {
	for n > 0 {
		var taken int
		switch {
		case len(r.spare) > 0:
			taken = min(n, len(r.spare))
			copy(out, r.spare[:taken])
			r.spare = r.spare[taken:]
		case r.repeats > 0:
			taken = min(n, r.repeats)
			r.repeats -= taken
			fill(out[:min(taken, len(out))], r.value)
		case r.groups > 0 && n < len(r.group):
			r.spare = r.group[:]
			r.unpack(r.spare, 1)
		case r.groups > 0:
			taken = min(n/8, r.groups) * 8
			r.unpack(out[:min(taken, len(out))], taken/8)
		default:
			if err := r.startRun(); err != nil {
				return err
			}
		}
		n, out = n-taken, out[min(taken, len(out)):]
	}
	return nil
}

// unpack passes some groups, and sets out to their values unless it is empty.
func (r *runs) unpack(out []int32, groups int) {
	if r.width == 0 {
		clear(out)
	} else if len(out) > 0 {
		bitpack.Unpack(out, r.data[:cap(r.data)], uint(r.width))
	}
	r.groups, r.data = r.groups-groups, r.data[min(groups*r.width, len(r.data)):]
}

func fill(out []int32, value int32) {
	for i := range out {
		out[i] = value
	}
}

// skipIfAll passes the next n values if they are one run of this value, as the levels of a column without nulls are.
func (r *runs) skipIfAll(n int, value int32) bool {
	if r.repeats == 0 && r.groups == 0 && len(r.spare) == 0 && r.startRun() != nil {
		return false // reading meets the failure again
	}
	if r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}
