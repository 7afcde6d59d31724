package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"mrspec/internal/base/lazy"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/unpack"
)

// Banks and phone companies serve a web page, or Excel 2003's XML, under a workbook's name, since Excel opens both.

// The limits of such a file.
const (
	maxMarkupDepth = 1000
	maxMarkupToken = 8 << 20 // a tag, or the text between two
	maxMarkupRow   = 8 << 20 // its text
	maxColumns     = 16_384
	maxRows        = 1 << 30
)

// markupReader gives the rows of all sheets in turn.
type markupReader interface {
	// next returns a row with a filled cell, and its sheet; or io.EOF. The row is valid until the next call.
	next() (sheet int, row Row, err error)
}

// sheetNotes is what a pass over a file finds out about a sheet.
type sheetNotes struct {
	name   string
	hidden bool
	merges Merges
}

// markupBook goes over its file once for the sheets and their merged cells, and again for the rows. It holds none of those.
type markupBook struct {
	start  func(notes *[]*sheetNotes) (markupReader, error)
	sheets []*sheetNotes

	reader markupReader
	sheet  int // that is being read
	ahead  *Row
	of     int // the sheet of ahead
}

const prolog, rootElement = `^[^<\w]*(<\?[^>]*>\s*|<!--.*?-->\s*)*`, `<(!doctype html|html|table[\s>]|(\w+:)?workbook\s[^>]*office:spreadsheet)`

var markupRoot = lazy.Pattern(`(?is)` + prolog + rootElement)

// IsMarkup reports whether a document's first element is that of a web page or of Excel 2003's XML.
func IsMarkup(head []byte) bool { return markupRoot().Match(bytes.ReplaceAll(head, []byte{0}, nil)) }

// openMarkup returns nil if the file is of neither kind.
func openMarkup(src *source.File, file io.ReaderAt, size int64) (Book, error) {
	head := make([]byte, min(size, 64<<10)) // styles may come first
	if n, err := file.ReadAt(head, 0); n < len(head) {
		return nil, err
	}
	head = bytes.TrimLeft(bytes.ToLower(bytes.ReplaceAll(head, []byte{0}, nil)), "\ufeff\xff\xfe \t\r\n") // enough to see markup in UTF-16 too
	has := func(word string) bool { return bytes.Contains(head, []byte(word)) }
	newReader, declared := newPageReader, textfile.PageEncoding
	switch {
	case !bytes.HasPrefix(head, []byte("<")):
		return nil, nil
	case has("urn:schemas-microsoft-com:office:spreadsheet") && has("workbook") && !has("<html") && !has("<body"):
		newReader, declared = newXML2003Reader, textfile.XMLEncoding
	case !has("<html") && !has("<table") && !has("<!doctype html") && !has("<meta") && !has("<style"):
		return nil, nil
	}
	b := &markupBook{start: func(notes *[]*sheetNotes) (markupReader, error) {
		plain := *src
		plain.Info.Path = "its text" // whoever opens a book names the file
		text, err := textfile.OpenMarkup(&plain, &unpack.Content{Reader: io.NewSectionReader(file, 0, size), Close: func() error { return nil }}, declared)
		if err != nil {
			return nil, err
		}
		return newReader(text, notes), nil
	}}
	first, err := b.start(&b.sheets)
	for err == nil {
		_, _, err = first.next()
		if err == nil {
			err = src.Ctx.Err()
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return b, nil
}

func (b *markupBook) Sheets() (names []string) {
	for _, s := range b.sheets {
		names = append(names, s.name)
	}
	return names
}

func (b *markupBook) Hidden(sheet int) bool { return b.sheets[sheet].hidden }

func (b *markupBook) Rows(sheet int) (_ Rows, err error) {
	if b.reader == nil || sheet <= b.sheet {
		b.ahead = nil
		b.reader, err = b.start(new([]*sheetNotes))
	}
	b.sheet = sheet
	return b, err
}

func (b *markupBook) Next() (Row, error) {
	for b.ahead == nil || b.of < b.sheet {
		of, row, err := b.reader.next()
		if err != nil {
			return Row{}, err
		}
		b.ahead, b.of = &row, of
	}
	if b.of > b.sheet {
		return Row{}, io.EOF
	}
	row := *b.ahead
	b.ahead = nil
	return row, nil
}

func (b *markupBook) Merges() (*Merges, error) { return &b.sheets[b.sheet].merges, nil }

// markupRow is a row on its way.
type markupRow struct {
	Row
	text []byte // of its cells
}

func (r *markupRow) reset(number int) { r.Number, r.Cells, r.text = number, r.Cells[:0], r.text[:0] }

// keep returns a copy of a cell's text that lasts as long as the row.
func (r *markupRow) keep(file *textfile.Text, text []byte) ([]byte, error) {
	if reason := file.Invalid(text); reason != "" {
		return nil, fmt.Errorf("in row %d, %s", r.Number, reason)
	}
	start := len(r.text)
	r.text = append(r.text, text...)
	return r.text[start:], r.checkSize(0)
}

func (r *markupRow) checkSize(pending int) error {
	if len(r.text)+pending > maxMarkupRow {
		return fmt.Errorf("row %d has more than the limit of %d MiB of text", r.Number, maxMarkupRow>>20)
	}
	return nil
}
