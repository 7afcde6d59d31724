package textfile

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/plan"
)

// Invalid returns the reason why a row with these bytes is bad, or "" if they are valid in the file's encoding.
func (t *Text) Invalid(data []byte) string {
	switch {
	case t.decoded && bytes.Contains(data, []byte("\uFFFD")):
		return "some bytes are not valid in this encoding; set encoding to the one that the file was saved in"
	case !t.decoded && !utf8.Valid(data):
		return "some bytes are not valid UTF-8; set encoding to the one that the file was saved in, such as windows-1252 or gbk"
	default:
		return ""
	}
}

// CheckEncoding adds a fault for each row with invalid bytes, ahead of those that they may have caused.
func (t *Text) CheckEncoding(all []byte, r *decode.Rows) {
	if t.Invalid(all) == "" {
		return
	}
	var faults []decode.Fault
	for row := range r.Lines {
		if reason := t.Invalid(r.Text(row)); reason != "" {
			faults = append(faults, decode.Fault{Row: row, Reason: reason})
		}
	}
	r.Faults = slices.Insert(r.Faults, 0, faults...)
}

// EncodingOf returns nil for UTF-8.
func EncodingOf(in *plan.Input) (encoding.Encoding, error) {
	if in.Encoding == "" {
		return nil, nil
	}
	e, err := htmlindex.Get(in.Encoding)
	if err != nil || e == encoding.Replacement {
		return nil, fmt.Errorf("unknown encoding %s; some that work are utf-8, utf-16, windows-1252, latin1, gbk, gb18030, big5, shift_jis and euc-kr", diag.Quote(in.Encoding))
	}
	if e == unicode.UTF8 {
		return nil, nil
	}
	return e, nil
}
