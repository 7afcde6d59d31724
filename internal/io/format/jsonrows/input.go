package jsonrows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/turns"
	"mrspec/internal/plan"
)

func surveyJSON(src *source.File) (*source.Survey, error) {
	return &source.Survey{Fields: src.Fields}, nil
}

func checkJSON(in *plan.Input, mistakes *diag.List) {
	if !in.Declared {
		mistakes.Addf(in.Pos, "input %s is JSON, so it needs fields; mrspec init FILE writes them for you", diag.Quote(in.Name))
	}
	if _, err := arrayPath(in); err != nil {
		mistakes.Addf(in.Pos, "at: %v", err)
	}
	for _, f := range in.Fields {
		if _, err := jsonscan.ParsePath(f.At); f.At != "" && err != nil {
			mistakes.Addf(f.Pos, "field %s: %v", diag.Quote(f.Column.Name), err)
		}
	}
}

func arrayPath(in *plan.Input) (jsonscan.Path, error) {
	if in.At == "" {
		return nil, nil
	}
	return jsonscan.ParsePath(in.At)
}

// fieldPaths returns where fields are in a record. Their paths have been checked.
func fieldPaths(fields []plan.Field) []jsonscan.Path {
	paths := make([]jsonscan.Path, len(fields))
	for i, f := range fields {
		paths[i] = jsonscan.Path{{Key: f.Column.Name}}
		if f.At != "" {
			paths[i], _ = jsonscan.ParsePath(f.At)
		}
	}
	return paths
}

func openJSON(src *source.File) (decode.Splitter, error) {
	t, err := textfile.OpenLines(src)
	if err != nil {
		return nil, err
	}
	return newJSONSplitter(t)
}

// openJSONLines also reads a file that plainly has no record a line, but an array or indented objects.
func openJSONLines(src *source.File) (decode.Splitter, error) {
	t, err := textfile.OpenLines(src)
	if err != nil {
		return nil, err
	}
	const space = " \t\r\n"
	top := bytes.TrimLeft(t.Head, space)
	firstLine, _, _ := bytes.Cut(top, []byte{'\n'})
	inside, isArray := bytes.CutPrefix(top, []byte{'['})
	isArray = isArray && bytes.IndexAny(bytes.TrimLeft(inside, space), "{]") == 0 && !recordKinds(src)[jsonscan.Array]
	if isArray || string(bytes.TrimRight(firstLine, space)) == "{" || src.Input.At != "" {
		return newJSONSplitter(t)
	}
	return chunks.Records(t, delimited.Dialect{}, chunks.Lines(t, src, func(d *decode.Decoder, lines *column.Vector, r *decode.Rows) {
		decode.Kept(d, src, newJSONCutter).cut(src, lines, r)
	}))
}

// jsonSplitter is for records that are not a line each.
type jsonSplitter struct {
	text   *textfile.Text
	stream *Stream
}

// jsonRecords is some records, and the lines on which they start.
type jsonRecords struct {
	all   *column.Vector
	lines []int64
}

func newJSONSplitter(t *textfile.Text) (decode.Splitter, error) {
	if skip := t.Src.Input.Skip; skip.UnderHeader > 0 || skip.Bottom > 0 {
		return nil, cmp.Or(t.Close(), t.Src.Errorf("its records are not a line each, so skip can only drop lines at the top; leave out records with where"))
	}
	at, _ := arrayPath(t.Src.Input) // it has been checked
	s := &jsonSplitter{text: t, stream: NewStream(t, t.Line, at, t.Limit)}
	return turns.New(t.Src, t.Content, s.cut, s.decode), nil
}

func (s *jsonSplitter) cut(out *jsonRecords) (err error) {
	const recordCost = 16 // a span and a line
	if out.all == nil {
		out.all = column.NewVector(column.StringType)
	}
	out.all.Reset()
	out.lines = out.lines[:0]
	src := s.text.Src
	for err == nil && int64(len(out.all.Data)+recordCost*len(out.lines)) < src.SplitSize {
		var line int64
		line, err = s.stream.Next(out.all)
		if err == nil && src.FormatName == "json" && s.stream.LoneObject() {
			err = checkLoneObject(src, out.all.Bytes(0))
		}
		if err == nil {
			out.lines = append(out.lines, line)
		}
	}
	if fault := (*Fault)(nil); errors.As(err, &fault) {
		return src.ErrorAt(fault.Line, "%s", fault.Reason)
	}
	return err
}

func (s *jsonSplitter) decode(d *decode.Decoder, in *jsonRecords) error {
	src, all, lines := s.text.Src, in.all, in.lines
	var records column.Vector
	text := records.Bytes
	for from := 0; from < len(lines); from += records.Len() {
		records = all.Slice(from, min(from+min(column.BatchRows, chunks.BatchLimit(src)), len(lines)))
		r := d.Begin(src)
		r.Lines, r.Text = append(r.Lines, lines[from:from+records.Len()]...), text
		s.text.CheckEncoding(records.Data[records.Spans[0].Start:records.Spans[records.Len()-1].End], r)
		decode.Kept(d, src, newJSONCutter).cut(src, &records, r)
		if err := d.Deliver(src, r); err != nil {
			return err
		}
	}
	return nil
}

// checkLoneObject refuses a file whose one object could be a row, or only the wrapping of the rows.
func checkLoneObject(src *source.File, object []byte) error {
	if path := findRecords(object, nil, fieldPaths(src.Stored)); path != nil {
		return src.Errorf("the file holds one object, not an array; if the rows are in its array %s, give the input at: %s; if the object is the row, set format: jsonl",
			diag.Quote(path.String()), diag.Escape(diag.Shorten(path.String())))
	}
	return nil
}

// findRecords returns the path of an array near the top of a value that could hold records, and that no field reads.
func findRecords(value []byte, path jsonscan.Path, fields []jsonscan.Path) jsonscan.Path {
	const deepest = 4
	isRead := func(field jsonscan.Path) bool {
		shared := min(len(field), len(path))
		return slices.EqualFunc(field[:shared], path[:shared], func(a, b jsonscan.Step) bool {
			return a.InArray == b.InArray && header.FoldName(a.Key) == header.FoldName(b.Key)
		})
	}
	if inside, isArray := bytes.CutPrefix(value, []byte{'['}); isArray && bytes.IndexAny(bytes.TrimSpace(inside), "{]") == 0 && !slices.ContainsFunc(fields, isRead) {
		return path
	}
	var members map[string]json.RawMessage
	if len(path) == deepest || bytes.IndexByte(value, '[') <= 0 || json.Unmarshal(value, &members) != nil {
		return nil
	}
	// The largest member is the likeliest to hold the rows.
	keys := slices.Sorted(maps.Keys(members))
	slices.SortStableFunc(keys, func(a, b string) int { return len(members[b]) - len(members[a]) })
	for _, key := range keys {
		if found := findRecords(members[key], append(path, jsonscan.Step{Key: key}), fields); found != nil {
			return found
		}
	}
	return nil
}
