package typed

import (
	"errors"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/header"
)

// MaxJSON limits the text of one nested value.
const MaxJSON = 64 << 20

// ErrLongJSON is the failure of a value past that limit.
var ErrLongJSON = fmt.Errorf("a nested value takes more as JSON than the limit of %d MiB, or than --memory allows; read only parts of it, with a field's at", MaxJSON>>20)

// AppendJSON appends a leaf of a nested value. One that our types do not hold, such as NaN, becomes a string;
// but bytes that are no text give a fault.
func (v *Values) AppendJSON(dst []byte, row int) ([]byte, *Fault) {
	fault, isFaulty := v.Faults[int32(row)]
	switch {
	case !isFaulty:
		return column.AppendJSON(dst, v.Vector, row), nil
	case fault.Reason == NotText:
		return append(dst, "null"...), new(fault)
	default:
		return column.AppendJSONString(dst, []byte(fault.Text)), nil
	}
}

// AppendKey makes the JSON value at the end of dst, from start on, the key of a member.
func AppendKey(dst []byte, start int) []byte {
	if dst[start] != '"' {
		dst = column.AppendJSONString(dst[:start], append([]byte(nil), dst[start:]...))
	}
	return append(dst, ':')
}

// Extractor takes a Column's values out of the JSON text of its Node. It is for one goroutine.
type Extractor struct {
	scanner *jsonscan.Scanner // nil if the text is the value
	parser  *cell.Parser      // for what lies inside all lists
	out     *column.Vector
	faults  []Fault
	text    []byte
}

// NewExtractor is for a column that is read AsJSON.
func NewExtractor(c *Column) *Extractor {
	x := &Extractor{out: column.NewVector(c.Type)}
	if c.within == nil && c.Type == column.StringType && c.Node.Shape != Leaf {
		return x
	}
	inner := c.Type
	for inner.Kind == column.List {
		inner = inner.Elem()
	}
	x.parser, _ = cell.NewParser(inner, cell.Options{DecimalMark: "."}) // these options fit any type
	x.scanner = jsonscan.NewLooseScanner([]jsonscan.Path{c.within}, nil, header.FoldName)
	return x
}

// Extract returns the values of texts and their faults, which include the given ones. They last until the next call.
func (x *Extractor) Extract(texts *column.Vector, faults []Fault) (*column.Vector, []Fault) {
	if x.scanner == nil {
		return texts, faults
	}
	x.out.Reset()
	x.faults = x.faults[:0]
	for row, s := range texts.Spans {
		var err error
		switch {
		case len(faults) > 0 && faults[0].Row == row:
			x.faults, faults = append(x.faults, faults[0]), faults[1:]
			x.out.AppendNull()
		case texts.IsNull(row):
			x.out.AppendNull()
		default:
			err = x.extract(texts.Data, s)
		}
		if err != nil {
			x.out.AppendNull()
			x.faults = append(x.faults, Fault{row, string(x.text), err.Error()})
		}
	}
	return x.out, x.faults
}

func (x *Extractor) extract(data []byte, s column.Span) error {
	_, scanErr := x.scanner.Scan(data, int(s.Start), int(s.End))
	value, findErr := x.scanner.Find(0)
	if err := errors.Join(scanErr, findErr); err != nil {
		x.text = append(x.text[:0], data[s.Start:s.End]...)
		return err
	}
	return x.append(x.out, value, data)
}

func (x *Extractor) append(out *column.Vector, v jsonscan.Value, data []byte) (err error) {
	switch {
	case v.Kind == jsonscan.Null:
		out.AppendNull()
	case out.Type.Kind == column.List:
		start := out.Elems.Len()
		for _, element := range v.AppendElements(nil, data) {
			if err := x.append(out.Elems, element, data); err != nil {
				return err
			}
		}
		out.AppendSpan(start, out.Elems.Len())
	default:
		x.text, err = v.AppendText(x.text[:0], data)
		if err == nil {
			err = x.parser.Append(out, x.text)
		}
		if err == nil && out.Type == column.FloatType && isRounded(string(x.text)) {
			out.Truncate(out.Len() - 1)
			err = errors.New("the column holds floats too, and a float would round this number")
		}
	}
	return err
}
