package column

func (v *Vector) appendNotNull() {
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
}

// AppendInt adds an int, a date or a timestamp.
func (v *Vector) AppendInt(x int64) {
	v.Ints = append(v.Ints, x)
	v.appendNotNull()
}

// AppendBool adds a bool.
func (v *Vector) AppendBool(x bool) { v.AppendInt(BoolInt(x)) }

// BoolInt returns x as a bool vector holds it.
func BoolInt(x bool) int64 {
	if x {
		return 1
	}
	return 0
}

// AppendFloat adds a float.
func (v *Vector) AppendFloat(x float64) {
	v.Floats = append(v.Floats, x)
	v.appendNotNull()
}

// AppendDecimal adds a decimal that has the vector's scale.
func (v *Vector) AppendDecimal(x Int128) {
	v.Decimals = append(v.Decimals, x)
	v.appendNotNull()
}

// AppendBytes adds a copy of a string.
func (v *Vector) AppendBytes(text []byte) {
	start := len(v.Data)
	v.Data = append(v.Data, text...)
	v.AppendSpan(start, len(v.Data))
}

// AppendString adds a copy of a string.
func (v *Vector) AppendString(text string) {
	start := len(v.Data)
	v.Data = append(v.Data, text...)
	v.AppendSpan(start, len(v.Data))
}

// AppendSpan adds a string that is already in Data, or a list that is already in Elems.
func (v *Vector) AppendSpan(start, end int) {
	v.Spans = append(v.Spans, Span{uint32(start), uint32(end)})
	v.appendNotNull()
}

// AppendNull adds a null.
func (v *Vector) AppendNull() {
	switch v.Type.Kind {
	case Float:
		v.Floats = append(v.Floats, 0)
	case Decimal:
		v.Decimals = append(v.Decimals, Int128{})
	case String, List:
		v.Spans = append(v.Spans, Span{})
	default:
		v.Ints = append(v.Ints, 0)
	}
	v.SetNull(v.Len() - 1)
}

// AppendRow adds a copy of one row of src, which has v's type.
func (v *Vector) AppendRow(src *Vector, row int) { v.AppendRows(src, row, row+1) }

// AppendRows adds a copy of the rows of src from up to to. It keeps no reference to src.
func (v *Vector) AppendRows(src *Vector, from, to int) {
	before := v.Len()
	switch v.Type.Kind {
	case Float:
		v.Floats = append(v.Floats, src.Floats[from:to]...)
	case Decimal:
		v.Decimals = append(v.Decimals, src.Decimals[from:to]...)
	case String:
		end := uint32(len(v.Data))
		for _, s := range src.Spans[from:to] {
			v.Spans = append(v.Spans, Span{end, end + s.End - s.Start})
			end += s.End - s.Start
		}
		v.Data = appendSpans(v.Data, src.Data, src.Spans[from:to], int(end)-len(v.Data))
	case List:
		for _, s := range src.Spans[from:to] {
			start := v.Elems.Len()
			v.Elems.AppendRows(src.Elems, int(s.Start), int(s.End))
			v.Spans = append(v.Spans, Span{uint32(start), uint32(start + s.Len())})
		}
	default:
		v.Ints = append(v.Ints, src.Ints[from:to]...)
	}
	if len(src.Nulls) > 0 {
		v.padNulls(before)
		v.Nulls = append(v.Nulls, src.Nulls[from:to]...)
	} else if len(v.Nulls) > 0 {
		v.padNulls(before + to - from)
	}
}
