// Package textfile reads a file as UTF-8 text, whatever its encoding.
package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
)

// The sizes of what is held.
const (
	MaxRecord = 64 << 20 // the longest line or record, in bytes with its line end
	HeadSize  = 8 << 10  // how much of a file is read first
)

// recordLimit is MaxRecord, or the quarter of a small memory that one row may take.
func recordLimit(ctx context.Context) int {
	const least = 8 << 20
	return int(min(max(memory.Limit(ctx)/4, least), MaxRecord))
}

// Text is a file's content as UTF-8 without a byte order mark. It is not validated: see Invalid.
type Text struct {
	*unpack.Content
	Src     *source.File
	Limit   int  // for a record
	decoded bool // from another encoding, whose invalid bytes have become U+FFFD

	Head   []byte // read, but not yet consumed
	Offset int64  // of Head, if the content can be read in any order
	Line   int64  // of Head
	Err    error  // what follows Head: io.EOF, a failure, or nil for more

	Header delimited.Header // once it has been consumed
}

// Open opens a file in a text format.
func Open(src *source.File) (*Text, error) {
	c, err := unpack.Open(src)
	if err != nil {
		return nil, err
	}
	t, err := OpenMarkup(src, c, func([]byte) string { return "" })
	if err == nil && t.endsLinesInCR() {
		t.pipe(&returnsToFeeds{})
	}
	return t, err
}

// OpenMarkup reads text that may declare its own encoding, as XML and web pages do. It closes c if it fails.
func OpenMarkup(src *source.File, c *unpack.Content, declared func(head []byte) string) (*Text, error) {
	t := &Text{Content: c, Src: src, Limit: recordLimit(src.Ctx), Line: 1}
	if err := t.start(declared); err != nil {
		_ = c.Close()
		return nil, err
	}
	return t, nil
}

func (t *Text) start(declared func(head []byte) string) error {
	t.fill()
	name := t.Src.Input.Encoding
	switch {
	case bytes.HasPrefix(t.Head, []byte("\uFEFF")):
		t.Consume(len("\uFEFF"))
		name = ""
	case bytes.HasPrefix(t.Head, []byte("\xFF\xFE")):
		t.Head, name = t.Head[2:], "utf-16le"
	case bytes.HasPrefix(t.Head, []byte("\xFE\xFF")):
		t.Head, name = t.Head[2:], "utf-16be"
	case t.Src.Input.Content != nil: // it comes from the job file, which is UTF-8
		name = ""
	case name == "":
		name = declared(t.Head)
	}
	if what := WhatIs(t.Head, t.Src.Signatures); what != "" {
		return t.Src.Errorf("this is not %s text, but %s", t.Src.FormatName, what)
	}
	encoding, err := Encoding(name)
	if err != nil {
		return t.Src.Errorf("%w", err)
	}
	if encoding != nil {
		t.pipe(encoding.NewDecoder())
		t.decoded = true
	}
	if len(t.Head) >= 4 && (t.Head[0] == 0 && t.Head[2] == 0 || t.Head[1] == 0 && t.Head[3] == 0) && !looksBinary(t.Head) {
		return t.Src.Errorf("this is not %s text: it has zero bytes; if it is UTF-16, set encoding: utf-16le or utf-16be", t.Src.FormatName)
	}
	if looksBinary(t.Head) || isUTF16(name) && hasManyInvalid(t.Head) {
		return t.Src.Errorf("this is not %s text, but binary data of a kind that mrspec does not know; export it as CSV or Parquet", t.Src.FormatName)
	}
	return nil
}

// pipe has all that is not yet consumed go through a transformer.
func (t *Text) pipe(through transform.Transformer) {
	raw := *t
	t.Content = &unpack.Content{Reader: transform.NewReader(&raw, through), Taken: t.Taken, Close: t.Close}
	t.Head, t.Err = nil, nil
	t.fill()
}

// fill lengthens Head, and reports whether that may have worked.
func (t *Text) fill() bool {
	if t.Err != nil {
		return false
	}
	size := max(len(t.Head), HeadSize)
	if t.At != nil {
		// Knowing the size saves small files the system call that finds their end.
		if left := t.Src.Info.Size - t.Offset - int64(len(t.Head)); left <= int64(size) {
			size, t.Err = int(left), io.EOF
		}
	}
	t.Head = slices.Grow(t.Head, size+1)
	n, err := ReadFull(t.Reader, t.Head[len(t.Head):len(t.Head)+size])
	t.Head = t.Head[:len(t.Head)+n]
	if err != nil {
		t.Err = err
	}
	return true
}

