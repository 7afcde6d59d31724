package draft

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// sample is the first rows of an input, read in one way.
type sample struct {
	in     plan.Input // without its Fields
	format string     // in.Format, or else the one that the extension tells
	fields []*field
	notes  []string
	// isSideTable is set for all tables of a file but the one that is likeliest to be wanted.
	isSideTable bool

	rows     int
	files    int // that those are from
	lastFile string
	lines    []int64 // on which the first rows start
	lastLine int64
	bad      int
	firstBad input.BadRow
	badTexts []string
	whole    bool // the input has no more rows

	afterGaps   []int // the rows that do not start on the line after the one before
	endsInNotes bool  // which is what its skip drops at the bottom
}

// field is a column of a sample.
type field struct {
	plan.Field
	cells   []string // without spaces around them; empty for null
	items   []string // the elements of its JSON arrays
	padded  int      // how many had such spaces
	dress   cell.Dress
	numbers []string // the values without their dress
	settled bool     // the format has told its type
	quoted  bool     // JSON has only strings for it
	doubted bool     // its cells have two readings, or are numbers but for a few
	note    string
}

// sampler reads samples of about budget bytes.
type sampler struct {
	ctx    context.Context
	budget int
	// undeclared reads columns as a job without fields does, which shows a workbook's errors.
	undeclared bool
	thorough   bool // see Known
}

func (r sampler) files(in plan.Input, files []storage.File) (*sample, error) {
	format := in.Format
	if len(files) > 0 {
		format = input.FormatName(&in, files[0])
	}
	var s *sample
	var err error
	switch format {
	case "":
		return r.unknownText(in)
	case "json", "jsonl":
		s, err = r.json(in, format == "json")
	case "csv", "tsv":
		s, err = r.delimited(in, format)
	case "xls", "xlsx":
		r.undeclared = true
		s, err = r.table(in)
	case "whitespace":
		s, err = r.table(in)
	case "parquet", "avro", "sequencefile":
		s, err = r.typed(in, files)
	case "xml":
		s, err = r.xml(in, files)
	default:
		s, err = r.read(in)
	}
	if err != nil {
		return nil, err
	}
	s.format = format
	if format == "csv" || format == "tsv" || format == "text" {
		s = r.mended(s)
	}
	if s.hasHeader() && slices.Contains([]string{"csv", "tsv", "xls", "xlsx"}, format) {
		s = r.withNewColumns(r.withoutMargins(s, files), files)
	}
	return s, nil
}

// read samples the columns that the files themselves name.
func (r sampler) read(in plan.Input) (*sample, error) {
	description, err := input.Describe(r.ctx, &in)
	if err != nil {
		return nil, err
	}
	for i := range description.Fields {
		description.Fields[i].Number = 0 // the job will go by the order of its fields
	}
	return r.readFields(in, description.Fields)
}

var errEnough = errors.New("the sample is complete")

// readFields reads as a job does that declares these fields.
func (r sampler) readFields(in plan.Input, fields []plan.Field) (*sample, error) {
	s := &sample{in: in}
	in = r.declaring(in, fields)
	for _, f := range in.Fields {
		s.fields = append(s.fields, &field{Field: f})
	}
	if len(fields) == 0 {
		return s, nil
	}
	size := 0
	spend := func(bytes int) error {
		size += bytes
		if size > r.budget {
			return errEnough
		}
		return nil
	}
	emit := func(b *column.Batch) error { return spend(s.add(b)) }
	reject := func(row input.BadRow) error {
		if strings.Contains(row.Reason, "set encoding") {
			return row // skipping these would drop every row that is not ASCII
		}
		s.bad, s.badTexts = s.bad+1, append(s.badTexts, row.Text)
		if s.bad == 1 {
			s.firstBad = row
		}
		return spend(len(row.Text) + cellCost)
	}
	err := r.scan(in, emit, reject)
	s.whole = err == nil
	if errors.Is(err, errEnough) {
		err = nil
	}
	return s, err
}

