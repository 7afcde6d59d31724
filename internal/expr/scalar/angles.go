package scalar

import (
	"errors"
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/portable"
)

// onNumber returns the entry of a function of one float.
func onNumber(name, doc, example, result string, k kernel) Function {
	return Function{name: name, signature: name + "(x)", doc: doc, example: example, result: result, forms: []form{takes(column.FloatType, onFloats(k), aNumber)}}
}

func angleFunctions() []Function {
	return []Function{
		onNumber("sin", "The sine of an angle in radians.", "round(sin(acos(-1) / 6), 9)", "0.5", eachFloat(portable.Sin)),
		onNumber("cos", "The cosine of an angle in radians.", "cos(0)", "1", eachFloat(portable.Cos)),
		onNumber("tan", "The tangent of an angle in radians.", "round(tan(1), 3)", "1.557", eachFloat(portable.Tan)),
		onNumber("asin", "The angle whose sine is `x`, which must be from -1 to 1.", "asin(1)", "1.5707963267948966", inverse(portable.Asin)),
		onNumber("acos", "The angle whose cosine is `x`, which must be from -1 to 1. `acos(-1)` is π.", "acos(-1)", "3.141592653589793", inverse(portable.Acos)),
		{
			name: "atan2", signature: "atan2(y, x)",
			doc:     "The angle from the x axis to the point (`x`, `y`), from -π to π.",
			example: "atan2(1, 1)", result: "0.7853981633974483",
			forms: []form{takes(column.FloatType, onFloats(angleOfPoint), aNumber, aNumber)},
		},
	}
}

var errNoAngle = errors.New("only a number from -1 to 1 has such an angle; if rounding took it beyond, write least(x, 1)")

func inverse(f func(float64) float64) kernel {
	return func(c *Call) {
		for i, x := range c.Args[0].Floats {
			c.Out.Floats[i] = f(x)
			if math.Abs(x) > 1 {
				c.fail(i, errNoAngle)
			}
		}
	}
}

func angleOfPoint(c *Call) {
	out, y, x := c.floats()
	for i := range c.rows {
		out[i] = portable.Atan2(y[i], x[i])
	}
}
