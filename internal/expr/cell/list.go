package cell

import (
	"encoding/json"
	"errors"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
)

var errList = errors.New(`expected a list, written as a JSON array such as [1, 2] or ["a", "b"]`)

func newListParser(t column.Type, options Options) (*Parser, error) {
	quoted, err := NewParser(t.Elem(), options)
	if err != nil {
		return nil, err
	}
	bare := *quoted
	bare.numbers = newNumberSyntax(t.Elem(), Options{DecimalMark: ".", Round: options.Round})
	return &Parser{typ: t, quoted: quoted, bare: &bare}, nil
}

// list appends the elements of a JSON array to elems.
func (p *Parser) list(elems *column.Vector, text []byte) (column.Span, error) {
	var items []json.RawMessage
	if text[0] != '[' || json.Unmarshal(text, &items) != nil {
		return column.Span{}, errList
	}
	start := elems.Len()
	for i, item := range items {
		if err := p.appendElement(elems, item); err != nil {
			elems.Truncate(start)
			return column.Span{}, fmt.Errorf("element %d of the list: %w", i+1, err)
		}
	}
	return column.Span{Start: uint32(start), End: uint32(elems.Len())}, nil
}

func (p *Parser) appendElement(elems *column.Vector, item json.RawMessage) error {
	switch item[0] {
	case 'n':
		elems.AppendNull()
		return nil
	case '"':
		// encoding/json would silently replace half a surrogate pair.
		text, err := jsonscan.Value{Kind: jsonscan.String, Start: 1, End: len(item) - 1}.AppendText(nil, item)
		if err != nil {
			return err
		}
		return p.quoted.Append(elems, text)
	default:
		return p.bare.Append(elems, item)
	}
}
