package scalar

import (
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/portable"
)

// onFloats prepares a kernel that takes floats, and sees to it that it gives only those that a vector may hold.
func onFloats(k kernel) func(*site) kernel {
	return func(s *site) kernel {
		for i := range s.Args {
			s.convert(i, column.FloatType)
		}
		return func(c *Call) {
			k(c)
			screenFloats(c)
		}
	}
}

func screenFloats(c *Call) {
	const sign, infinity = 1 << 63, 0x7ff << 52
	for i, x := range c.Out.Floats {
		if b := math.Float64bits(x); b&infinity == infinity || b == sign {
			c.Out.Floats[i] = 0
			if math.IsNaN(x) {
				c.fail(i, errNoNumber)
			} else if b != sign {
				c.fail(i, errFloatOverflow)
			}
		}
	}
}

func (c *Call) floats() (out, a, b []float64) {
	return c.Out.Floats[:c.Len], c.Args[0].Floats[:c.Len], c.Args[1].Floats[:c.Len]
}

// Each float operation has its own loop and stores its result, so no multiply is fused with an add.

func addFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

func subtractFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

func multiplyFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

func divideFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] / b[i]
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}

func remainderOfFloats(c *Call) {
	out, a, b := c.floats()
	for i := range c.rows {
		out[i] = math.Mod(a[i], b[i])
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}

func power(c *Call) {
	out, a, b := c.floats()
	for i := range c.rows {
		out[i] = portable.Pow(a[i], b[i])
		if a[i] == 0 && b[i] < 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}
