package typed

import (
	"bytes"
	"maps"
	"slices"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
)

// Rows gathers a batch for a format that stores its values row by row. It is for one worker and one file.
type Rows struct {
	// Values has those of each of the source's fields, or nil if the file lacks it. They are JSON text for a column that is read AsJSON.
	Values []*Values
	Len    int

	src        *source.File
	converters []Converter
	extractors []*Extractor
}

// NewRows returns an empty batch.
func NewRows(src *source.File, t *Table) (*Rows, error) {
	n := len(t.Fields)
	r := &Rows{Values: make([]*Values, n), src: src, converters: make([]Converter, n), extractors: make([]*Extractor, n)}
	for i, c := range t.Fields {
		if c == nil {
			continue
		}
		r.Values[i] = &Values{Vector: column.NewVector(c.Type)}
		if c.AsJSON {
			r.Values[i].Vector, r.extractors[i] = column.NewVector(column.StringType), NewExtractor(c)
		}
		if err := r.converters[i].SetUp(c, src.Input, src.Fields[i]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Room returns how many more rows the batch takes.
func (r *Rows) Room() int {
	const mostText = 1 << 20
	text := 0
	for _, v := range r.Values {
		if v != nil {
			text += len(v.Data)
		}
	}
	if text > mostText {
		return 0
	}
	return column.BatchRows - r.Len
}

// Deliver hands on the first Len rows, which start at a line, and empties the batch. It returns the line that follows them.
func (r *Rows) Deliver(d *decode.Decoder, line int64) (int64, error) {
	out := d.Begin(r.src)
	for i := range int64(r.Len) {
		out.Lines = append(out.Lines, line+i)
	}
	for i, v := range r.Values {
		if v == nil {
			out.SetMissing(i)
			continue
		}
		c := &r.converters[i]
		v.Truncate(r.Len)
		c.Stored, c.Faults = v.Vector, v.listFaults(c.Faults[:0])
		if x := r.extractors[i]; x != nil {
			values, faults := x.Extract(c.Stored, c.Faults)
			c.Stored, c.Faults = values, slices.Clone(faults)
		}
		out.Cells[i] = c.Convert(out)
	}
	out.Text = r.text
	err := d.Deliver(r.src, out)
	for _, v := range r.Values {
		if v != nil {
			v.Reset()
			v.Faults = nil
		}
	}
	line, r.Len = line+int64(r.Len), 0
	return line, err
}

func (v *Values) listFaults(faults []Fault) []Fault {
	for _, row := range slices.Sorted(maps.Keys(v.Faults)) {
		if fault := v.Faults[row]; int(row) < v.Len() {
			fault.Row = int(row)
			faults = append(faults, fault)
		}
	}
	return faults
}

// text shows a bad row.
func (r *Rows) text(row int) []byte {
	var cells [][]byte
	for i, v := range r.Values {
		if v != nil {
			cells = append(cells, r.converters[i].AppendText(nil, row))
		}
	}
	return bytes.Join(cells, []byte("\t"))
}

// AppendText appends a string, which has a fault unless it is UTF-8.
func (v *Values) AppendText(text []byte) {
	v.AppendBytes(text)
	if !utf8.Valid(text) {
		v.RefuseText(v.Len() - 1)
	}
}
