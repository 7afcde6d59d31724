package draft

import (
	"math"
	"strconv"
	"strings"

	"mrspec/internal/expr/cell"
)

// undressed returns the numbers in cells such as $1.50 and (7.25), and what stands around them; or nil if they are not all such.
func undressed(values []string) (bare []string, common cell.Dress) {
	withoutUnit, signed, isAmount := 0, 0, false
	for _, text := range values {
		dress, isNumber := cell.DressOf([]byte(text))
		if !isNumber || dress.Unit != "" && common.Unit != "" && dress.Unit != common.Unit {
			return nil, common
		}
		if dress.Unit != "" {
			common.Unit = dress.Unit
		} else if strings.ContainsAny(text, "123456789") {
			withoutUnit++
		}
		if dress.Accounting {
			signed++
			isAmount = isAmount || dress.Unit != "" || strings.ContainsAny(text, ".,")
		}
		bare = append(bare, string(dress.Bare([]byte(text))))
	}
	common.Accounting = signed > 0
	// Beside 50%, 0.5 may mean the same; and (1) may be a footnote, and 2020- a span of years.
	isKnown := common.Unit == "" || cell.IsCurrency(common.Unit) || cell.IsMeasure(common.Unit) && withoutUnit == 0
	if common == (cell.Dress{}) || !isKnown || common.Accounting && !isAmount {
		return nil, common
	}
	return bare, common
}

// takeOffDress has the field's numbers stand for its cells, if those have a unit or an accountant's signs.
func (f *field) takeOffDress(values []string) []string {
	f.numbers = values
	if readsAsFloat(".", values) || readsAsFloat(",", values) {
		return values
	}
	if bare, dress := undressed(values); bare != nil {
		f.dress, f.numbers = dress, bare
	}
	return f.numbers
}

// dressUp sets the options that read the field's dress.
func (f *field) dressUp() {
	f.Unit = f.dress.Unit
	if f.dress.Accounting {
		f.Format = cell.Accounting
	}
}

// isNoisyAmounts reports whether values are amounts in cents, of which a program has printed some as floats, like 17.899999999999999.
func isNoisyAmounts(values []string) bool {
	const leastNoisyDigits = 14
	hasNoise, hasCents := false, false
	for _, text := range values {
		x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		cents := math.Round(x * 100)
		isNoisy := significantDigits(text) >= leastNoisyDigits
		if err != nil || math.Abs(x) >= 1e10 || math.Abs(x*100-cents) > 1e-9*max(1, math.Abs(x)/100) || !isNoisy && x != cents/100 || cents == 0 && x != 0 {
			return false
		}
		hasNoise, hasCents = hasNoise || isNoisy, hasCents || math.Mod(cents, 10) != 0
	}
	return hasNoise && hasCents
}
