package jsonrows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// jsonCutter finds the fields of JSON records: first all values of a record in one pass, then their cells a column at a time.
type jsonCutter struct {
	scanner *jsonscan.Scanner
	kinds   jsonKinds
	fields  []jsonField
}

type jsonKinds [jsonscan.Object + 1]bool

// recordKinds says what a record may be: an object, or whatever else a declared field's path fits.
func recordKinds(src *source.File) jsonKinds {
	kinds := jsonKinds{jsonscan.Object: true}
	for _, path := range fieldPaths(src.Stored) {
		if len(path) == 0 {
			return jsonKinds{true, true, true, true, true, true}
		}
		kinds[jsonscan.Array] = kinds[jsonscan.Array] || path[0].InArray
	}
	return kinds
}

func newJSONCutter(src *source.File) *jsonCutter {
	// The scanner also knows the fields that are not read, so that their keys are not taken for other spellings.
	paths, wanted := fieldPaths(src.Stored), make([]bool, len(src.Stored))
	c := &jsonCutter{kinds: recordKinds(src)}
	for _, f := range src.Fields {
		path := slices.IndexFunc(src.Stored, func(stored plan.Field) bool { return stored.Column == f.Column })
		wanted[path] = true
		c.fields = append(c.fields, jsonField{Field: f, path: path, steps: paths[path], ownKey: ownKey(paths, path),
			nulls: src.Input.Nulls, typed: column.NewVector(f.Column.Type), reading: newJSONReading(src.Input, f)})
	}
	c.scanner = jsonscan.NewLooseScanner(paths, wanted, header.FoldName)
	return c
}

func (c *jsonCutter) cut(src *source.File, records *column.Vector, out *decode.Rows) {
	for i := range c.fields {
		c.fields[i].values = column.Sized(c.fields[i].values, records.Len())
	}
	for row, s := range records.Spans {
		kind, err := c.scanner.Scan(records.Data, int(s.Start), int(s.End))
		if err != nil || !c.kinds[kind] {
			out.Faults = append(out.Faults, decode.Fault{Row: row, Reason: recordFault(records.Data, s, kind, err)})
			for i := range c.fields {
				c.fields[i].values[row] = jsonscan.Value{}
			}
			continue
		}
		if c.scanner.Respelled() {
			c.findInAnySpelling(row, out)
			continue
		}
		for i := range c.fields {
			f := &c.fields[i]
			f.values[row] = c.scanner.Value(f.path)
		}
	}
	c.lookFurtherDown(records, out.Faults)
	if !src.Info.Stream {
		out.Failure = c.checkFields(src)
	}
	for i := range c.fields {
		out.Cells[i] = c.fields[i].cells(out.Cells[i], records.Data, out)
	}
}

func (c *jsonCutter) findInAnySpelling(row int, out *decode.Rows) {
	for i := range c.fields {
		f := &c.fields[i]
		value, err := c.scanner.Find(f.path)
		if err != nil {
			out.Faults = append(out.Faults, decode.Fault{Row: row, Field: f.Column.Name, Reason: err.Error()})
		}
		f.values[row] = value
	}
}

func recordFault(data []byte, record column.Span, kind jsonscan.Kind, err error) string {
	const context = 24
	var flaw *jsonscan.Error
	switch {
	case !errors.As(err, &flaw) && kind == jsonscan.Array:
		return `expected a JSON object, found an array; a field reads an element with at: "[0]"`
	case flaw == nil:
		return "expected a JSON object, found " + kind.String()
	case flaw.Offset <= int(record.Start):
		return flaw.Reason
	default:
		before := data[max(flaw.Offset-context, int(record.Start)):flaw.Offset]
		return flaw.Reason + " (after " + diag.Quote(strings.ToValidUTF8(string(before), "")) + ")"
	}
}

// jsonField is one field's values in a batch.
type jsonField struct {
	plan.Field
	path   int // among the scanner's
	steps  jsonscan.Path
	found  bool // some row of the input has it
	nested bool // a row lacks it, but has its key further down
	// ownKey is how its key stands in a row, if finding that further down would be suspect.
	ownKey  []byte
	nulls   []string
	reading *jsonReading
	values  []jsonscan.Value
	typed   *column.Vector
}

