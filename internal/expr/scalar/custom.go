package scalar

import (
	"slices"

	"mrspec/internal/base/column"
)

// Compute is the code of a function that a Go program brings. It appends a value to out for each of the
// given rows of args, none of which is null there. It is called on several goroutines at once.
type Compute func(args []*column.Vector, rows []int32, out *column.Vector) error

// Custom returns a function whose arguments are widened to these types. If compute fails for some rows, it
// is asked again for each half of them, so that which rows fail does not depend on how they were batched.
func Custom(name, signature string, params []column.Type, result column.Type, compute Compute) *Function {
	kinds := make([]param, len(params))
	for i, t := range params {
		kinds[i] = 1 << t.Kind
		if t.Kind == column.Float {
			kinds[i] = aNumber
		}
	}
	prepare := func(s *site) kernel {
		for i, arg := range s.Args {
			if t, fits := Unify(arg.Type, params[i]); !fits || t.In(params[i].Zone()) != params[i] {
				return s.refuse(i, "%s needs %s here, not %s", signature, withArticle(params[i]), withArticle(arg.Type))
			} else if t.Kind != column.Timestamp {
				s.convert(i, t)
			}
		}
		return (&customCall{compute: compute, results: column.NewVector(s.Type)}).run
	}
	return &Function{name: name, signature: signature, forms: []form{takes(result, prepare, kinds...)}, custom: true}
}

type customCall struct {
	compute Compute
	results *column.Vector // of the rows that have not failed
	places  []int32        // of each row in results, or -1
}

func (k *customCall) run(c *Call) {
	k.results.Reset()
	k.places = column.Sized(k.places, c.Len)
	for row := range k.places {
		k.places[row] = -1
	}
	for row := range c.rows {
		c.picks = append(c.picks, int32(row))
	}
	for rows := range slices.Chunk(c.picks, column.BatchRows) {
		k.try(c, rows)
	}
	c.Out.Gather(k.results, k.places)
}

func (k *customCall) try(c *Call, rows []int32) {
	first, err := k.results.Len(), ErrTooLarge
	if c.spent <= MaxBytes {
		err = k.compute(c.Args, rows, k.results)
	}
	switch {
	case err == nil:
		for i, row := range rows {
			if c.afford(int(row), weight(k.results, first+i)) {
				k.places[row] = int32(first + i)
			}
		}
	case len(rows) == 1:
		c.fail(int(rows[0]), err)
	default:
		k.try(c, rows[:len(rows)/2])
		k.try(c, rows[len(rows)/2:])
	}
}

// IsCustom reports whether a Go program has brought f.
func (f *Function) IsCustom() bool { return f.custom }
