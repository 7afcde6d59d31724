package scalar

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"mrspec/internal/base/column"
)

func randomFunctions() []Function {
	return []Function{{
		name: "random", signature: "random(x[, seed])", risk: NoFailure,
		doc: "A float from 0 up to 1 that its arguments fix for good, for samples: the first 53 bits of the SHA-256 hash of " +
			"the seed (default 0), a colon and `x`, both as they print in UTC. Equal values get equal numbers.",
		example: `round(random("a"), 4)`, result: "0.617",
		forms: []form{takes(column.FloatType, plain(random), anything, anInt|aString|optional)},
	}}
}

func random(c *Call) {
	values := c.Args[0].Slice(0, c.Len)
	values.Type = values.Type.In(time.UTC)
	var text []byte
	for i := range c.rows {
		text = append(text[:0], '0')
		if len(c.Args) > 1 {
			text = column.AppendText(text[:0], c.Args[1], i)
		}
		text = column.AppendText(append(text, ':'), &values, i)
		sum := sha256.Sum256(text)
		c.Out.Floats[i] = float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
	}
}
