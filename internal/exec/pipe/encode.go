package pipe

import (
	"bytes"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format/jsonrows"
	"mrspec/internal/plan"
)

// encoder spells rows as lines.
type encoder struct {
	names  []string
	places []int
	json   *jsonrows.Encoder // nil for text
	sent   column.Batch
}

func newEncoder(op *plan.Pipe, input plan.Columns) *encoder {
	e := &encoder{names: op.Sent.Names(), places: input.Indexes(op.Sent)}
	e.sent.Columns = make([]*column.Vector, len(op.Sent))
	if op.JSON {
		e.json = jsonrows.NewLineEncoder(e.names)
	}
	return e
}

// append appends the rows up to the first that a line of text cannot hold.
func (e *encoder) append(dst []byte, b *column.Batch) ([]byte, error) {
	e.sent.Len = b.Len
	for i, place := range e.places {
		e.sent.Columns[i] = b.Columns[place]
	}
	if e.json != nil {
		return e.json.Append(dst, &e.sent), nil
	}
	for row := range b.Len {
		line := len(dst)
		for i, v := range e.sent.Columns {
			start, last := len(dst), i == len(e.places)-1
			dst = column.AppendText(dst, v, row)
			if fault := faultOf(dst[start:], last); fault != "" {
				return dst[:line], fmt.Errorf("cannot be sent %s of column %s, since text has no quoting for %s; set the pipe's format: jsonl, or take it out with replace()",
					diag.Quote(column.Text(v, row)), diag.Quote(e.names[i]), fault)
			}
			if !last {
				dst = append(dst, '\t')
			}
		}
		dst = append(dst, '\n')
	}
	return dst, nil
}

// faultOf names what in a cell would be misread. The last may have tabs, as a value has in Hadoop.
func faultOf(cell []byte, last bool) string {
	switch {
	case bytes.IndexByte(cell, '\n') >= 0:
		return "a newline"
	case last && bytes.HasSuffix(cell, []byte("\r")):
		return "a carriage return at the end of a line"
	case !last && bytes.IndexByte(cell, '\t') >= 0:
		return "a tab"
	default:
		return ""
	}
}
