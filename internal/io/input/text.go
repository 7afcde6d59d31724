package input

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mrspec/internal/base/memory"
)

const (
	maxRecord = 64 << 20 // the longest line or record, in bytes with its line end
	headSize  = 8 << 10  // how much of a file is read first
)

// recordLimit is maxRecord, or the quarter of a small memory that one row may take.
func recordLimit() int {
	const least = 8 << 20
	return int(min(max(memory.Process()/4, least), maxRecord))
}

// text is a file's content as UTF-8 without a byte order mark. It is not validated: see invalid.
type text struct {
	*content
	src     *source
	limit   int  // for a record
	decoded bool // from another encoding, whose invalid bytes have become U+FFFD

	head   []byte // read, but not yet consumed
	offset int64  // of head, if the content can be read in any order
	line   int64  // of head
	err    error  // what follows head: io.EOF, a failure, or nil for more
}

// openText opens a file in a text format.
func openText(src *source) (*text, error) {
	c, err := openContent(src)
	if err != nil {
		return nil, err
	}
	t := &text{content: c, src: src, limit: recordLimit(), line: 1}
	if err := t.start(); err != nil {
		_ = c.close()
		return nil, err
	}
	return t, nil
}

func (t *text) start() error {
	from, err := encodingOf(t.src.in)
	if err != nil {
		return err
	}
	t.fill()
	switch {
	case bytes.HasPrefix(t.head, []byte("\uFEFF")):
		t.consume(len("\uFEFF"))
		return nil
	case bytes.HasPrefix(t.head, []byte("\xFF\xFE")) || bytes.HasPrefix(t.head, []byte("\xFE\xFF")):
		from = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case t.src.in.Content != nil: // it comes from the job file, which is UTF-8
		from = nil
	}
	if what := notText(t.head, t.src.signatures); what != "" {
		return t.src.errorf("this is not %s text, but %s", t.src.formatName, what)
	}
	if from != nil {
		raw := *t
		t.content = &content{Reader: transform.NewReader(&raw, from.NewDecoder()), taken: t.taken, close: t.close}
		t.head, t.err, t.decoded = nil, nil, true
		t.fill()
	}
	if len(t.head) >= 4 && (t.head[0] == 0 && t.head[2] == 0 || t.head[1] == 0 && t.head[3] == 0) {
		return t.src.errorf("this is not %s text: it has zero bytes; if it is UTF-16, set encoding: utf-16le or utf-16be", t.src.formatName)
	}
	return nil
}

// notText says what a file is that starts like a well-known binary one.
func notText(head []byte, formats []signature) string {
	for _, kind := range slices.Concat(formats, []signature{
		{"\x1f\x8b\x08", "gzip data; give it a name that ends in .gz, or unpack it"},
		{"\x28\xb5\x2f\xfd", "zstd data; give it a name that ends in .zst, or unpack it"},
		{"BZh91AY&SY", "bzip2 data; give it a name that ends in .bz2, or unpack it"},
		{"\xfd7zXZ", "xz data; unpack it"},
		{"%PDF-", "a PDF document"},
	}) {
		if bytes.HasPrefix(head, []byte(kind.magic)) {
			return kind.what
		}
	}
	return ""
}

// fill lengthens head, and reports whether that may have worked.
func (t *text) fill() bool {
	if t.err != nil {
		return false
	}
	size := max(len(t.head), headSize)
	if t.at != nil {
		// Knowing the size saves small files the system call that finds their end.
		if left := t.src.file.Size - t.offset - int64(len(t.head)); left <= int64(size) {
			size, t.err = int(left), io.EOF
		}
	}
	t.head = slices.Grow(t.head, size+1)
	n, err := readFull(t.Reader, t.head[len(t.head):len(t.head)+size])
	t.head = t.head[:len(t.head)+n]
	if err != nil {
		t.err = err
	}
	return true
}

// readFull is io.ReadFull, but with the reader's own error, which tells the end from a failure.
func readFull(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

func (t *text) ended() bool { return errors.Is(t.err, io.EOF) }

func (t *text) consume(n int) {
	t.line += int64(bytes.Count(t.head[:n], []byte{'\n'}))
	t.head, t.offset = t.head[n:], t.offset+int64(n)
}

// Read reads what has not been consumed.
func (t *text) Read(p []byte) (int, error) {
	switch {
	case len(t.head) > 0:
		n := copy(p, t.head)
		t.head = t.head[n:]
		return n, nil
	case t.err != nil:
		return 0, t.err
	default:
		return t.Reader.Read(p)
	}
}

// lineEnd returns the offset in head after the line that starts at from, reading on if need be.
// At the end of the file it returns from and io.EOF. A last line without a line feed is given one.
func (t *text) lineEnd(from int) (int, error) {
	for searched := from; ; {
		if i := bytes.IndexByte(t.head[searched:], '\n'); i >= 0 && searched+i < t.limit {
			return searched + i + 1, nil
		}
		searched = len(t.head)
		switch {
		case searched >= t.limit:
			return from, t.tooLong(t.lineAt(from), false)
		case t.fill():
		case searched > from && t.ended():
			t.head = append(t.head, '\n')
		default:
			return from, t.err
		}
	}
}

func (t *text) lineAt(offset int) int64 {
	return t.line + int64(bytes.Count(t.head[:offset], []byte{'\n'}))
}

func (t *text) tooLong(line int64, quoted bool) error {
	if quoted {
		return t.src.errorAt(line, "a quote in this row is still open after %d MiB, the limit for a row; %s", t.limit>>20, quoteAdvice)
	}
	if t.limit < maxRecord {
		return t.src.errorAt(line, "this row is longer than the limit of %d MiB, a quarter of --memory; raise that for rows of up to %d MiB", t.limit>>20, maxRecord>>20)
	}
	return t.src.errorAt(line, "this row is longer than the limit of %d MiB", maxRecord>>20)
}

// openLineText opens a file that is made of lines, past those that skip names.
func openLineText(src *source) (*text, error) {
	t, err := openText(src)
	if err != nil {
		return nil, err
	}
	if err := t.skipTop(); err != nil {
		_ = t.close()
		return nil, err
	}
	return t, nil
}

// skipTop consumes the lines that skip names, and refuses a file whose lines end in CR alone.
func (t *text) skipTop() error {
	if bytes.IndexByte(t.head, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(t.head, "\r"), '\r') >= 0 {
		return t.carriageReturns()
	}
	for range t.src.in.Skip {
		end, err := t.lineEnd(0)
		if err != nil {
			return ignoreEOF(err)
		}
		t.consume(end)
	}
	return nil
}

func (t *text) carriageReturns() error {
	return t.src.errorf(`its lines end in a carriage return (CR) alone; save it with LF or CRLF line ends, or convert it with tr '\r' '\n'`)
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

const quoteAdvice = `double a quote that is part of a quoted cell, or set quote: "" if the file quotes nothing`

func (t *text) unclosedQuote(line int64) error {
	return t.src.errorAt(line, "a quote in this row is never closed; if the file is not cut off, %s", quoteAdvice)
}

func isComment(line []byte, prefix string) bool {
	return prefix != "" && bytes.HasPrefix(line, []byte(prefix))
}

func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, " \t\r")) == 0 }

// dropHeader consumes the header of a format that names its columns in another way.
func (t *text) dropHeader() {
	in := t.src.in
	for above := in.Header != nil && *in.Header; above; {
		end, err := t.lineEnd(0)
		if err != nil {
			return // reading on meets it again
		}
		above = isComment(t.head, in.Comment) || isBlank(t.head[:end-1])
		t.consume(end)
	}
}
