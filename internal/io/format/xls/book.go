// Package xls reads the workbooks of Excel 5 to 2003: BIFF5 and BIFF8 records in a compound file.
//
// The records are read here because extrame/xls, which the tests compare with, misreads workbooks that have many strings.
package xls

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"mrspec/internal/io/format/sheet"
)

// book is the records of a workbook, and what its sheets share.
type book struct {
	stream   []byte
	codePage encoding.Encoding // nil in BIFF8, whose text is Unicode
	styles   sheet.Styles
	strings  sheet.Strings
	names    []string
	hidden   []bool
	offsets  []int // of the sheets in stream
	computed bool  // a program that computes formulas saved it
}

// Open reads a workbook into memory.
func Open(file io.ReaderAt, size int64) (sheet.Book, error) {
	if err := sheet.CheckContent(file, "xls"); err != nil {
		return nil, err
	}
	stream, err := readStream(file, size)
	if err != nil {
		return nil, err
	}
	return openStream(stream)
}

// heldSize returns about how much memory an open workbook takes: all of its file, and its strings once more.
func heldSize(_ io.ReaderAt, size int64) int64 { return 2 * size }

func readStream(file io.ReaderAt, size int64) ([]byte, error) {
	compound, err := mscfb.New(file)
	if err != nil {
		return nil, sheet.Damaged("%v", err)
	}
	// A file saved for both Excel 97 and Excel 5 has both streams, and the first holds more.
	for _, name := range []string{"Workbook", "Book"} {
		for _, entry := range compound.File {
			if len(entry.Path) > 0 || !strings.EqualFold(entry.Name, name) {
				continue
			}
			if entry.Size < 0 || entry.Size > size {
				return nil, sheet.Damaged("it ends too early")
			}
			if entry.Size > sheet.HeldLimit() {
				return nil, sheet.TooLarge("the workbook", sheet.HeldLimit())
			}
			stream := make([]byte, entry.Size)
			if _, err := io.ReadFull(entry, stream); err != nil {
				return nil, sheet.Damaged("%v", err)
			}
			return stream, nil
		}
	}
	return nil, errors.New("the file is not a workbook but another kind of Office document")
}

func openStream(stream []byte) (sheet.Book, error) {
	const biff5, biff8 = 0x0500, 0x0600
	b := &book{stream: stream}
	r := &records{rest: stream}
	if r.next() && r.id != recordBOF {
		r.fail("it does not start as a workbook does")
	}
	switch version := r.uint(2); {
	case r.err != nil:
		return nil, r.err
	case version == biff5:
		b.codePage = charmap.Windows1252
	case version != biff8:
		return nil, fmt.Errorf("the workbook has the unknown version %#04x; open it in a spreadsheet program and save it as xlsx", version)
	}
	for r.next() && r.id != recordEOF {
		b.readShared(r)
	}
	if r.err != nil {
		return nil, r.err
	}
	return b, nil
}

// readShared takes in one of the records that come before the sheets.
func (b *book) readShared(r *records) {
	switch r.id {
	case recordFilePass:
		r.err = sheet.ErrEncrypted
	case recordCodePage:
		page := r.uint(2)
		if b.codePage != nil && r.err == nil {
			b.codePage, r.err = encodingOf(page)
		}
	case recordRecalcID:
		b.computed = true
	case recordDate1904:
		b.styles.From1904 = r.uint(2) != 0
	case recordFormat:
		id, lengthSize := r.uint(2), 2
		if b.codePage != nil {
			lengthSize = 1
		}
		b.styles.DefineFormat(id, string(b.appendText(nil, r, lengthSize)))
	case recordXF:
		r.skip(2) // the font
		b.styles.AddStyle(r.uint(2))
	case recordBoundSheet:
		const worksheet = 0     // not a chart or a macro
		const hiddenBits = 0b11 // hidden, or "very hidden"
		offset, state, kind := r.uint(4), r.uint(1), r.uint(1)
		name := b.appendText(nil, r, 1)
		if kind == worksheet {
			b.hidden = append(b.hidden, state&hiddenBits != 0)
			b.names, b.offsets = append(b.names, string(name)), append(b.offsets, offset)
		}
	case recordSST:
		r.skip(4) // how often the strings are used
		var text []byte
		for count := r.uint(4); count > 0 && r.more(); count-- { // some writers count too many
			text = b.appendText(text[:0], r, 2)
			b.strings.Add(text)
		}
	}
}

// appendText reads a string that starts with its length, in a field of lengthSize bytes.
func (b *book) appendText(dst []byte, r *records, lengthSize int) []byte {
	length := r.uint(lengthSize)
	if b.codePage != nil {
		return r.appendEncoded(dst, length, b.codePage)
	}
	return r.appendUnicode(dst, length)
}

func (b *book) Sheets() []string { return b.names }

func (b *book) Hidden(index int) bool { return b.hidden[index] }
