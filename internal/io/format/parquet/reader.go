package parquet

import (
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/base/column"
)

// Reader reads one column of one row group. Each stored value has two levels: definition says how
// much of the path down to it is not null, and repetition in which of the lists around it it starts anew.
type Reader struct {
	column  *Column
	decoder decoder
	pages   pq.Pages
	page    pq.Page

	// What is unread of the page.
	left                     int
	definitions, repetitions []byte  // empty if the column has none
	rows                     []int32 // where in source the non-null values are

	source            *values // plain or dictionary
	plain, dictionary values
	sequence, picked  []int32
	faults            []Fault
}

// NewReader starts to read one of Columns, which must be supported, in one of Groups.
func (f *File) NewReader(group, index int) *Reader {
	c := &f.Columns[index]
	element := c.Type
	for range c.lists {
		element = element.Elem()
	}
	footer, decode := f.footer, c.decode
	if isDelta32(footer.Metadata().RowGroups[group].Columns[c.leaf.Index()]) {
		footer, decode = f.widened, narrowing(decode)
	}
	return &Reader{
		decoder:    decode,
		column:     c,
		pages:      footer.RowGroups()[group].ColumnChunks()[c.leaf.Index()].(*pq.FileColumnChunk).PagesFrom(f.content),
		plain:      values{Vector: column.NewVector(element)},
		dictionary: values{Vector: column.NewVector(element)},
	}
}

// Close gives the reader's buffers back.
func (r *Reader) Close() {
	pq.Release(r.page)
	_ = r.pages.Close() // it only returns buffers to their pool
}

// Ready returns how many of so many rows, at least one, the next Read may ask for. The row group must have them.
// A batch that ends with the page can point into it, and is no larger than it.
func (r *Reader) Ready(rows int) (int, error) {
	more, err := r.fill()
	if err == nil && !more {
		err = damaged(errors.New("a column has fewer rows than its row group"))
	}
	if len(r.column.lists) > 0 {
		starts := 0
		for i := 0; i < len(r.repetitions) && starts < rows; i++ {
			starts += int(column.BoolInt(r.repetitions[i] == 0))
		}
		return max(starts, 1), err
	}
	return min(rows, r.left), err
}

// fill moves on to the next page if this one is used up, and reports whether any value is left.
func (r *Reader) fill() (bool, error) {
	for r.left == 0 {
		pq.Release(r.page)
		var err error
		r.page, err = r.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, damaged(err)
		}
		if err := r.decodePage(); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r *Reader) decodePage() error {
	r.left, r.definitions, r.repetitions = int(r.page.NumValues()), r.page.DefinitionLevels(), r.page.RepetitionLevels()
	count, dictionary := r.left-int(r.page.NumNulls()), r.page.Dictionary()
	if dictionary == nil {
		for len(r.sequence) < count {
			r.sequence = append(r.sequence, int32(len(r.sequence)))
		}
		r.source, r.rows = &r.plain, r.sequence[:count]
		r.decode(r.page, count)
		return nil
	}
	data := r.page.Data()
	r.source, r.rows = &r.dictionary, data.Int32()[:count]
	if r.source.Len() == 0 {
		r.decode(dictionary.Page(), dictionary.Len())
	}
	size := uint32(r.source.Len())
	for _, row := range r.rows {
		if uint32(row) >= size {
			return damaged(errors.New("a value is missing from its dictionary"))
		}
	}
	return nil
}

func (r *Reader) decode(page pq.Page, count int) {
	r.source.Resize(count)
	r.source.faults = nil
	if count > 0 {
		r.decoder(r.source, page.Data())
	}
}

// Read sets out to the next rows, and lists those that have a fault, in order. Both are valid until
// the reader is used again.
func (r *Reader) Read(out *column.Vector, rows int) ([]Fault, error) {
	r.faults = r.faults[:0]
	if len(r.column.lists) > 0 {
		err := r.readLists(out, rows)
		return r.faults, err
	}
	picked := r.pick(rows)
	out.Gather(r.source.Vector, picked)
	for i := 0; r.source.faults != nil && i < rows; i++ {
		r.noteFault(i, picked[i])
	}
	return r.faults, nil
}

// pick uses up n values of the page and returns their rows in source, with -1 for null.
func (r *Reader) pick(n int) []int32 {
	picked, used := r.rows, n
	if len(r.rows) < r.left {
		r.picked, used = column.Sized(r.picked, n), 0
		picked = r.picked
		present := byte(r.column.leaf.MaxDefinitionLevel())
		for i, level := range r.definitions[:n] {
			picked[i] = -1
			if level == present {
				picked[i] = r.rows[used]
				used++
			}
		}
	}
	r.left, r.rows, r.definitions = r.left-n, r.rows[used:], r.definitions[min(n, len(r.definitions)):]
	return picked[:n]
}

// noteFault records the fault of a value, if it has one and it is the first in this row.
func (r *Reader) noteFault(row int, value int32) {
	if fault, ok := r.source.faults[value]; ok && (len(r.faults) == 0 || r.faults[len(r.faults)-1].Row != row) {
		fault.Row = row
		r.faults = append(r.faults, fault)
	}
}

// readLists copies its values, because a row may go on in the next page.
func (r *Reader) readLists(out *column.Vector, rows int) error {
	out.Reset()
	for {
		more, err := r.fill()
		if err != nil || !more || r.repetitions[0] == 0 && out.Len() == rows {
			return err
		}
		repetition, definition := int(r.repetitions[0]), r.definitions[0]
		r.repetitions = r.repetitions[1:]
		value := r.pick(1)[0]
		r.appendLevels(out, repetition, definition, value)
		r.noteFault(out.Len()-1, value)
	}
}

// appendLevels adds one stored value: it opens the lists that start here, as deep as they are defined.
func (r *Reader) appendLevels(v *column.Vector, repetition int, definition byte, value int32) {
	for depth, filled := range r.column.lists {
		if depth >= repetition {
			if definition < filled-1 {
				v.AppendNull()
				return
			}
			v.AppendSpan(v.Elems.Len(), v.Elems.Len())
			if definition < filled {
				return
			}
		}
		if depth+1 >= repetition {
			v.Spans[len(v.Spans)-1].End++
		}
		v = v.Elems
	}
	if value < 0 {
		v.AppendNull()
	} else {
		v.AppendRow(r.source.Vector, int(value))
	}
}
