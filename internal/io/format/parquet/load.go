package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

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
