// Package jsonrows reads and writes JSON and JSON Lines, with an object for each row.
package jsonrows

import (
	"io"

	"mrspec/internal/base/column"
)

// Encoder writes an object for each row.
type Encoder struct {
	keys        [][]byte // each with the comma before it and the colon after it
	open, close string
}

// NewLineEncoder returns an encoder of JSON Lines.
func NewLineEncoder(names []string) *Encoder { return newEncoder(names, "{", "}\n") }

// NewElementEncoder returns an encoder of what an ArrayWriter takes: objects that each follow a comma.
func NewElementEncoder(names []string) *Encoder { return newEncoder(names, ",\n  {", "}") }

func newEncoder(names []string, before, after string) *Encoder {
	e := &Encoder{open: before, close: after}
	for i, name := range names {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		e.keys = append(e.keys, append(column.AppendJSONString(key, []byte(name)), ':'))
	}
	return e
}

// Append appends the rows of b.
func (e *Encoder) Append(dst []byte, b *column.Batch) []byte {
	for row := range b.Len {
		dst = append(dst, e.open...)
		for i, v := range b.Columns {
			dst = column.AppendJSON(append(dst, e.keys[i]...), v, row)
		}
		dst = append(dst, e.close...)
	}
	return dst
}

// ArrayWriter puts the brackets around encoded elements.
type ArrayWriter struct {
	w      io.Writer
	opened bool
}

// NewArrayWriter returns a writer of one array to w.
func NewArrayWriter(w io.Writer) *ArrayWriter { return &ArrayWriter{w: w} }

// Write takes whole elements.
func (a *ArrayWriter) Write(elements []byte) (int, error) {
	if a.opened || len(elements) == 0 {
		return a.w.Write(elements)
	}
	a.opened = true
	if _, err := io.WriteString(a.w, "["); err != nil {
		return 0, err
	}
	n, err := a.w.Write(elements[1:]) // the bracket stands in for the first comma
	return n + 1, err
}

// Close ends the array, and leaves the underlying writer open.
func (a *ArrayWriter) Close() error {
	end := "[]\n"
	if a.opened {
		end = "\n]\n"
	}
	_, err := io.WriteString(a.w, end)
	return err
}
