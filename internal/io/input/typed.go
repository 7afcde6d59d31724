package input

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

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
