package sheet

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/plan"
)

// Opener opens a workbook of one format.
type Opener func(file io.ReaderAt, size int64) (Book, error)

// NewReader returns the reader of a format whose files are opened by open, and then take heldSize bytes of memory.
func NewReader(open Opener, heldSize func(file io.ReaderAt, size int64) int64) *format.Reader {
	return &format.Reader{
		Options: []string{"header", "skip", "comment", "sheet", "trim", "encoding", "rest", "column", "optional"}, Binary: true, StoresNumbers: true, Costly: true,
		Check:  header.Check,
		Survey: func(src *source.File) (*source.Survey, error) { return surveyWorkbook(src, open) },
		Sheets: func(src *source.File) []string { return newWorkbook(src, open).shownSheets() },
		Measure: func(src *source.File) (source.Measure, error) {
			const rowSize, buffers = 32, 4 << 20
			m := source.Measure{Rows: src.Info.Size / rowSize}
			content, err := unpack.OpenBinary(src, func(file io.ReaderAt, size int64) error {
				m.Memory = heldSize(file, size) + buffers
				return nil
			})
			if err != nil {
				return m, err
			}
			return m, content.Close()
		},
		Open: func(src *source.File) (decode.Splitter, error) { return newWorkbook(src, open), nil },
	}
}

// workbook reads the chosen sheets of a file in turn. A sheet cannot be entered in the middle, so
// each split waits for the one before it, takes the next batch, and lets its successor go on.
type workbook struct {
	src  *source.File
	open Opener

	turn  chan struct{} // closed when the latest split has its batch
	ended atomic.Bool

	// These belong to the split whose turn it is.
	content *unpack.Content
	book    Book
	unread  []int // of the book's sheets
	sheet   *sheetReader
}

func newWorkbook(src *source.File, open Opener) *workbook { return &workbook{src: src, open: open} }

func surveyWorkbook(src *source.File, open Opener) (found *source.Survey, err error) {
	w := newWorkbook(src, open)
	defer func() { err = cmp.Or(err, w.Close()) }()
	if err := w.nextSheet(); err != nil || w.sheet == nil {
		return &source.Survey{}, err
	}
	return header.Survey(w.sheet.src, w.sheet.topRows())
}

func (w *workbook) shownSheets() (names []string) {
	defer w.Close()
	if w.start() != nil || w.book == nil {
		return nil
	}
	for i, name := range w.book.Sheets() {
		if !w.book.Hidden(i) {
			names = append(names, name)
		}
	}
	return names
}

func (w *workbook) Next() *decode.Split {
	if w.ended.Load() {
		return nil
	}
	split, before, turn := &decode.Split{}, w.turn, make(chan struct{})
	w.turn = turn
	if before == nil {
		split.Size = w.src.Info.Size
	}
	split.Read = func(d *decode.Decoder) error {
		if before != nil {
			<-before
		}
		r := d.BeginTyped(w.src)
		err := w.take(r, turn)
		return cmp.Or(d.Deliver(w.src, r), err)
	}
	return split
}

// take fills r with the next rows of one sheet. After a failure r has the rows before it.
func (w *workbook) take(r *decode.Rows, turn chan struct{}) (err error) {
	defer close(turn)
	if w.ended.Load() {
		return nil
	}
	if w.sheet == nil || w.sheet.ended {
		err = w.nextSheet()
	}
	if err == nil && w.sheet != nil {
		err = w.sheet.fill(r)
	}
	w.ended.Store(err != nil || w.sheet == nil || w.sheet.ended && len(w.unread) == 0)
	return err
}

// nextSheet moves on to the next sheet that has rows. If there is none, w.sheet is nil.
func (w *workbook) nextSheet() (err error) {
	if w.content == nil {
		if err := w.start(); err != nil {
			return err
		}
	}
	for w.sheet = nil; w.sheet == nil && len(w.unread) > 0 && err == nil; w.unread = w.unread[1:] {
		w.sheet, err = openSheet(w.src, w.book, w.unread[0])
	}
	return err
}

func (w *workbook) start() (err error) {
	w.content, err = unpack.OpenBinary(w.src, func(file io.ReaderAt, size int64) (err error) {
		w.book, err = openMarkup(w.src, file, size)
		if w.book == nil && err == nil {
			w.book, err = w.open(file, size)
		}
		return err
	})
	if err != nil || w.book == nil {
		return err
	}
	w.unread, err = chooseSheets(w.src.Input, w.book)
	if err == nil {
		return nil
	}
	err = w.src.Errorf("%w", err)
	if w.src.Peek {
		return diag.Errorf(w.src.Input.Pos, "%v", err)
	}
	return err
}

func (w *workbook) Close() error {
	if w.content == nil {
		return nil
	}
	return w.content.Close()
}

// chooseSheets returns the places of the sheets that an input asks for.
func chooseSheets(in *plan.Input, book Book) ([]int, error) {
	names := book.Sheets()
	var visible []int
	for i := range names {
		if !book.Hidden(i) {
			visible = append(visible, i)
		}
	}
	switch {
	case in.SheetNumber > len(names):
		hint := ""
		if name := strconv.Itoa(in.SheetNumber); slices.Contains(names, name) {
			hint = fmt.Sprintf("; to name a sheet, write sheet: %q", name)
		}
		return nil, fmt.Errorf("there is no sheet number %d; the sheets are %s%s", in.SheetNumber, diag.Choices(names), hint)
	case in.SheetNumber > 0:
		n := in.SheetNumber - 1
		if n < len(visible) && visible[n] != n {
			return nil, fmt.Errorf("sheet %d is %s if hidden sheets count, and %s if not; give its name",
				in.SheetNumber, diag.Quote(names[n]), diag.Quote(names[visible[n]]))
		}
		return []int{n}, nil
	case (in.Sheet == "" || in.Sheet == "*") && len(visible) == 0 && len(names) > 0:
		return nil, fmt.Errorf("every sheet with cells is hidden; to read one, set sheet to its name: %s", diag.Choices(names))
	case in.Sheet == "":
		return visible[:min(len(visible), 1)], nil
	case in.Sheet == "*":
		return visible, nil
	}
	index := slices.Index(names, in.Sheet)
	if index < 0 {
		index = slices.IndexFunc(names, func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(in.Sheet))
		})
	}
	if index < 0 {
		return nil, fmt.Errorf("there is no sheet %s%s", diag.Quote(in.Sheet), diag.Suggest(in.Sheet, names))
	}
	return []int{index}, nil
}
