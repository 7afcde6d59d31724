package avro

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/blocks"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/typed"
)

// decoder goes over some records twice: to check them and find the columns that are read, and then a column at a time.
type decoder struct {
	*header
	cursor
	table    *typed.Table
	inflater *codec.Inflater
	plain    []byte
	starts   [][]int32 // for each column that is read, where each record has it; nil for the others
}

// Prepare has lists and mixed unions read by way of their text, as structs are.
func (h *header) Prepare(t *typed.Table) {
	for _, c := range t.Fields {
		if c == nil {
			continue
		}
		s := h.row
		for _, member := range c.Members {
			s = recordIn(s).parts[member]
		}
		c.AsJSON = c.AsJSON || s.isMixed || c.Type.Kind == column.List
	}
}

// recordIn returns a record, or the one that a union has beside null.
func recordIn(s *schema) *schema {
	if s.kind == recordKind {
		return s
	}
	return s.parts[slices.IndexFunc(s.parts, func(branch *schema) bool { return branch.kind == recordKind })]
}

func (h *header) NewDecoder(t *typed.Table, inflater *codec.Inflater) blocks.Decoder {
	d := &decoder{header: h, table: t, inflater: inflater, starts: make([][]int32, len(h.row.parts))}
	d.cursor.calendar, d.leaves = h.calendar, map[column.Type]*typed.Values{}
	for _, c := range t.Fields {
		if c != nil {
			d.starts[c.Members[0]] = []int32{}
		}
	}
	return d
}

func (d *decoder) Start(block []byte) (err error) {
	d.data, d.at, d.err = block, 0, nil
	switch d.codec {
	case codec.None:
		return nil
	case codec.Snappy:
		d.plain, err = unsnappy(d.plain, block, d.inflater.Limit)
	default:
		d.plain, err = d.inflater.Append(d.plain[:0], d.codec, block)
	}
	d.data = d.plain
	return err
}

func (d *decoder) Append(out *typed.Rows, most int, last bool) (int, error) {
	count := d.locate(most)
	end, failure := d.at, d.err
	if failure == nil && last && count == most && end < len(d.data) {
		failure = blocks.Damage("a block has more in it than its records")
	}
	d.err = nil
	for i, c := range d.table.Fields {
		if c == nil {
			continue
		}
		for _, start := range d.starts[c.Members[0]][:count] {
			d.at = int(start)
			d.appendValue(out.Values[i], c)
		}
	}
	d.at = end
	return count, failure
}

// locate passes the next records, and returns how many are whole. It stops early if they are long.
func (d *decoder) locate(most int) (count int) {
	const enough = 256 << 10
	for i := range d.starts {
		d.starts[i] = d.starts[i][:0]
	}
	for first := d.at; count < most && d.at-first < enough; count++ {
		for i, part := range d.row.parts {
			if d.starts[i] != nil {
				d.starts[i] = append(d.starts[i], int32(d.at))
			}
			d.skip(part, 0)
		}
		if d.err != nil {
			break
		}
	}
	return count
}

func (d *decoder) appendValue(out *typed.Values, c *typed.Column) {
	s := d.branch(d.row.parts[c.Members[0]])
	for _, member := range c.Members[1:] {
		if s.kind == nullKind {
			break
		}
		for _, before := range s.parts[:member] {
			d.skip(before, 0)
		}
		s = d.branch(s.parts[member])
	}
	if !c.AsJSON || s.kind == nullKind {
		d.appendLeaf(out, s)
		return
	}
	start := len(out.Data)
	d.fault = nil
	out.Data = d.appendJSON(out.Data, s, start+min(typed.MaxJSON, d.inflater.Limit))
	if len(out.Data)-start > min(typed.MaxJSON, d.inflater.Limit) {
		out.Data, d.fault = out.Data[:start], &typed.Fault{Text: "a long value", Reason: typed.ErrLongJSON.Error()}
	}
	out.AppendSpan(start, len(out.Data))
	if d.fault != nil {
		out.Refuse(out.Len()-1, d.fault.Text, d.fault.Reason)
	}
}
