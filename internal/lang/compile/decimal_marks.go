package compile

import (
	"context"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// setDecimalMarks lets each conversion of text to a number read it as the input that it comes from would.
func setDecimalMarks(ctx context.Context, l *lineage) {
	texts := l.tracer(sameSpelling)
	for _, call := range l.calls {
		if !slices.Contains([]string{"int", "float", "decimal"}, call.Name) || call.Args[0].Type != column.StringType {
			continue
		}
		from := texts.trace(call.Args[0])
		if from.edited || len(from.origins) == 0 {
			continue
		}
		locale := &call.Locale
		locale.DecimalMark = from.origins[0].input.DecimalMark
		differs := func(o *origin) bool { return o.input.DecimalMark != locale.DecimalMark }
		if slices.ContainsFunc(from.origins, differs) || from.printed && locale.DecimalMark == "," {
			// The row's input is not known here, so each cell decides, and 1.234 has two readings.
			locale.DecimalMark, locale.Semicolons = "", true
			continue
		}
		for _, o := range from.origins {
			if locale.DecimalMark == "," {
				locale.StoredNumbers = locale.StoredNumbers || o.input.traitsOf(ctx).StoresNumbers
			} else if locale.DecimalMark == "" && call.Name != "int" { // for an int, 1.234 has two readings in any file
				locale.Semicolons = locale.Semicolons || o.input.hasSemicolons(ctx) || o.hasCommaFractions(ctx)
			}
		}
	}
}

func (o *origin) hasCommaFractions(ctx context.Context) bool {
	if o.input.isWritten {
		return slices.ContainsFunc(o.written, func(text string) bool { return cell.NeedsComma([]byte(text)) })
	}
	return len(input.WithCommaFractions(ctx, o.input.Input, plan.Columns{o.field.Column})) > 0
}

// doubtPoints gives 1.234 two readings in the fields that also hold a cell such as 12,5.
func doubtPoints(ctx context.Context, l *lineage) {
	for _, node := range l.nodes {
		scan, ok := node.Op.(*plan.Scan)
		if !ok || scan.Input.DecimalMark != "" {
			continue
		}
		fractions := slices.DeleteFunc(fieldColumns(scan.Input.Fields), func(col plan.Column) bool {
			return col.Type.Kind != column.Float && col.Type.Kind != column.Decimal
		})
		if len(fractions) == 0 {
			continue
		}
		doubted := input.WithCommaFractions(ctx, scan.Input, fractions)
		for i, f := range scan.Input.Fields {
			scan.Input.Fields[i].PointMayGroup = doubted.Index(f.Column.ID) >= 0
		}
	}
}

// sameSpelling is the rule for text that is cut from cells. It is edited once the job has put a mark of its own in it.
func sameSpelling(call *plan.Expr) ([]*plan.Expr, trail) {
	if args := chosenArgs(call); args != nil {
		return args, trail{}
	}
	if call.Name == "string" && (call.Args[0].Type.Kind == column.Float || call.Args[0].Type.Kind == column.Decimal) {
		return nil, trail{printed: true}
	}
	if len(call.Args) == 0 || leafKind(call.Args[0].Type) != column.String || leafKind(call.Type) != column.String {
		return nil, trail{}
	}
	switch call.Name {
	case "jsonAt": // JSON has its own spelling
		return nil, trail{edited: true}
	case "replace", "replaceRegex":
		return call.Args[:1], trail{edited: holdsMark(call.Args[2])}
	case "+", "join":
		return call.Args, trail{edited: slices.ContainsFunc(call.Args, holdsMark)}
	default:
		return call.Args[:1], trail{}
	}
}

func holdsMark(e *plan.Expr) bool {
	text, _ := e.TextValue()
	return strings.ContainsAny(text, ".,")
}
