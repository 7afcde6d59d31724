package input

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// invalid returns the reason why a row with these bytes is bad, or "" if they are valid in the file's encoding.
func (t *text) invalid(data []byte) string {
	switch {
	case t.decoded && bytes.Contains(data, []byte("\uFFFD")):
		return "some bytes are not valid in this encoding; set encoding to the one that the file was saved in"
	case !t.decoded && !utf8.Valid(data):
		return "some bytes are not valid UTF-8; set encoding to the one that the file was saved in, such as windows-1252 or gbk"
	default:
		return ""
	}
}

// checkEncoding adds a fault for each row with invalid bytes, ahead of those that they may have caused.
func (t *text) checkEncoding(all []byte, r *rows) {
	if t.invalid(all) == "" {
		return
	}
	var faults []fault
	for row := range r.lines {
		if reason := t.invalid(r.text(row)); reason != "" {
			faults = append(faults, fault{row: row, reason: reason})
		}
	}
	r.faults = slices.Insert(r.faults, 0, faults...)
}

// encodingOf returns nil for UTF-8.
func encodingOf(in *plan.Input) (encoding.Encoding, error) {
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
