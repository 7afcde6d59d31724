package aggregate

import (
	"math"
	"math/big"
	"slices"

	"mrspec/internal/base/column"
)

// referenceMode counts each value's rows anew.
func referenceMode(x *column.Vector, rows []int) string {
	votes := func(row int) int {
		return len(slices.DeleteFunc(slices.Clone(rows), func(other int) bool { return column.Compare(x, row, x, other) != 0 }))
	}
	best, most := rows[0], 0
	for _, row := range rows {
		if n := votes(row); n > most || n == most && column.Compare(x, row, x, best) < 0 {
			best, most = row, n
		}
	}
	return show(x, best)
}

// referencePairs works with the distances from the means, as a textbook does.
func referencePairs(name string, y, x *column.Vector, rows []int) string {
	rows = slices.DeleteFunc(slices.Clone(rows), y.IsNull)
	if len(rows) < 2 {
		return "null"
	}
	mean := func(v *column.Vector) *big.Rat {
		sum := new(big.Rat)
		for _, row := range rows {
			sum.Add(sum, exactAt(v, row))
		}
		return sum.Quo(sum, big.NewRat(int64(len(rows)), 1))
	}
	spread := func(a, b *column.Vector) *big.Rat {
		sum, meanA, meanB := new(big.Rat), mean(a), mean(b)
		for _, row := range rows {
			fromA, fromB := exactAt(a, row), exactAt(b, row)
			sum.Add(sum, fromA.Mul(fromA.Sub(fromA, meanA), fromB.Sub(fromB, meanB)))
		}
		return sum
	}
	above, below := spread(x, y), spread(x, x)
	sign := float64(above.Sign())
	switch name {
	case "covariance":
		below.SetInt64(int64(len(rows) - 1))
	case "corr":
		above, below = above.Mul(above, above), below.Mul(below, spread(y, y))
	}
	if below.Sign() == 0 {
		return "null"
	}
	exact := above.Quo(above, below)
	if name == "intercept" {
		exact.Sub(mean(y), exact.Mul(exact, mean(x)))
	}
	result, _ := exact.Float64()
	if name == "corr" {
		result = sign * math.Sqrt(result)
	}
	return showFloat(result)
}
