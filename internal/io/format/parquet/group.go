package parquet

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// groupReader reads row groups for one worker. It runs the input's sieves first, and decodes the other columns only for the rows that pass.
type groupReader struct {
	columns []inputColumn // for each of the source's fields
	scratch []byte
	sieves  []sieve.Sieve
	dropped *atomic.Int64

	file     *inputFile   // that the rest is set up for
	chain    *sieve.Chain // nil if no sieve can run here
	siftsAll bool
	failure  error // of a column that a sieve asked for
}

func newGroupReader(src *source.File) *groupReader {
	return &groupReader{columns: make([]inputColumn, len(src.Fields))}
}

func (g *groupReader) setUp(p *inputFile) error {
	var layout, final plan.Columns
	judgesLater := false // the decoder may yet find fault with a row, so it must see all
	for i, stored := range p.table.Fields {
		c, field := &g.columns[i], p.src.Fields[i]
		c.Column, layout = nil, append(layout, field.Column)
		if stored == nil {
			continue
		}
		if err := c.SetUp(stored, p.src.Input, field); err != nil {
			return err
		}
		if c.IsFinal() {
			final = append(final, field.Column)
		}
		isShadowed := i >= len(p.src.Fields)-p.src.Shadowed
		judgesLater = judgesLater || isShadowed || field.Watch != nil || c.Type.Kind == column.String && field.Column.Type != c.Type
	}
	early := slices.DeleteFunc(slices.Clone(g.sieves), func(s sieve.Sieve) bool { return judgesLater || !s.Within(final) })
	g.file, g.chain, g.siftsAll = p, nil, len(early) == len(g.sieves)
	if len(early) > 0 {
		g.chain = sieve.NewChain(early, layout)
	}
	return nil
}

func (g *groupReader) start(p *inputFile, group int) error {
	if g.file != p {
		if err := g.setUp(p); err != nil {
			return err
		}
	}
	for i := range g.columns {
		if c := &g.columns[i]; c.Column != nil {
			c.start(p.file, group, &g.scratch)
		}
	}
	return nil
}

// isRuledOut reports whether the statistics of a row group show that none of its rows passes the sieves.
// A filter on the input may skip bad rows this way. A sieve that has passed a join is not there in every run,
// so it skips only a group that can have none.
func (g *groupReader) isRuledOut(group int) bool {
	needsCheck := false
	for i := range g.columns {
		needsCheck = needsCheck || g.columns[i].Column != nil && !g.columns[i].isSound()
	}
	return g.hasNoMatch(group, !needsCheck)
}

// hasNoMatch reports whether one of the sieves rules out a row group, which need not be the one that was started.
func (g *groupReader) hasNoMatch(group int, movedToo bool) bool {
	p := g.file
	bounds := func(id plan.ColumnID) *column.Vector {
		for i := range g.columns {
			if c := &g.columns[i]; c.Column != nil && c.Field.Column.ID == id && c.IsFinal() && !c.AsJSON {
				return p.file.bounds(group, p.file.nodes[c.Node.Index].first)
			}
		}
		return nil
	}
	return slices.ContainsFunc(g.sieves, func(s sieve.Sieve) bool { return (!s.Moved || movedToo) && s.RulesOut(bounds) })
}

// ready returns how many of so many rows the next batch has, and the memory that it takes.
func (g *groupReader) ready(rows int) (count int, holds int64, err error) {
	var packed int64
	for i := 0; i < len(g.columns) && err == nil; i++ {
		if c := &g.columns[i]; c.Column != nil {
			rows, err = c.reader.Ready(rows)
			holds, packed = holds+c.reader.Holds(), max(packed, int64(c.leaf.page.CompressedPageSize))
		}
	}
	return rows, holds + packed, err
}

