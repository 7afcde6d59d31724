package scalar

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

func conversionFunctions() []Function {
	return []Function{{
		name: "int", signature: "int(x)",
		doc:     "Reads a string as a cell is read, cuts a number toward zero, or gives 1 for true and 0 for false.",
		example: `int("42") + int(2.9)`, result: "44",
		forms: []form{
			takes(column.IntType, safe(plain(identity)), anInt|aBool),
			takes(column.IntType, plain(truncateFloats), aFloat),
			takes(column.IntType, plain(truncateDecimals), aDecimal),
			takes(column.IntType, prepareCell, aString),
		},
		hints: []hint{{aTime, "; for a time there is unix(t)"}},
	}, {
		name: "float", signature: "float(x)",
		doc:     "Reads a string as a cell is read, or gives the float nearest to a number.",
		example: `float("1.50")`, result: "1.5",
		forms: []form{
			takes(column.FloatType, safe(plain(identity)), aFloat),
			takes(column.FloatType, safe(cheap(plain(intsToFloats))), anInt),
			takes(column.FloatType, safe(cheap(plain(decimalsToFloats))), aDecimal),
			takes(column.FloatType, prepareCell, aString),
		},
	}, {
		name: "decimal", signature: "decimal(x, scale)",
		doc:     "A decimal with a constant `scale`. A number is rounded as by `round`; a string is read as a cell is, and never rounded.",
		example: "decimal(2 / 3, 2)", result: "0.67",
		forms: []form{takes(computed, prepareDecimal, aNumber|aString, anInt)},
	}, {
		name: "string", signature: "string(x)", risk: OnlySize,
		doc:     "The text that an output prints for `x`.",
		example: `string(1.50) + "!"`, result: "1.50!",
		forms: []form{
			takes(column.StringType, safe(plain(identity)), aString),
			takes(column.StringType, plain(toText), anything),
		},
	}, {
		name: "try", signature: "try(x)", risk: NoFailure,
		doc:     "`x`, or null where computing it fails: an overflow, a division by zero, text that cannot be read.",
		example: `try(int("many")) ?? 0`, result: "0",
		forms: []form{takes(computed, prepareTry, anything)},
	}}
}

func prepareTry(s *site) kernel {
	s.Type, s.Catches = s.Args[0].Type, true
	return identity
}

// prepareCell reads strings as cells of the result's type.
func prepareCell(s *site) kernel {
	parser, err := cell.NewParser(s.Type, cell.Options{
		DecimalMark: s.locale.DecimalMark, Semicolons: s.locale.Semicolons, StoredNumbers: s.locale.StoredNumbers,
	})
	if err != nil {
		return s.refuse(Whole, "%v", err)
	}
	return readCells(parser)
}

// errTwoReadings has advice of its own, since not all text that a conversion reads has one input's decimal_mark.
var errTwoReadings = errors.New("the mark may group thousands or start a fraction; " +
	"set the input's decimal_mark, and if that does not settle it, declare the column's type under fields or remove the mark with replace")

func readCells(parser *cell.Parser) kernel {
	return func(c *Call) {
		for _, failure := range parser.Column(c.Out, c.Args[0]) {
			if errors.Is(failure.Err, cell.ErrTwoReadings) {
				failure.Err = errTwoReadings
			}
			c.Failures = append(c.Failures, failure)
		}
	}
}

func prepareDecimal(s *site) kernel {
	scale := s.digits(1, 0)
	s.Type = column.DecimalOf(scale)
	switch s.Args[0].Type.Kind {
	case column.Float:
		return floatsToDecimals
	case column.String:
		return prepareCell(s)
	default:
		s.Cheap = true
		if s.Args[0].Type.Kind == column.Int && scale <= column.ReadDigits {
			s.Risk = NoFailure
		}
		return rescale(scale, halfAway)
	}
}

func truncateFloats(c *Call) {
	for i, x := range c.Args[0].Floats {
		c.Out.Ints[i] = int64(x)
		if x < -0x1p63 || x >= 0x1p63 {
			c.fail(i, errIntOverflow)
		}
	}
}

func truncateDecimals(c *Call) {
	for i := range c.rows {
		whole, _ := shift(c.Args[0].Decimals[i], -int(c.Args[0].Type.Scale), towardZero)
		n, fits := whole.Int64()
		c.Out.Ints[i] = n
		if !fits {
			c.fail(i, errIntOverflow)
		}
	}
}

func intsToFloats(c *Call) {
	for i, x := range c.Args[0].Ints {
		c.Out.Floats[i] = float64(x)
	}
}

func decimalsToFloats(c *Call) {
	scale := int(c.Args[0].Type.Scale)
	for i, x := range c.Args[0].Decimals {
		c.Out.Floats[i] = x.Float(scale)
	}
}

func floatsToDecimals(c *Call) {
	for i := range c.rows {
		mantissa, exponent := printed(c.Args[0].Floats[i])
		x, fits := shift(column.Int128Of(mantissa), exponent+int(c.Out.Type.Scale), halfAway)
		c.Out.Decimals[i] = x
		if !fits {
			c.fail(i, errDecimalOverflow)
		}
	}
}

func toText(c *Call) {
	for i := range c.rows {
		c.keepText(i, column.AppendText(c.Out.Data, c.Args[0], i))
	}
}
