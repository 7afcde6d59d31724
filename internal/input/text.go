package input

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"mrspec/internal/column"
	"mrspec/internal/diag"
	"mrspec/internal/plan"
)

// maxRecord is the longest line or record, in bytes.
const maxRecord = 64 << 20

// lineCutter fills out.cells, and out.faults, from lines without their ends. The lines may have
// invalid bytes, whose rows are bad already. One worker uses it, for all files of one shape.
type lineCutter func(lines *column.Vector, out *rows)

// openLines is the open of every format with a newCutter. It sees to encoding, skip, comment and
// line numbers, and leaves out blank lines.
func openLines(src *source) (splitter, error) { return nil, src.errorf("unfinished") }

// text is a file's content as UTF-8 without a byte order mark. It is not validated: see invalid.
type text struct {
	io.Reader
	close func() error
}

// openText is for a text format that cuts its own splits.
func (s *source) openText() (*text, error) { return nil, s.errorf("unfinished") }

// invalid returns the reason why a row with these bytes is bad, or "" if they are valid in the file's encoding.
func (t *text) invalid(data []byte) string { return "" }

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
