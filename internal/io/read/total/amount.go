package total

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"

	"mrspec/internal/expr/cell"
)

// amount is a number, and the place of its last digit as a power of ten, such as 0.01.
type amount struct{ value, unit float64 }

// marks are the decimal marks. A column is added up under both, as a job need not say which it has.
const marks = ".,"

// A cell has a reading for each of marks, and a last one as a duration, since 5m may be metres or minutes.
const readings = len(marks) + 1

// amountsOf reads a cell in every way. Where one makes no sense of it, it gives what another does.
func amountsOf(c Cell) (amounts [readings]amount, ok bool) {
	if c.IsNumber {
		exact := amount{c.Number, 0}
		return [...]amount{exact, exact, exact}, true
	}
	numbers, isNumber := numbersOf(c.Text)
	seconds, isDuration := cell.Seconds(bytes.TrimSpace(c.Text))
	duration := amount{float64(seconds), 1}
	if !isDuration {
		duration = numbers[0]
	} else if !isNumber {
		numbers = [...]amount{duration, duration}
	}
	return [...]amount{numbers[0], numbers[1], duration}, isNumber || isDuration
}

// numbersOf reads text under each of marks. It lets pass what stands around numbers in reports: $1,200 and (7.25) and 12 kg.
func numbersOf(text []byte) (amounts [len(marks)]amount, ok bool) {
	const longestUnit = 5
	first := bytes.IndexFunc(text, isDigit)
	if first < 0 {
		return amounts, false
	}
	last := bytes.LastIndexFunc(text, isDigit)
	if first > 0 && strings.IndexByte(marks, text[first-1]) >= 0 {
		first--
	}
	before, digits, after := bytes.TrimSpace(text[:first]), text[first:last+1], bytes.TrimSpace(text[last+1:])
	if len(before) > longestUnit || len(after) > longestUnit || bytes.ContainsFunc(digits, breaksNumber) {
		return amounts, false
	}
	negative := bytes.ContainsAny(before, "-−(") || bytes.HasSuffix(after, []byte("-"))
	for i := range marks {
		amounts[i] = parseDigits(digits, marks[i], negative)
	}
	return amounts, true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func breaksNumber(r rune) bool {
	return !isDigit(r) && !unicode.IsSpace(r) && !strings.ContainsRune(marks+"'’", r)
}

// parseDigits takes all but digits and the last mark for grouping.
func parseDigits(text []byte, mark byte, negative bool) amount {
	var storage [32]byte
	digits, places, point := storage[:0], 0, bytes.LastIndexByte(text, mark)
	for i, c := range text {
		if isDigit(rune(c)) {
			digits = append(digits, c)
			if 0 <= point && point < i {
				places++
			}
		}
	}
	value, _ := strconv.ParseFloat(string(digits), 64) // too many digits give an infinity, which equals no sum
	if negative {
		value = -value
	}
	unit := math.Pow10(-places)
	return amount{value * unit, unit}
}

// sum is what some rows of a column add up to.
type sum struct {
	value float64
	count int64
}

func (s *sum) add(value float64) { s.value, s.count = s.value+value, s.count+1 }

// equals allows for the rounding of the total, and for that of the rows up to tolerance, a share of the total.
func (s sum) equals(total amount, tolerance float64) bool {
	size := math.Abs(total.value)
	slack := total.unit/2 + min(float64(s.count)*total.unit/2, size*tolerance) + size/1e9
	return s.count > 0 && size > 0 && math.Abs(s.value-total.value) <= slack
}
