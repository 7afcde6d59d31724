package parquet

import (
	"cmp"
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
)

// inputFile gives a split for each row group.
type inputFile struct {
	src     *source.File
	content *unpack.Content
	file    *File
	table   *header.Table

	group int   // the next one
	line  int64 // how many rows come before it
	bytes int64 // of the file, that no split has covered yet
}

func newInputFile(src *source.File) (*inputFile, error) {
	p := &inputFile{src: src, file: &File{}, table: &header.Table{}, bytes: src.Info.Size}
	var err error
	p.content, err = unpack.OpenBinary(src, func(file io.ReaderAt, size int64) (err error) {
		p.file, err = Open(file, size)
		return err
	})
	if err != nil || len(p.file.Columns) == 0 {
		return p, err
	}
	var names []string
	for _, c := range p.file.Columns {
		names = append(names, c.Name)
	}
	p.table, err = header.MatchNames(src, names)
	if err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

func surveyInput(src *source.File) (*source.Survey, error) {
	p, err := newInputFile(src)
	if err != nil {
		return nil, err
	}
	found := &source.Survey{}
	for place, name := range p.table.Names {
		before := len(found.Fields)
		for i, field := range src.Stored {
			if p.table.Stored[i] == place {
				found.Fields = append(found.Fields, field)
			}
		}
		if len(found.Fields) == before {
			field := source.StringField(name)
			if !src.Input.Declared {
				field.Column.Type = p.file.Columns[place].knownType()
			}
			found.Fields = append(found.Fields, field)
		}
	}
	if !src.Input.Declared && len(found.Fields) > 0 {
		widenTypes(src, found.Fields)
	}
	for i, field := range found.Fields {
		if field.Column.Type == column.NullType {
			found.Fields[i].Column.Type = column.StringType
		}
	}
	return found, p.Close()
}

func openInput(src *source.File) (decode.Splitter, error) {
	p, err := newInputFile(src)
	if err != nil {
		return nil, err
	}
	if err := p.checkColumns(); err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

func (p *inputFile) checkColumns() error {
	src := p.src
	for i, place := range p.table.Cells {
		if place < 0 {
			continue
		}
		c := &p.file.Columns[place]
		if err := checkDrift(src, c, src.Fields[i]); err != nil {
			return err
		}
		if c.Unsupported != "" {
			return src.Errorf("column %s is %s, which mrspec cannot read; leave it out with drop, or list the other columns under fields",
				diag.Quote(c.Name), c.Unsupported)
		}
	}
	return nil
}

func (p *inputFile) Close() error { return p.content.Close() }

func (p *inputFile) Next() *decode.Split {
	groups := p.file.Groups
	if p.group == len(groups) || len(p.file.Columns) == 0 {
		return nil
	}
	group, line := p.group, p.line
	split := &decode.Split{Size: p.bytes, Read: func(d *decode.Decoder) error {
		return decode.Kept(d, p.src, newGroupReader).read(d, p, group, line)
	}}
	if group < len(groups)-1 {
		split.Size = min(max(groups[group].Bytes, 0), p.bytes)
	}
	p.group, p.line, p.bytes = group+1, line+groups[group].Rows, p.bytes-split.Size
	return split
}

// measure counts a file's rows, and looks at the first pages of its largest row group.
func measure(src *source.File) (m source.Measure, err error) {
	p, err := newInputFile(src)
	if err != nil {
		return m, err
	}
	defer p.Close()
	largest := 0
	for i, group := range p.file.Groups {
		m.Rows += group.Rows
		if group.Bytes > p.file.Groups[largest].Bytes {
			largest = i
		}
	}
	m.MostRows = m.Rows
	if m.Rows <= 0 || p.checkColumns() != nil {
		return m, nil
	}
	err = src.Guard(func() error {
		g := newGroupReader(src)
		err := g.start(p, largest)
		if err == nil {
			_, m.Memory, err = g.ready(1)
		}
		return err
	})
	return m, err
}

// Outline has nothing to find out: the footer lists the row groups.
func (p *inputFile) Outline(part decode.Part) decode.Outline {
	return decode.Outline{Cuttable: true, Entries: [2]decode.Entry{{Found: true, Start: part.From}}}
}

// Narrow keeps the row groups that start in the part.
func (p *inputFile) Narrow(part decode.Part) {
	offset := int64(0)
	for i, group := range p.file.Groups {
		if offset >= part.To {
			p.file.Groups = p.file.Groups[:i]
			return
		}
		if offset < part.From {
			p.group, p.line = i+1, p.line+group.Rows
		}
		offset += min(max(group.Bytes, 0), p.src.Info.Size)
	}
}