// ReadFull is io.ReadFull, but with the reader's own error, which tells the end from a failure.
func ReadFull(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// AppendMore reads on after data, which holds an unfinished record at most: a split's worth, or as much again
// as a long record has, so that it is not gone over too often. It stops a split past the limit for a record.
func (t *Text) AppendMore(data []byte) ([]byte, error) {
	size := max(int(t.Src.SplitSize), min(len(data), t.Limit-len(data)))
	if needed := len(data) + size + 1; needed > cap(data) { // with room for a last line feed
		if len(data) > t.Limit/4 {
			needed = max(needed, t.Limit+int(t.Src.SplitSize)+1) // so that no further copy is made
		}
		data = append(make([]byte, 0, needed+needed/16), data...)
	}
	n, err := ReadFull(t, data[len(data):len(data)+size])
	return data[:len(data)+n], err
}

// Ended reports whether Head holds all that is left.
func (t *Text) Ended() bool { return errors.Is(t.Err, io.EOF) }

// Consume drops the first n bytes of Head.
func (t *Text) Consume(n int) {
	t.Line += int64(bytes.Count(t.Head[:n], []byte{'\n'}))
	t.Head, t.Offset = t.Head[n:], t.Offset+int64(n)
}

// Read reads what has not been consumed.
func (t *Text) Read(p []byte) (int, error) {
	switch {
	case len(t.Head) > 0:
		n := copy(p, t.Head)
		t.Head = t.Head[n:]
		return n, nil
	case t.Err != nil:
		return 0, t.Err
	default:
		return t.Reader.Read(p)
	}
}

// LineEnd returns the offset in Head after the line that starts at from, reading on if need be.
// At the end of the file it returns from and io.EOF. A last line without a line feed is given one.
func (t *Text) LineEnd(from int) (int, error) {
	for searched := from; ; {
		if i := bytes.IndexByte(t.Head[searched:], '\n'); i >= 0 && searched+i < t.Limit {
			return searched + i + 1, nil
		}
		searched = len(t.Head)
		switch {
		case searched >= t.Limit:
			return from, t.TooLong(t.LineAt(from), false)
		case t.fill():
		case searched > from && t.Ended():
			t.Head = append(t.Head, '\n')
		default:
			return from, t.Err
		}
	}
}

// LineAt returns the line of an offset in Head.
func (t *Text) LineAt(offset int) int64 {
	return t.Line + int64(bytes.Count(t.Head[:offset], []byte{'\n'}))
}

// TooLong returns the failure of a row beyond the limit.
func (t *Text) TooLong(line int64, quoted bool) error {
	if quoted {
		return t.Src.ErrorAt(line, "a quote in this row is still open after %d MiB, the limit for a row; %s", t.Limit>>20, QuoteAdvice)
	}
	if t.Limit < MaxRecord {
		return t.Src.ErrorAt(line, "this row is longer than the limit of %d MiB, a quarter of --memory; raise that for rows of up to %d MiB", t.Limit>>20, MaxRecord>>20)
	}
	return t.Src.ErrorAt(line, "this row is longer than the limit of %d MiB", MaxRecord>>20)
}

// IgnoreEOF returns err, unless it only says that the text has ended.
func IgnoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// QuoteAdvice is the fix for a quote that is out of place.
const QuoteAdvice = `double a quote that is part of a quoted cell, set escape: \ if a backslash stands before it, or set quote: "" if the file quotes nothing`

// UnclosedQuote returns the failure of a file that ends inside quotes.
func (t *Text) UnclosedQuote(line int64) error {
	if in := t.Src.Input; in.Escape != "" && (!t.Src.Takes("quote") || in.Quote != nil && *in.Quote == "") {
		return t.Src.ErrorAt(line, "the file ends in an escape; it may be cut off")
	}
	return t.Src.ErrorAt(line, "a quote in this row is never closed; if the file is not cut off, %s", QuoteAdvice)
}