// declaring returns an input that has these fields, and gets past bad rows.
func (r sampler) declaring(in plan.Input, fields []plan.Field) plan.Input {
	in.Fields, in.Declared, in.SkipBadRows = nil, true, true
	for i, f := range fields {
		f.Column.ID, f.Declared = plan.ColumnID(i+1), !r.undeclared
		in.Fields = append(in.Fields, f)
	}
	return in
}

// scan reads all fields of an input, in order, to its end or to the first error.
func (r sampler) scan(in plan.Input, emit column.Emit, reject func(input.BadRow) error) error {
	var layout plan.Columns
	for _, f := range in.Fields {
		layout = append(layout, f.Column)
	}
	reader, err := input.Open(r.ctx, &in, layout, input.Options{SplitSize: int64(min(r.budget, 1<<20))})
	if err != nil {
		return err
	}
	defer reader.Close()
	return input.ReadAll(reader, emit, reject)
}

// cellCost is what a cell counts for in a budget, besides its text.
const cellCost = 8

func (s *sample) add(b *column.Batch) (bytes int) {
	for _, line := range b.Lines[:b.Len] {
		if line > s.lastLine+1 {
			s.afterGaps = append(s.afterGaps, s.rows)
		}
		s.rows, s.lastLine = s.rows+1, line
	}
	if b.File != s.lastFile {
		s.files, s.lastFile = s.files+1, b.File
	}
	s.lines = append(s.lines, b.Lines[:min(b.Len, titleRows-len(s.lines))]...)
	for i, f := range s.fields {
		for row := range b.Len {
			raw := column.Text(b.Columns[i], row)
			text := strings.TrimSpace(raw)
			if text != "" && len(text) < len(raw) {
				f.padded++
			}
			f.cells, bytes = append(f.cells, text), bytes+len(text)+cellCost
		}
	}
	return bytes
}

func (s *sample) fieldsByName() map[string]*field {
	fields := make(map[string]*field, len(s.fields))
	for _, f := range s.fields {
		fields[f.Column.Name] = f
	}
	return fields
}

// looksLike reports whether one input can read the files of both samples.
func (s *sample) looksLike(other *sample) bool {
	a, b := s.in, other.in
	if a.Database != nil || b.Database != nil || a.Format != b.Format || s.format != other.format || a.At != b.At || a.Sheet != b.Sheet ||
		s.hasHeader() != other.hasHeader() || s.skip() != other.skip() || s.delimiter() != other.delimiter() ||
		a.Escape != b.Escape || (a.Quote == nil) != (b.Quote == nil) {
		return false
	}
	return s.hasColumnsOf(other)
}

func (s *sample) hasColumnsOf(other *sample) bool {
	shared, twins := 0, other.fieldsByName()
	for _, f := range s.fields {
		if twin := twins[f.Column.Name]; twin != nil && twin.At == f.At && twin.Greedy == f.Greedy {
			if twin.Column.Type != f.Column.Type && (f.settled || twin.settled) && !s.isJSON() {
				return false
			}
			shared++
		}
	}
	most := max(len(s.fields), len(other.fields))
	return shared == most || s.hasPaths() && 2*shared > most
}

// merge adds the paths and rows of a sample that looks like s.
func (s *sample) merge(other *sample) {
	s.in.Paths = append(s.in.Paths, other.in.Paths...)
	s.in.Pad, s.in.Trim = s.in.Pad || other.in.Pad, cmp.Or(s.in.Trim, other.in.Trim)
	if other.in.Delimiter == ";" {
		s.in.Delimiter = ";" // for what it means to numbers
	}
	if s.bad == 0 {
		s.firstBad = other.firstBad
	}
	s.rows, s.bad, s.whole = s.rows+other.rows, s.bad+other.bad, s.whole && other.whole
	twins := s.fieldsByName()
	for _, f := range other.fields {
		if twin := twins[f.Column.Name]; twin != nil {
			twin.merge(f)
		} else {
			s.fields = append(s.fields, f)
		}
	}
}

func (f *field) merge(other *field) {
	f.cells, f.settled = append(f.cells, other.cells...), f.settled || other.settled
	f.items, f.quoted = append(f.items, other.items...), f.quoted && other.quoted
	f.Column.Type = commonType(f.Column.Type, other.Column.Type)
}
