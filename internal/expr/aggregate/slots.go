package aggregate

import "mrspec/internal/base/column"

// slots holds one value of any type for each group, null at first, that can be replaced.
type slots struct {
	*column.Vector
	live int // the bytes of strings or elements just after the last compaction
}

func newSlots(t column.Type) *slots { return &slots{Vector: column.NewVector(t)} }

func (s *slots) reset() {
	s.Reset()
	s.live = 0
}

func (s *slots) grow(groups int) {
	s.Nulls = grownWith(s.Nulls, groups, true)
	switch s.Type.Kind {
	case column.Float:
		s.Floats = grown(s.Floats, groups)
	case column.Decimal:
		s.Decimals = grown(s.Decimals, groups)
	case column.String, column.List:
		s.Spans = grown(s.Spans, groups)
	default:
		s.Ints = grown(s.Ints, groups)
	}
}

// set gives a group a copy of a row of src.
func (s *slots) set(g uint32, src *column.Vector, row int) {
	s.Nulls[g] = src.IsNull(row)
	switch s.Type.Kind {
	case column.Float:
		s.Floats[g] = src.Floats[row]
	case column.Decimal:
		s.Decimals[g] = src.Decimals[row]
	case column.String:
		text, span := src.Bytes(row), &s.Spans[g]
		if len(text) <= span.Len() {
			copy(s.Data[span.Start:], text)
		} else {
			span.Start, s.Data = uint32(len(s.Data)), append(s.Data, text...)
		}
		span.End = span.Start + uint32(len(text))
	case column.List:
		from, start := src.Spans[row], s.Elems.Len()
		s.Elems.AppendRows(src.Elems, int(from.Start), int(from.End))
		s.Spans[g] = column.Span{Start: uint32(start), End: uint32(s.Elems.Len())}
	default:
		s.Ints[g] = src.Ints[row]
	}
}

func (s *slots) payload() int {
	if s.Elems != nil {
		return s.Elems.Size()
	}
	return len(s.Data)
}

// tidy frees what replaced values left behind, once enough has gathered to pay for the copying.
func (s *slots) tidy() {
	const slack = 16 << 10
	if s.payload() > 2*s.live+8*len(s.Spans)+slack {
		compact := column.NewVector(s.Type)
		compact.AppendRows(s.Vector, 0, s.Len())
		s.Vector = compact
		s.live = s.payload()
	}
}

func (s *slots) copyTo(out *column.Vector, from, to int) {
	out.Reset()
	out.AppendRows(s.Vector, from, to)
	dropIdleNulls(out)
}
