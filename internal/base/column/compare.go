package column

import (
	"bytes"
	"cmp"
)

// Compare orders row i of a against row j of b, which has the same type. Null comes last.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return int(BoolInt(aNull) - BoolInt(bNull))
	}
	switch a.Type.Kind {
	case Float:
		return cmp.Compare(a.Floats[i], b.Floats[j])
	case Decimal:
		return a.Decimals[i].Compare(b.Decimals[j])
	case String:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case List:
		x, y := a.Spans[i], b.Spans[j]
		for k := range min(x.Len(), y.Len()) {
			if c := Compare(a.Elems, int(x.Start)+k, b.Elems, int(y.Start)+k); c != 0 {
				return c
			}
		}
		return cmp.Compare(x.Len(), y.Len())
	default:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	}
}