// cells returns the field's cells, as texts where the usual conversion is right for them and otherwise as values.
func (f *jsonField) cells(texts *column.Vector, data []byte, out *decode.Rows) *column.Vector {
	t := f.Column.Type
	if t.Kind == column.List {
		return f.convertEach(data, out)
	}
	texts.Resize(len(f.values))
	texts.BorrowData(data)
	verbatim, quoted := pointAt(texts, f.values)
	switch {
	case t.IsNumber() && (quoted || !verbatim || len(f.nulls) > 0):
		return f.convertEach(data, out)
	case t.IsNumber():
		for _, failure := range f.reading.bare.Column(f.typed, texts) {
			out.Faults = append(out.Faults, decode.CellFault(failure.Row, f.Field, texts.Bytes(failure.Row), failure.Err))
		}
		return f.typed
	case !verbatim:
		f.copyTexts(texts, data, out)
	}
	return texts
}

// pointAt sets the rows of texts to the places of values. It reports whether all can be taken as they stand, and whether any is a string.
func pointAt(texts *column.Vector, values []jsonscan.Value) (verbatim, quoted bool) {
	var kinds, escaped int64
	spans := texts.Spans[:len(values)]
	for row := range values {
		v := &values[row]
		spans[row] = column.Span{Start: uint32(v.Start), End: uint32(v.End)}
		kinds, escaped = kinds|1<<(v.Kind&7), escaped|column.BoolInt(v.Escaped)
	}
	if kinds&(1<<jsonscan.Null) != 0 {
		texts.Nulls = column.Sized(texts.Nulls, len(values))
		for row, v := range values {
			texts.Nulls[row] = v.Kind == jsonscan.Null
		}
	}
	return escaped == 0 && kinds&(1<<jsonscan.Array|1<<jsonscan.Object) == 0, kinds&(1<<jsonscan.String) != 0
}

func (f *jsonField) copyTexts(texts *column.Vector, data []byte, out *decode.Rows) {
	texts.Reset()
	for row, v := range f.values {
		if v.Kind == jsonscan.Null {
			texts.AppendNull()
			continue
		}
		start := len(texts.Data)
		var err error
		texts.Data, err = v.AppendText(texts.Data, data)
		if err != nil {
			out.Faults = append(out.Faults, decode.CellFault(row, f.Field, data[v.Start:v.End], err))
		}
		texts.AppendSpan(start, len(texts.Data))
	}
}

func (f *jsonField) convertEach(data []byte, out *decode.Rows) *column.Vector {
	f.typed.Reset()
	for row, v := range f.values {
		if err := f.reading.append(f.typed, v, data, f.nulls); err != nil {
			out.Faults = append(out.Faults, decode.CellFault(row, f.Field, data[v.Start:v.End], err))
			f.typed.AppendNull()
		}
	}
	return f.typed
}

// jsonReading gives JSON values a type. A string is read as a cell is, but a bare number has one reading whatever decimal_mark says.
type jsonReading struct {
	quoted, bare *cell.Parser
	element      *jsonReading // of a list
	elements     []jsonscan.Value
	text         []byte
}

func newJSONReading(in *plan.Input, f plan.Field) *jsonReading {
	r := &jsonReading{}
	r.quoted, _ = decode.NewParser(in, f, false) // Describe has checked the options
	r.bare, _ = decode.NewParser(&plan.Input{DecimalMark: "."}, f, false)
	if f.Column.Type.Kind == column.List {
		f.Column.Type = f.Column.Type.Elem()
		r.element = newJSONReading(in, f)
	}
	return r
}

// append adds v to out, or adds no row and fails.
func (r *jsonReading) append(out *column.Vector, v jsonscan.Value, data []byte, nulls []string) (err error) {
	if v.Kind == jsonscan.Array && r.element != nil {
		start := out.Elems.Len()
		r.elements = v.AppendElements(r.elements[:0], data)
		for i, element := range r.elements {
			if err := r.element.append(out.Elems, element, data, nil); err != nil {
				return fmt.Errorf("element %d of the list: %w", i+1, err)
			}
		}
		out.AppendSpan(start, out.Elems.Len())
		return nil
	}
	text := data[v.Start:v.End]
	if !v.Verbatim() {
		r.text, err = v.AppendText(r.text[:0], data)
		if err != nil {
			return err
		}
		text = r.text
	}
	switch {
	case v.Kind == jsonscan.Null || len(nulls) > 0 && decode.IsNull(text, nulls):
		out.AppendNull()
		return nil
	case v.Kind == jsonscan.String:
		return r.quoted.Append(out, text)
	default:
		return r.bare.Append(out, text)
	}
}
