package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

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

func (r *Reader) readDictionary() (err error) {
	if r.hasDictionary {
		return nil
	}
	r.dictionary = typed.Values{Vector: new(*r.dictionary.Vector)} // see SetCodes
	r.dictionary.Reset()
	if r.dictionaryPage != nil { // a column of nulls needs none
		r.dictionaryBody, err = r.pages.body(r.dictionaryPage, r.dictionaryBody)
		var entries stored
		if err == nil {
			err = entries.start(r.column, format.Plain, r.dictionaryBody)
		}
		if err == nil {
			err = entries.read(&r.dictionary, max(int(r.dictionaryPage.DictionaryPageHeader.V.NumValues), 0))
		}
	}
	r.hasDictionary = err == nil
	return err
}

// openPage reads the body, and finds its levels and its values.
func (r *Reader) openPage() (err error) {
	r.body, err = r.pages.body(&r.page, r.body)
	if err != nil {
		return err
	}
	v1, v2, leaf := &r.page.DataPageHeader.V, &r.page.DataPageHeaderV2.V, r.column
	rest, err := r.startLevels(&r.repetitions, r.body, leaf.repetition, v1.RepetitionLevelEncoding, v2.RepetitionLevelsByteLength)
	if err != nil {
		return err
	}
	rest, err = r.startLevels(&r.definitions, rest, leaf.definition, v1.DefinitionLevelEncoding, v2.DefinitionLevelsByteLength)
	switch {
	case err != nil:
		return err
	case leaf.definition == 0 && r.startsWithLevels(rest):
		return damaged(errors.New("a column that its schema requires is stored with room for nulls"))
	case !r.inRuns():
		return r.stored.start(r.column, r.encoding, rest)
	case !r.isCoded(): // bools, after their length
		return r.ids.start(rest[min(4, len(rest)):], 1)
	case len(rest) == 0: // all are null
		return r.ids.start(rest, 0)
	default:
		return r.ids.start(rest[1:], int(rest[0]))
	}
}

// startsWithLevels reports whether the values of a page without levels start with just those that say that none is null.
func (r *Reader) startsWithLevels(values []byte) bool {
	count := int(r.page.DataPageHeader.V.NumValues)
	if r.page.Type != format.DataPage || len(values) < 4 || len(values) == count*widthOf(r.column.physical) {
		return r.page.DataPageHeaderV2.V.DefinitionLevelsByteLength > 0
	}
	run := append(binary.AppendUvarint(nil, uint64(count)<<1), 1)
	return int(binary.LittleEndian.Uint32(values)) == len(run) && bytes.HasPrefix(values[4:], run) && r.encoding != format.RLE
}

// startLevels finds the levels at the start of data, and returns what follows them.
func (r *Reader) startLevels(levels *runs, data []byte, highest int32, v1Encoding format.Encoding, v2Size int32) ([]byte, error) {
	size := int(v2Size)
	if r.page.Type == format.DataPage && highest > 0 {
		if v1Encoding == format.BitPacked {
			return nil, errors.New("the Parquet file has levels in the obsolete encoding BIT_PACKED; write it again with a newer tool")
		}
		if len(data) < 4 || v1Encoding != format.RLE {
			return nil, damaged(errFewValues)
		}
		size, data = int(binary.LittleEndian.Uint32(data)), data[4:]
	}
	if size < 0 || size > len(data) {
		return nil, damaged(errFewValues)
	}
	return data[size:], levels.start(data[:size], bits.Len(uint(highest)))
}

// readLevels returns how many of the next n values are not null. Unless that is all, it sets r.levels.
func (r *Reader) readLevels(n int) (int, error) {
	full := r.column.definition
	if !r.byLevels && (full == 0 || r.definitions.skipIfAll(n, full)) {
		return n, nil
	}
	r.levels = column.Sized(r.levels, n)
	if full == 0 {
		clear(r.levels)
		return n, nil
	}
	err := r.definitions.read(r.levels)
	present := 0
	for _, level := range r.levels {
		present += int(column.BoolInt(level == full))
	}
	if err == nil && full > 1 && !allBelow(r.levels, uint32(full)+1) {
		err = damaged(errLevels)
	}
	return present, err
}

// catchUp opens the page if need be, and skips the values that were passed.
func (r *Reader) catchUp() error {
	if !r.opened {
		if err := r.openPage(); err != nil {
			return err
		}
		r.opened = true
	}
	for r.passed > 0 {
		n := min(r.passed, column.BatchRows)
		r.passed -= n
		present, err := r.readLevels(n)
		switch {
		case err != nil:
		case r.inRuns():
			err = r.ids.skip(present)
		default:
			err = r.stored.skip(present)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load decodes the stretch, as far as setting source and places.
func (r *Reader) load() error {
	if r.loaded {
		return nil
	}
	if err := r.catchUp(); err != nil {
		return err
	}
	present, err := r.readLevels(r.size)
	if err != nil {
		return err
	}
	r.source, r.places = r.plain.Vector, nil
	if r.inRuns() {
		err = r.loadRuns(present)
	} else {
		err = r.stored.read(&r.plain, present)
	}
	if err == nil && present < r.size {
		r.spreadAmongNulls()
	}
	r.loaded = err == nil
	return err
}

func (r *Reader) loadRuns(present int) error {
	r.codes = column.Sized(r.codes, present)
	if err := r.ids.read(r.codes); err != nil {
		return err
	}
	if !r.isCoded() {
		r.plain.Resize(present)
		for i, bit := range r.codes {
			r.plain.Ints[i] = int64(bit & 1)
		}
		return nil
	}
	if err := r.readDictionary(); err != nil {
		return err
	}
	r.source, r.places = r.dictionary.Vector, r.codes
	if size := r.dictionary.Len(); 1<<r.ids.width > size && !allBelow(r.codes, uint32(size)) {
		return damaged(errors.New("a value is missing from its dictionary"))
	}
	return nil
}

// allBelow subtracts limit from each code, which leaves the sign set only if all are less.
func allBelow(codes []int32, limit uint32) bool {
	signs := int64(-1)
	for ; len(codes) >= 4; codes = codes[4:] {
		highest := max(uint32(codes[0]), uint32(codes[1]), uint32(codes[2]), uint32(codes[3]))
		signs &= int64(highest) - int64(limit)
	}
	for _, code := range codes {
		signs &= int64(uint32(code)) - int64(limit)
	}
	return signs < 0
}

// spreadAmongNulls gives places an entry for the nulls too.
func (r *Reader) spreadAmongNulls() {
	null := int32(-1)
	if r.isCoded() {
		if r.withNull == nil {
			r.withNull = column.NewVector(r.element)
			r.withNull.AppendRows(r.dictionary.Vector, 0, r.dictionary.Len())
			r.withNull.AppendNull()
		}
		r.source, null = r.withNull, int32(r.dictionary.Len())
	}
	r.spread = column.Sized(r.spread, r.size)
	full, used := r.column.definition, 0
	for i, level := range r.levels {
		r.spread[i] = null
		if level == full {
			r.spread[i] = r.place(used)
			used++
		}
	}
	r.places = r.spread
}
