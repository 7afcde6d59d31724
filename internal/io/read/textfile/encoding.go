package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/io/read/decode"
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
			faults = append(faults, decode.Fault{Row: row, Reason: reason, Mendable: true})
		}
	}
	r.Faults = slices.Insert(r.Faults, 0, faults...)
}

// Encoding returns an encoding as the Encoding Standard has it, or nil for UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	e, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	switch {
	case err != nil || e == encoding.Replacement:
		return nil, fmt.Errorf("unknown encoding %s; some that work are utf-8, utf-16, windows-1252, latin1, gbk, gb18030, big5, shift_jis and euc-kr", diag.Quote(name))
	case e == unicode.UTF8:
		return nil, nil
	case e == simplifiedchinese.GBK:
		return gbk{e}, nil
	}
	if table, isTable := e.(*charmap.Charmap); isTable {
		return withControls{table}, nil
	}
	return e, nil
}

// gbk is decoded as its successor is, whose characters such files often hold.
type gbk struct{ encoding.Encoding }

func (gbk) NewDecoder() *encoding.Decoder { return simplifiedchinese.GB18030.NewDecoder() }

// withControls reads the bytes from 0x80 to 0x9F that a code page leaves out as the controls of those numbers.
type withControls struct{ *charmap.Charmap }

func (w withControls) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: w} }

func (withControls) Reset() {}

func (w withControls) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		r := rune(src[read])
		if r >= utf8.RuneSelf {
			if decoded := w.DecodeByte(src[read]); decoded != utf8.RuneError || r > 0x9f {
				r = decoded
			}
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
	}
	return written, read, nil
}

func isUTF16(name string) bool {
	e, err := htmlindex.Get(name)
	if err != nil {
		return false
	}
	canonical, _ := htmlindex.Name(e)
	return strings.HasPrefix(canonical, "utf-16")
}

// hasManyInvalid tells arbitrary bytes from UTF-16: among them, one pair in 32 is half of a surrogate pair.
func hasManyInvalid(decoded []byte) bool {
	return bytes.Count(decoded, []byte("\uFFFD")) > 4+utf8.RuneCount(decoded)/100
}

const assignedName = `\s*=\s*["']?([\w.:-]+)`

var (
	xmlDeclaration = lazy.Pattern(`(?i)^\s*<\?xml[^>]*\sencoding` + assignedName)
	commentOrMeta  = lazy.Pattern(`(?is)<!--.*?(?:-->|$)|<meta[^>]*charset` + assignedName)
)

// XMLEncoding returns the encoding that a document declares, or "".
func XMLEncoding(head []byte) string { return firstDeclared(xmlDeclaration(), head) }

// PageEncoding returns the encoding that a web page declares, or "".
func PageEncoding(head []byte) string {
	return cmp.Or(XMLEncoding(head), firstDeclared(commentOrMeta(), head))
}

// firstDeclared passes over UTF-16, which text that can be read this way is not, whatever it says.
func firstDeclared(declaration *regexp.Regexp, head []byte) string {
	for _, found := range declaration.FindAllSubmatch(head, -1) {
		if name := string(found[1]); name != "" && !isUTF16(name) {
			return name
		}
	}
	return ""
}
