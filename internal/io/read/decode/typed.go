package decode

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// TypedParser gives a field's type to stored values, by way of their text, so that they are held to
// the same rules as any cell.
type TypedParser struct {
	Field plan.Field
	// own reads text as the job says that people spelled it. plain reads what mrspec printed.
	own, plain *cell.Parser
}

// NewTypedParser returns the parser of a field in a format that stores types.
func NewTypedParser(in *plan.Input, field plan.Field) (TypedParser, error) {
	own, err := NewParser(in, field, false)
	if err != nil {
		return TypedParser{}, err
	}
	plain, err := cell.NewParser(field.Column.Type, cell.Options{Zone: field.Zone, Round: field.Round, DecimalMark: "."})
	return TypedParser{field, own, plain}, err
}

// From returns the parser for the text of a stored value. No decimal_mark applies to what was stored
// as a number, and no format to what was stored as a date.
func (p TypedParser) From(stored column.Type) *cell.Parser {
	wanted := p.Field.Column.Type
	for stored.Kind == column.List && wanted.Kind == column.List {
		stored, wanted = stored.Elem(), wanted.Elem()
	}
	if stored.IsNumber() && wanted.IsNumber() || stored.IsTime() && wanted.IsTime() {
		return p.plain
	}
	return p.own
}
