package pipe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/header"
	"mrspec/internal/plan"
)

// decoder turns what a program prints into rows.
type decoder struct {
	fields    []plan.Field
	parsers   []*cell.Parser
	paths     []jsonscan.Path   // nil for text
	json      *jsonscan.Scanner // of the running process
	mostBytes int
	blame     func(error) error
	emit      column.Emit

	begun   []byte // a line without its end
	rows    *column.Batch
	scratch []byte
}

func newDecoder(op *plan.Pipe, mostBytes int, blame func(error) error, emit column.Emit) *decoder {
	d := &decoder{fields: op.Fields, mostBytes: mostBytes, blame: blame, emit: emit, rows: column.NewBatch(op.Columns().Types())}
	for _, f := range op.Fields {
		// The compiler has checked the options and the path.
		parser, _ := cell.NewParser(f.Column.Type, cell.Options{Format: f.Format, Zone: f.Zone, DecimalMark: "."})
		path := jsonscan.Path{{Key: f.Column.Name}}
		if f.At != "" {
			path, _ = jsonscan.ParsePath(f.At)
		}
		d.parsers = append(d.parsers, parser)
		if op.JSON {
			d.paths = append(d.paths, path)
		}
	}
	d.reset()
	return d
}

func (d *decoder) reset() {
	d.begun = d.begun[:0]
	d.rows.Reset()
	if d.paths != nil {
		d.json = jsonscan.NewLooseScanner(d.paths, nil, header.FoldName)
	}
}

// take emits the rows of the lines that a chunk completes.
func (d *decoder) take(chunk []byte) error {
	for len(chunk) > 0 {
		line, rest, ended := bytes.Cut(chunk, []byte("\n"))
		chunk = rest
		if len(d.begun)+len(line) > d.mostBytes {
			return cmp.Or(d.flush(), d.blame(fmt.Errorf("printed a line of more than %s; end each row with a newline, or raise --memory", humanize.IBytes(uint64(d.mostBytes)))))
		}
		if len(d.begun) > 0 || !ended {
			d.begun = append(d.begun, line...)
			line = d.begun
		}
		if !ended {
			break
		}
		if err := d.add(line); err != nil {
			return err
		}
		d.begun = d.begun[:0]
	}
	return d.flush()
}

// end takes a last line that has no newline. It fails if a field seems misspelled, and so was null in every row.
func (d *decoder) end() error {
	if len(d.begun) > 0 {
		if err := d.take([]byte("\n")); err != nil {
			return err
		}
	}
	for i, path := range d.paths {
		if near := d.json.Reach(i).Near; near != "" && !d.fields[i].Optional {
			return d.blame(fmt.Errorf("printed the key %s, but never %s; rename the field, or if it may be missing, set optional: true",
				diag.Quote(near), diag.Quote(path.String())))
		}
	}
	return nil
}

func (d *decoder) flush() error {
	if d.rows.Len == 0 {
		return nil
	}
	defer d.rows.Reset()
	return d.emit(d.rows)
}

// add adds the row of a line. A blank one is none, unless rows are whole lines.
func (d *decoder) add(line []byte) error {
	line = bytes.TrimSuffix(line, []byte("\r"))
	var err error
	switch {
	case !utf8.Valid(line):
		err = errors.New("it is not UTF-8")
	case d.json != nil && len(bytes.TrimSpace(line)) == 0, len(line) == 0 && len(d.fields) > 1:
		return nil
	case d.json != nil:
		err = d.addJSON(line)
	default:
		err = d.addText(line)
	}
	if err != nil {
		for _, v := range d.rows.Columns {
			v.Truncate(d.rows.Len)
		}
		return cmp.Or(d.flush(), d.blame(fmt.Errorf("printed the line %s, but %w", diag.Quote(string(line)), err)))
	}
	d.rows.Len++
	if d.rows.Len == column.BatchRows {
		return d.flush()
	}
	return nil
}

// addText cuts a line at its tabs. As in Hadoop, a last field of text takes all the rest, and a line without a tab is a key without a value.
func (d *decoder) addText(line []byte) error {
	last := len(d.fields) - 1
	cells, endsInText := bytes.Count(line, []byte("\t"))+1, d.fields[last].Column.Type == column.StringType
	fits := cells == len(d.fields) || endsInText && (cells > len(d.fields) || last == 1)
	if !fits {
		return fmt.Errorf("it has %s, and the pipe has %s; cells are separated by tabs", prose.Count(int64(cells), "cell"), prose.Count(int64(len(d.fields)), "field"))
	}
	for i := range d.fields {
		text := line
		if i < last {
			text, line, _ = bytes.Cut(line, []byte("\t"))
		}
		if len(text) == 0 && last > 0 {
			d.rows.Columns[i].AppendNull()
		} else if err := d.addCell(i, text); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) addJSON(line []byte) error {
	kind, err := d.json.Scan(line, 0, len(line))
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	} else if kind != jsonscan.Object {
		return fmt.Errorf("it is %s, and a row is an object", kind)
	}
	for i := range d.fields {
		value, err := d.json.Find(i)
		if err != nil {
			return err
		}
		if value.Kind == jsonscan.Null {
			d.rows.Columns[i].AppendNull()
			continue
		}
		d.scratch, err = value.AppendText(d.scratch[:0], line)
		if err == nil {
			err = d.addCell(i, d.scratch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) addCell(field int, text []byte) error {
	if err := d.parsers[field].Append(d.rows.Columns[field], text); err != nil {
		return fmt.Errorf("field %s cannot be %s: %w", diag.Quote(d.fields[field].Column.Name), diag.Quote(string(text)), err)
	}
	return nil
}
