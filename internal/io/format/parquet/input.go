package parquet

import (
	"cmp"
	"io"
	"slices"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/typed"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/io/storage"
)

// inputFile gives a split for each row group.
type inputFile struct {
	src     *source.File
	content *unpack.Content
	file    *File
	table   *typed.Table
	fetcher *fetcher // nil for a file that is on this machine

	group int   // the next one
	line  int64 // how many rows come before it
	bytes int64 // of the file, that no split has covered yet
}

func openFile(src *source.File) (file *File, content *unpack.Content, err error) {
	file = &File{}
	content, err = unpack.OpenBinary(src, func(r io.ReaderAt, size int64) (err error) {
		file, err = Open(r, size)
		return err
	})
	return file, content, err
}

func surveyInput(src *source.File) (*source.Survey, error) {
	return typed.Survey(src, func(src *source.File) ([]*typed.Node, error) {
		file, content, err := openFile(src)
		if err != nil {
			return nil, err
		}
		return file.Roots, content.Close()
	})
}

func newInputFile(src *source.File) (p *inputFile, err error) {
	p = &inputFile{src: src, bytes: src.Info.Size}
	p.file, p.content, err = openFile(src)
	if err != nil || len(p.file.Columns) == 0 {
		return p, err
	}
	p.table, err = typed.Match(src, p.file.Roots)
	if err == nil {
		err = p.table.CheckReadable(src)
	}
	if err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	if p.content.At != nil && !storage.IsLocal(src.Info.Location) {
		p.fetcher = newFetcher(p.file, p.leaves(), memory.Limit(src.Ctx))
		p.file.content = p.fetcher
	}
	return p, nil
}

// leaves returns the file's columns that are read.
func (p *inputFile) leaves() (leaves []int) {
	for _, stored := range p.table.Fields {
		if stored != nil {
			n := p.file.nodes[stored.Node.Index]
			for leaf := n.first; leaf < n.end; leaf++ {
				leaves = append(leaves, leaf)
			}
		}
	}
	slices.Sort(leaves)
	return slices.Compact(leaves)
}

func openInput(src *source.File) (decode.Splitter, error) {
	p, err := newInputFile(src)
	if err != nil {
		return nil, err
	}
	return p, nil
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
	if m.Rows <= 0 || len(p.file.Columns) == 0 {
		return m, nil
	}
	if p.fetcher != nil {
		m.Memory = p.fetcher.holds(largest)
		if all := p.fetcher.unpacked(largest); all <= memory.Limit(src.Ctx)/32 { // too little to be worth a request
			m.Memory += all
			return m, nil
		}
		p.fetcher.begin(largest)
	}
	err = src.Guard(func() error {
		g := newGroupReader(src)
		err := g.start(p, largest)
		if err == nil {
			var pages int64
			_, pages, err = g.ready(1)
			m.Memory += pages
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
