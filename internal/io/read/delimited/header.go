package delimited

import "bytes"

const byteOrderMark = "\uFEFF"

// Header is the record that names a file's columns, as the file has it. It comes again where files were joined.
// The zero Header is repeated by nothing.
type Header struct {
	text      string
	needsMark bool
}

// NewHeader takes a record with or without its line end.
func NewHeader(record []byte) Header { return Header{text: string(bytes.TrimRight(record, "\r\n"))} }

// AfterMark returns a header that only a record with a byte order mark repeats.
func (h Header) AfterMark() Header { return Header{h.text, true} }

// MarkStarts marks the bytes that a repeat can start with.
func (h Header) MarkStarts(starts *[256]bool) {
	if h.text != "" {
		starts[h.text[0]], starts[byteOrderMark[0]] = true, true
	}
}

// IsRepeatedBy reports whether a record, with or without its carriage return, is the header again.
func (h Header) IsRepeatedBy(record []byte) bool {
	rest, starts := h.cutFrom(record)
	return starts && len(bytes.TrimRight(rest, "\r")) == 0
}

// cutFrom returns what follows the header, if text starts with it.
func (h Header) cutFrom(text []byte) (rest []byte, starts bool) {
	marked := hasPrefix(text, byteOrderMark)
	if marked {
		text = text[len(byteOrderMark):]
	}
	if h.text == "" || h.needsMark && !marked || !hasPrefix(text, h.text) {
		return nil, false
	}
	return text[len(h.text):], true
}
