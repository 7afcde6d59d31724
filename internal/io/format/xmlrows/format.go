// Package xmlrows reads the elements of one name in an XML document as rows, without holding the document.
package xmlrows

import (
	"cmp"
	"errors"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/turns"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "xml", Extensions: []string{".xml"},
	Reader: &format.Reader{
		Options: []string{"at", "encoding", "trim", "optional"}, FreeForm: true, Costly: true,
		Check: check, Survey: survey, Open: open,
	},
}

func check(in *plan.Input, mistakes *diag.List) {
	if !in.GuessesHeader && (!in.Declared || in.At == "") {
		mistakes.Addf(in.Pos, "input %s is XML, so it needs at, the element that is a row, and fields; mrspec init FILE writes them for you", diag.Quote(in.Name))
	} else if _, err := rowPath(in); err != nil {
		mistakes.Addf(in.Pos, "at: %v", err)
	}
	for _, f := range in.Fields {
		if _, err := fieldPath(f); err != nil {
			mistakes.Addf(f.Pos, "field %s: %v", diag.Quote(f.Column.Name), err)
		}
	}
}

func rowPath(in *plan.Input) (names []string, err error) {
	if in.At == "" {
		return nil, nil
	}
	path, err := parsePath(in.At)
	for _, s := range path {
		if s.elements && s.index < 0 {
			names = append(names, string(s.name))
		}
	}
	if err == nil && (len(names) == 0 || len(names) < len(path)) {
		err = errors.New("it names an element, such as post, or one with those above it, such as posts.post")
	}
	return names, err
}

func fieldPath(f plan.Field) ([]step, error) {
	if f.At == "" {
		return []step{{[]byte(f.Column.Name), true, true, false, -1}}, nil
	}
	return parsePath(f.At)
}

func newCutter(src *source.File) (*cutter, error) {
	content, err := unpack.Open(src)
	if err != nil {
		return nil, err
	}
	t, err := textfile.OpenMarkup(src, content, textfile.XMLEncoding)
	if err != nil {
		return nil, err
	}
	at, _ := rowPath(src.Input) // it has been checked
	return &cutter{text: t, at: at, line: 1}, nil
}

func open(src *source.File) (decode.Splitter, error) {
	c, err := newCutter(src)
	if err != nil {
		return nil, err
	}
	return turns.New(src, c.text.Content, c.cut, func(d *decode.Decoder, s *stretch) error {
		if s.reader == nil {
			s.reader = newRowReader(c.text)
		}
		return s.reader.read(d, c.text, s)
	}), nil
}

// rowReader finds the fields of rows, for one worker.
type rowReader struct {
	tree
	fields []field
	trims  bool
	nulls  []string
	item   []byte
}

type field struct {
	plan.Field
	path   []step
	isText bool // or a list of texts
	// For a list:
	lists  *column.Vector
	parser *cell.Parser // of an element
}

func newRowReader(text *textfile.Text) *rowReader {
	src := text.Src
	r := &rowReader{tree: newTree(text), trims: src.Input.Trim == nil || *src.Input.Trim, nulls: src.Input.Nulls}
	for _, declared := range src.Fields {
		f := field{Field: declared}
		f.path, _ = fieldPath(declared) // the options have been checked
		if t := declared.Column.Type; t.Kind == column.List {
			f.lists, declared.Column.Type = column.NewVector(t), t.Elem()
			f.parser, _ = decode.NewParser(src.Input, declared, false)
		}
		f.isText = declared.Column.Type == column.StringType
		r.fields = append(r.fields, f)
	}
	return r
}

func (r *rowReader) read(d *decode.Decoder, t *textfile.Text, s *stretch) error {
	const mostText = 1 << 20 // rows that lie in each other repeat theirs
	for rows := s.rows; len(rows) > 0; {
		out, batch := d.Begin(t.Src), rows
		out.Text = func(row int) []byte { return s.data[batch[row].start:batch[row].end] }
		for i, f := range r.fields {
			if f.lists != nil {
				f.lists.Reset()
				out.Cells[i] = f.lists
			}
		}
		var failure error
		end := batch[0].start
		for size, most := 0, min(column.BatchRows, chunks.BatchLimit(t.Src)); len(rows) > 0 && len(out.Lines) < most && size < mostText; rows = rows[1:] {
			malformed := r.parse(s.data[rows[0].start:rows[0].end])
			if errors.Is(malformed, errManyParts) {
				failure = t.Src.ErrorAt(rows[0].line, "this row has more than the limit of %d elements and attributes, which is lower under a small --memory; "+
					"check that at names a row, and not the element around the rows", r.mostParts)
				break
			}
			r.appendRow(out, malformed)
			out.Lines, size, end = append(out.Lines, rows[0].line), size+rows[0].end-rows[0].start, max(end, rows[0].end)
		}
		t.CheckEncoding(s.data[batch[0].start:end], out)
		if err := d.Deliver(t.Src, out); err != nil || failure != nil {
			return cmp.Or(err, failure)
		}
	}
	return nil
}

// appendRow appends the row that has just been parsed.
func (r *rowReader) appendRow(out *decode.Rows, malformed error) {
	row := len(out.Lines)
	if malformed != nil {
		out.Faults = append(out.Faults, decode.Fault{Row: row, Reason: malformed.Error()})
	}
	for i := range r.fields {
		f, cells := &r.fields[i], out.Cells[i]
		if malformed != nil {
			cells.AppendNull()
			continue
		}
		switch found := r.find(f.path); {
		case f.lists != nil:
			r.appendList(out, f, found)
		case len(found) == 0:
			cells.AppendNull()
		case len(found) > 1:
			cells.AppendNull()
			out.Faults = append(out.Faults, decode.Fault{Row: row, Field: f.Column.Name, Mendable: true,
				Reason: fmt.Sprintf("the row has it %d times; give the field the type list(%s), or take the first with [0] in its at", len(found), f.Column.Type)})
		default:
			cells.AppendBytes(r.textOf(out, f, found[0]))
		}
	}
}

// textOf returns a part's text, which lasts until the next call.
func (r *rowReader) textOf(out *decode.Rows, f *field, place int) []byte {
	p := &r.parts[place]
	var err error
	r.item, err = p.appendText(r.item[:0])
	if !f.isText && p.next > place+1 && p.joinsTexts() {
		out.Faults = append(out.Faults, decode.Fault{Row: len(out.Lines), Field: f.Column.Name, Mendable: true,
			Reason: diag.Quote("<"+string(p.name)+">") + " holds several values; give the field the path to one of them as its at"})
	}
	if err != nil {
		out.Faults = append(out.Faults, decode.Fault{Row: len(out.Lines), Field: f.Column.Name, Reason: err.Error()})
	}
	if r.trims && !p.isAttribute {
		return trimSpace(r.item)
	}
	return r.item
}

func (r *rowReader) appendList(out *decode.Rows, f *field, found []int) {
	items, start := f.lists.Elems, f.lists.Elems.Len()
	for _, place := range found {
		if text := r.textOf(out, f, place); len(text) == 0 || decode.IsNull(text, r.nulls) {
			items.AppendNull()
		} else if err := f.parser.Append(items, text); err != nil {
			out.Faults = append(out.Faults, decode.CellFault(len(out.Lines), f.Field, text, err))
		}
	}
	f.lists.AppendSpan(start, items.Len())
}
