package input

import (
	"bytes"
	"cmp"
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format/parquet"
)

// parquetFile gives a split for each row group.
type parquetFile struct {
	src     *source
	content *content
	file    *parquet.File
	table   *table

	group int   // the next one
	line  int64 // how many rows come before it
	bytes int64 // of the file, that no split has covered yet
}

func newParquetFile(src *source) (*parquetFile, error) {
	p := &parquetFile{src: src, file: &parquet.File{}, table: &table{}, bytes: src.file.Size}
	var err error
	p.content, err = openBinary(src, func(file io.ReaderAt, size int64) (err error) {
		p.file, err = parquet.Open(file, size)
		return err
	})
	if err != nil || len(p.file.Columns) == 0 {
		return p, err
	}
	var names []string
	for _, c := range p.file.Columns {
		names = append(names, c.Name)
	}
	if p.table, err = matchNames(src, names); err != nil {
		return nil, cmp.Or(err, p.close())
	}
	return p, nil
}

func surveyParquet(src *source) (*survey, error) {
	p, err := newParquetFile(src)
	if err != nil {
		return nil, err
	}
	found := &survey{}
	for place, name := range p.table.names {
		before := len(found.fields)
		for i, field := range src.stored {
			if p.table.stored[i] == place {
				found.fields = append(found.fields, field)
			}
		}
		if len(found.fields) == before {
			field := stringField(name)
			if !src.in.Declared {
				field.Column.Type = p.file.Columns[place].Type
			}
			found.fields = append(found.fields, field)
		}
	}
	return found, p.close()
}

func openParquet(src *source) (splitter, error) {
	p, err := newParquetFile(src)
	if err != nil {
		return nil, err
	}
	for _, place := range p.table.cells {
		if c := p.file.Columns[place]; c.Unsupported != "" {
			return nil, cmp.Or(p.close(), src.errorf("column %s is %s, which mrspec cannot read; leave it out with drop, or list the other columns under fields",
				diag.Quote(c.Name), c.Unsupported))
		}
	}
	return p, nil
}

func (p *parquetFile) close() error { return p.content.close() }

func (p *parquetFile) next() *Split {
	groups := p.file.Groups
	if p.group == len(groups) || len(p.file.Columns) == 0 {
		return nil
	}
	group, line := p.group, p.line
	split := &Split{size: p.bytes, read: func(d *Decoder) error { return p.read(d, group, line) }}
	if group < len(groups)-1 {
		split.size = min(max(groups[group].Bytes, 0), p.bytes)
	}
	p.group, p.line, p.bytes = group+1, line+groups[group].Rows, p.bytes-split.size
	return split
}

// read delivers a row group, which follows so many rows.
func (p *parquetFile) read(d *Decoder, group int, line int64) error {
	columns := make([]parquetColumn, len(p.table.cells))
	for i, place := range p.table.cells {
		parser, err := newTypedParser(p.src.in, p.src.fields[i])
		if err != nil {
			return err
		}
		c := &p.file.Columns[place]
		columns[i] = parquetColumn{Column: c, typedParser: parser, nulls: p.src.in.Nulls, reader: p.file.NewReader(group, place),
			stored: column.NewVector(c.Type), values: column.NewVector(parser.field.Column.Type)}
		defer columns[i].reader.Close()
	}
	text := func(row int) []byte {
		var cells [][]byte
		for i := range columns {
			cells = append(cells, columns[i].appendText(nil, row))
		}
		return bytes.Join(cells, []byte("\t"))
	}
	for end := line + p.file.Groups[group].Rows; line < end; {
		r, count := d.begin(p.src), int(min(end-line, column.BatchRows))
		err := p.src.guard(func() (err error) {
			for i := 0; i < len(columns) && err == nil; i++ {
				count, err = columns[i].reader.Ready(count)
			}
			for i := 0; i < len(columns) && err == nil; i++ {
				r.cells[i], err = columns[i].read(r, count)
			}
			return err
		})
		if err != nil {
			return err
		}
		r.text, r.lines = text, column.Sized(r.lines, count)
		for i := range r.lines {
			r.lines[i] = line + int64(i) + 1
		}
		line += int64(count)
		if err := d.deliver(p.src, r); err != nil {
			return err
		}
	}
	return nil
}

// outline has nothing to find out: the footer lists the row groups.
func (p *parquetFile) outline(part Part) Outline {
	return Outline{Cuttable: true, Entries: [2]Entry{{Found: true, Start: part.From}}}
}

// narrow keeps the row groups that start in the part.
func (p *parquetFile) narrow(part Part) {
	offset := int64(0)
	for i, group := range p.file.Groups {
		if offset >= part.To {
			p.file.Groups = p.file.Groups[:i]
			return
		}
		if offset < part.From {
			p.group, p.line = i+1, p.line+group.Rows
		}
		offset += min(max(group.Bytes, 0), p.src.file.Size)
	}
}