// read delivers a row group, which follows so many rows.
func (g *groupReader) read(d *decode.Decoder, p *inputFile, group int, line int64) error {
	g.sieves, g.dropped = d.Sieves, d.Dropped
	if err := g.start(p, group); err != nil {
		return err
	}
	rows := p.file.Groups[group].Rows
	if rows > 0 && len(g.sieves) > 0 {
		if err := d.CheckFolderTypes(p.src); err != nil {
			return err
		}
	}
	if g.isRuledOut(group) {
		g.dropped.Add(rows)
		return nil
	}
	if p.fetcher != nil {
		p.fetcher.begin(group)
		defer p.fetcher.end(group)
		p.fetcher.lookAhead(func(later int) bool { return g.hasNoMatch(later, true) })
	}
	limit, text := memory.Limit(p.src.Ctx), g.text
	for end := line + rows; line < end; {
		r, count := d.Begin(p.src), 0
		err := p.src.Guard(func() (err error) {
			var holds int64
			count, holds, err = g.ready(int(min(end-line, column.BatchRows)))
			if err == nil && holds > mostOf(limit) {
				return tooLarge(holds)
			}
			if err == nil {
				err = g.fill(r, count, line)
			}
			return err
		})
		if err != nil {
			return err
		}
		r.Text, line = text, line+int64(count)
		if err := d.Deliver(p.src, r); err != nil {
			return err
		}
	}
	return nil
}

// mostOf returns how much of the memory limit one reader may take. The program itself needs the rest.
func mostOf(limit int64) int64 { return limit - limit/4 - 16<<20 }

func tooLarge(holds int64) error {
	const mebibyte = 1 << 20
	needed := (holds+16<<20)*4/3/mebibyte + 2
	return fmt.Errorf("one page of each column that the job reads takes %s in all; run with --memory %dMiB or more, or read fewer columns",
		humanize.IBytes(uint64(holds)), needed)
}

// fill gives r those of the next rows that pass the sieves, or have a fault.
func (g *groupReader) fill(r *decode.Rows, count int, line int64) error {
	for i := range g.columns {
		if c := &g.columns[i]; c.Column != nil {
			if err := c.next(r, count); err != nil {
				return err
			}
		}
	}
	var kept []int32
	if g.chain != nil && len(r.Faults) == 0 { // a fault ends the job, and the decoder sifts the rows before it
		kept, r.Sifted = g.chain.Run(g, count), g.siftsAll
	}
	if kept != nil {
		g.dropped.Add(int64(count - len(kept)))
		count = len(kept)
	}
	r.Lines = column.Sized(r.Lines, count)
	lines := r.Lines
	for i := range lines[:count-len(kept)] {
		lines[i] = line + int64(i) + 1
	}
	for i, row := range kept {
		lines[i] = line + int64(row) + 1
	}
	for i := 0; i < len(g.columns) && count > 0; i++ {
		if g.columns[i].Column == nil {
			r.SetMissing(i)
		} else {
			r.Cells[i] = g.Take(i, kept)
		}
	}
	failure := g.failure
	g.failure = nil
	return failure
}

// Take implements sieve.Rows. After a failure it gives nulls.
func (g *groupReader) Take(place int, rows []int32) *column.Vector {
	c := &g.columns[place]
	v, err := c.take(rows)
	if err == nil {
		return v
	}
	g.failure, v = cmp.Or(g.failure, err), column.NewVector(c.Type)
	for v.Len() < cmp.Or(len(rows), c.size) {
		v.AppendNull()
	}
	return v
}

// Coded implements sieve.Rows.
func (g *groupReader) Coded(place int) ([]int32, *column.Vector) {
	codes, dictionary, err := g.columns[place].reader.Coded()
	g.failure = cmp.Or(g.failure, err)
	return codes, dictionary
}

// text shows a bad row, in a batch that was not sifted.
func (g *groupReader) text(row int) []byte {
	var cells [][]byte
	for i := range g.columns {
		if c := &g.columns[i]; c.Column != nil {
			cells = append(cells, c.AppendText(nil, row))
		}
	}
	return bytes.Join(cells, []byte("\t"))
}
