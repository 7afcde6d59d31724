// Package hashtable gives each distinct key a number, counting from 0 in the order of first sight.
package hashtable

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/key"
)

// Missing is what Find gives for a key that is not in the table.
const Missing = math.MaxUint32

// Table numbers keys of one or more columns. Null is a key like any other.
type Table struct {
	// One of the two is used: ints for a single column that is held as ints, else strings.
	ints    *intTable
	strings *stringTable
	// fields is set if a key must be encoded to make one string of it.
	fields  []key.Field
	scratch Scratch
	encoded *column.Vector
	offsets []uint32
	coded   codeMemo
}

// Scratch is the working memory of a lookup. Goroutines that share a table each need their own.
type Scratch struct {
	rows    key.Rows
	spans   []column.Span
	misses  []int32
	entries []entry
	hashes  []uint32
}

// New returns a table for keys of these types, at least one. It may spend spare bytes on being faster.
func New(types []column.Type, spare int) *Table {
	switch {
	case len(types) == 1 && types[0].InInts():
		return &Table{ints: newIntTable(spare)}
	case len(types) == 1 && types[0].Kind == column.String:
		return &Table{strings: newStringTable()}
	}
	t := &Table{strings: newStringTable(), fields: make([]key.Field, len(types)), encoded: column.NewVector(column.StringType)}
	for i := range t.fields {
		t.fields[i] = key.Field{Column: i, Order: key.Unordered}
	}
	return t
}

// Reserve prepares an empty table to take all these keys, so that it need not grow.
func (t *Table) Reserve(keys []*column.Vector) {
	if t.ints != nil {
		t.ints.reserve(keys[0])
		return
	}
	t.strings.slots, t.strings.entries = t.strings.slots.withRoom(keys[0].Len()), memory.Make[entry](keys[0].Len())[:0]
}

// Insert sets ids[row] to the number of each row's key, adding the new ones.
func (t *Table) Insert(keys []*column.Vector, ids []uint32) {
	if t.ints != nil {
		t.ints.insert(keys[0], ids, &t.scratch)
		return
	}
	insert := func(keys []*column.Vector, ids []uint32) { t.lookUp(keys, ids, &t.scratch, true) }
	if t.coded.combine(keys, len(ids)) {
		t.coded.insert(keys, ids, insert)
	} else {
		insert(keys, ids)
	}
}

// Find is Insert without adding, and safe for concurrent use.
func (t *Table) Find(keys []*column.Vector, ids []uint32, scratch *Scratch) {
	if t.ints != nil {
		t.ints.find(keys[0], ids, scratch)
		return
	}
	t.lookUp(keys, ids, scratch, false)
}

func (t *Table) lookUp(keys []*column.Vector, ids []uint32, scratch *Scratch, insert bool) {
	if t.fields == nil {
		t.strings.lookUp(keys[0], ids, scratch, insert)
		return
	}
	rows := &scratch.rows
	for from := 0; from < len(ids); from += len(rows.Starts) {
		to := rows.Start(keys, from, len(ids), t.fields, 0)
		rows.Append(t.fields)
		scratch.spans = column.Sized(scratch.spans, to-from)
		for i, start := range rows.Starts {
			scratch.spans[i] = column.Span{Start: start, End: rows.Ends[i]}
		}
		t.strings.lookUp(&column.Vector{Type: column.StringType, Data: rows.Data, Spans: scratch.spans}, ids[from:to], scratch, insert)
	}
}

// Keys sets out to the keys numbered from up to to. They are valid until the next call on the table.
func (t *Table) Keys(from, to int, out []*column.Vector) {
	switch {
	case t.ints != nil:
		t.ints.copyKeys(from, to, out[0])
	case t.fields == nil:
		t.strings.copyKeys(from, to, out[0])
	default:
		encoded, offsets := t.encoded, t.offsets[:0]
		t.strings.copyKeys(from, to, encoded)
		for _, span := range encoded.Spans {
			offsets = append(offsets, span.Start)
		}
		size := len(encoded.Data)
		encoded.Data = append(encoded.Data, make([]byte, key.Slack)...)
		for _, v := range out {
			key.Decode(v, encoded.Data[:size], offsets, key.Unordered)
		}
		t.offsets = offsets
	}
}

// Len returns the number of keys.
func (t *Table) Len() int {
	if t.ints != nil {
		return len(t.ints.keys)
	}
	return len(t.strings.entries)
}

// Size returns the bytes that the keys take up.
func (t *Table) Size() int {
	if t.ints != nil {
		return t.ints.size()
	}
	return t.strings.size()
}

// IsDirect reports whether keys index an array, which stays quick however many there are.
func (t *Table) IsDirect() bool { return t.ints != nil && t.ints.slots == nil }

// Reset empties the table and keeps its storage.
func (t *Table) Reset() {
	if t.ints != nil {
		t.ints.reset()
	} else {
		t.strings.reset()
		t.coded.forget()
	}
}

// The seeds differ from run to run, so no file can be slow every time. Results never depend on them.
var seeds = [...]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}

const oddConstant = 0x9e3779b97f4a7c15

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
