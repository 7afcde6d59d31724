package parquet

import (
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

// Reader reads one column of one row group, a stretch of a page at a time. It decodes only what it is asked for,
// so a page from which no row is taken is not even read.
//
// Each stored value has two levels: definition says how much of the path down to it is not null,
// and repetition in which of the lists around it it starts anew.
type Reader struct {
	column   *Column
	element  column.Type
	pages    pages
	byLevels bool // its values are taken one by one, with their levels
	sound    bool // no value can have a fault

	dictionaryPage *page // nil if there is none
	dictionary     typed.Values
	withNull       *column.Vector // the dictionary and then a null
	hasDictionary  bool           // it has been read
	dictionaryBody []byte

	page                          page
	encoding                      format.Encoding
	body                          []byte
	opened                        bool // the body has been read
	left, passed                  int  // values after the stretch, and values before it that are not yet skipped
	repetitions, definitions, ids runs
	stored                        stored

	stretch
	lists listState
}

// stretch is the values that the reader is at.
type stretch struct {
	size   int
	loaded bool
	source *column.Vector // plain, or a dictionary
	places []int32        // of each value in source; in plain -1 is null, and nil means all rows in order

	plain          typed.Values
	levels, codes  []int32
	spread, picked []int32
	taken          *column.Vector
	faults         []typed.Fault
}

// Start has r read one of Columns, which must be supported, in one of Groups. It keeps r's buffers.
// The readers of one goroutine may share scratch.
func (r *Reader) Start(f *File, group, index int, scratch *[]byte) {
	c := &f.Columns[index]
	element := c.Type
	for range c.lists {
		element = element.Elem()
	}
	if r.column == nil || r.element != element {
		r.element, r.taken = element, column.NewVector(element)
		r.plain.Vector, r.dictionary.Vector = column.NewVector(element), column.NewVector(element)
	}
	r.column, r.sound, r.pages.packed = c, f.isSound(group, index), scratch
	r.pages.start(f.content, f.chunk(group, index))
	r.dictionaryPage, r.hasDictionary, r.withNull = nil, false, nil
	r.left, r.size, r.lists.at, r.byLevels = 0, 0, 0, len(c.lists) > 0
}

// Ready returns how many of so many rows, at least one, come next in one page. The row group must have them.
// A batch that ends with the page can point into it, and is no larger than it.
func (r *Reader) Ready(rows int) (int, error) {
	if len(r.column.lists) > 0 {
		return r.readyLists(rows)
	}
	more, err := r.findValues()
	if err == nil && !more {
		err = damaged(errFewRows)
	}
	return min(rows, r.left), err
}

var (
	errFewRows = errors.New("a column has fewer rows than its row group")
	errLevels  = errors.New("the parts of a nested column do not fit together")
)

// Holds returns about how much memory r takes for the page that it is at.
func (r *Reader) Holds() int64 {
	const perBatch = readAhead + 48*column.BatchRows
	size := int64(r.page.UncompressedPageSize)
	if !r.isCoded() && r.encoding != format.Plain { // which is unpacked all at once
		size += size + 12*int64(r.left)
	}
	if d := r.dictionaryPage; d != nil {
		size += int64(d.UncompressedPageSize) + 10*int64(d.DictionaryPageHeader.V.NumValues)
	}
	return size + size/16 + perBatch
}

// findValues moves on to the next page if this one is used up, and reports whether any value is left.
func (r *Reader) findValues() (bool, error) {
	for r.left <= 0 {
		next, err := r.pages.nextPage()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		switch {
		case next.Type == format.DictionaryPage && r.dictionaryPage == nil:
			r.dictionaryPage = &next
		case next.Type == format.DataPage:
			r.left, r.encoding = int(next.DataPageHeader.V.NumValues), next.DataPageHeader.V.Encoding
		case next.Type == format.DataPageV2:
			r.left, r.encoding = int(next.DataPageHeaderV2.V.NumValues), next.DataPageHeaderV2.V.Encoding
		}
		r.page, r.opened, r.passed, r.size, r.lists.at = next, false, 0, 0, 0
	}
	return true, nil
}

func (r *Reader) isCoded() bool {
	return r.encoding == format.RLEDictionary || r.encoding == format.PlainDictionary //nolint:staticcheck // DuckDB and others still write it
}

// inRuns reports whether the page's values are stored in runs, as codes and most bools are.
func (r *Reader) inRuns() bool {
	return r.isCoded() || r.encoding == format.RLE && r.column.physical.Kind() == pq.Boolean
}

// Next moves on by as many rows as Ready has allowed. It lists those that have a fault, in order.
func (r *Reader) Next(rows int) ([]typed.Fault, error) {
	r.faults = r.faults[:0]
	if len(r.column.lists) > 0 {
		err := r.readLists(rows)
		return r.faults, err
	}
	r.advance(rows)
	if r.sound {
		return nil, nil
	}
	if r.isCoded() {
		if err := r.readDictionary(); err != nil || r.dictionary.Faults == nil {
			return nil, err
		}
	}
	if err := r.load(); err != nil {
		return nil, err
	}
	for row := 0; r.sourceFaults() != nil && row < rows; row++ {
		r.noteFault(row, r.place(row))
	}
	return r.faults, nil
}

func (r *Reader) advance(n int) {
	if !r.loaded {
		r.passed += r.size
	}
	r.size, r.loaded, r.left = n, false, r.left-n
}

// Take returns some of the rows that r is at, or with nil all. They are valid until r is used again.
func (r *Reader) Take(rows []int32) (*column.Vector, error) {
	if len(r.column.lists) > 0 {
		return r.lists.take(rows), nil
	}
	if err := r.load(); err != nil {
		return nil, err
	}
	places := r.places
	switch {
	case rows == nil && places == nil:
		return r.source, nil
	case places == nil:
		places = rows
	case rows != nil:
		r.picked = column.Sized(r.picked, len(rows))
		for i, row := range rows {
			r.picked[i] = places[row]
		}
		places = r.picked
	}
	r.taken.Gather(r.source, places)
	if r.isCoded() {
		r.taken.SetCodes(places, r.source)
	}
	return r.taken, nil
}

// Coded returns the rows that r is at as rows of a dictionary, or nil if they are not stored so.
func (r *Reader) Coded() (codes []int32, dictionary *column.Vector, err error) {
	if len(r.column.lists) > 0 || !r.isCoded() {
		return nil, nil, nil
	}
	if err := r.load(); err != nil {
		return nil, nil, err
	}
	return r.places, r.source, nil
}

func (r *Reader) place(value int) int32 {
	if r.places == nil {
		return int32(value)
	}
	return r.places[value]
}

func (r *Reader) sourceFaults() map[int32]typed.Fault {
	if r.isCoded() {
		return r.dictionary.Faults
	}
	return r.plain.Faults
}

// noteFault records the fault of a value, if it has one and it is the first in this row.
func (r *Reader) noteFault(row int, place int32) {
	if fault, ok := r.sourceFaults()[place]; ok && (len(r.faults) == 0 || r.faults[len(r.faults)-1].Row != row) {
		fault.Row = row
		r.faults = append(r.faults, fault)
	}
}
