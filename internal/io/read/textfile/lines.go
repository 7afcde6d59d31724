package textfile

import (
	"bytes"

	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/source"
)

// OpenLines opens a file that is made of lines, past those that skip names.
func OpenLines(src *source.File) (*Text, error) {
	t, err := Open(src)
	if err != nil {
		return nil, err
	}
	if err := t.skipTop(); err != nil {
		_ = t.Close()
		return nil, err
	}
	return t, nil
}

// skipTop consumes the lines that skip names.
func (t *Text) skipTop() error {
	for range t.Src.Input.Skip.Top {
		end, err := t.LineEnd(0)
		if err != nil {
			return IgnoreEOF(err)
		}
		t.Consume(end)
	}
	return nil
}

// DropHeader consumes the header of a format that names its columns in another way.
func (t *Text) DropHeader() {
	in := t.Src.Input
	for above := in.Header != nil && *in.Header; above; {
		end, err := t.LineEnd(0)
		if err != nil {
			return // reading on meets it again
		}
		above = IsComment(t.Head, in.Comment) || IsBlank(t.Head[:end-1])
		if !above {
			t.Header = delimited.ExactHeader(t.Head[:end])
		}
		t.Consume(end)
	}
}

// IsComment reports whether a line starts with the input's comment, if it has one.
func IsComment(line []byte, prefix string) bool {
	return prefix != "" && bytes.HasPrefix(line, []byte(prefix))
}

// IsBlank reports whether a line, without its line feed, shows nothing.
func IsBlank(line []byte) bool { return len(bytes.TrimLeft(line, " \t\r")) == 0 }
