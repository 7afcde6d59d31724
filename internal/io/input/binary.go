package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// What workbooks and Parquet files have in common: they are read in any order, through libraries,
// and their values come with a type.

// maxHeldFile limits a binary file that arrives as a stream or compressed, and so is kept in memory.
const maxHeldFile = 1 << 30

// openBinary gives a file's content to open, unless it is empty. On success the caller closes the content.
func (s *source) openBinary(open func(file io.ReaderAt, size int64) error) (*content, error) {
	c, err := s.openContent()
	if err != nil {
		return nil, err
	}
	file, size := c.at, s.file.Size
	if file == nil {
		file, size, err = s.hold(c, min(maxHeldFile, memory.Process()))
	}
	if err == nil && size > 0 {
		err = s.guard(func() error { return open(file, size) })
	}
	if err != nil {
		return nil, cmp.Or(c.close(), err) // a file that changed meanwhile only seems damaged
	}
	return c, nil
}

func (s *source) hold(r io.Reader, limit int64) (io.ReaderAt, int64, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		err = s.errorf("%s that is compressed or piped in must fit in %d MiB; store it as a plain file first", s.format.name, limit>>20)
	}
	return bytes.NewReader(data), int64(len(data)), err
}

// guard names the file in the failure of a format package, or in a panic of the library behind it.
func (s *source) guard(read func() error) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = s.errorf("the file is damaged: reading it as %s failed with %s", s.format.name, diag.Quote(fmt.Sprint(crash)))
		}
	}()
	if err := read(); err != nil {
		return s.errorf("%w", err)
	}
	return nil
}

// typedParser gives a field's type to stored values, by way of their text, so that they are held to
// the same rules as any cell.
type typedParser struct {
	field plan.Field
	// own reads text as the job says that people spelled it. plain reads what mrspec printed.
	own, plain *cell.Parser
}

func newTypedParser(in *plan.Input, field plan.Field) (typedParser, error) {
	own, err := newParser(in, field, false)
	if err != nil {
		return typedParser{}, err
	}
	plain, err := cell.NewParser(field.Column.Type, cell.Options{Zone: field.Zone, DecimalMark: "."})
	return typedParser{field, own, plain}, err
}

// from returns the parser for the text of a stored value. No decimal_mark applies to what was stored
// as a number, and no format to what was stored as a date.
func (p typedParser) from(stored column.Type) *cell.Parser {
	wanted := p.field.Column.Type
	for stored.Kind == column.List && wanted.Kind == column.List {
		stored, wanted = stored.Elem(), wanted.Elem()
	}
	isTime := func(t column.Type) bool { return t.Kind == column.Date || t.Kind == column.Timestamp }
	if stored.IsNumber() && wanted.IsNumber() || isTime(stored) && isTime(wanted) {
		return p.plain
	}
	return p.own
}
