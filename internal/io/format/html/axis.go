package html

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/io/format"
	"mrspec/internal/io/format/numfmt"
)

// characterWidth is a little more than most fonts need, in pixels.
const characterWidth = 7

func pixels(text string) float64 {
	width := characterWidth * format.Screen.StringWidth(text)
	for _, c := range text {
		if 'A' <= c && c <= 'Z' || strings.ContainsRune("mw%@<>=+&#", c) {
			width += 3
		}
	}
	return float64(width)
}

func fitted(text string, room float64) string {
	text = strings.Join(strings.Fields(text), " ")
	for width := int(room / characterWidth); ; width-- {
		if cut := format.Screen.Truncate(text, max(width, 2), "…"); width <= 2 || pixels(cut) <= room {
			return cut
		}
	}
}

// axis is a range of values, and those that it names.
type axis struct {
	low, high float64
	ticks     []tick
}

// tick has a second line where its label alone is not enough, such as the year under the first month.
type tick struct {
	at           float64
	label, under string
}

// place maps a value to the stretch from one pixel to another. Halves do not overflow.
// The conversion keeps processors from fusing the last two operations, which would round differently.
func (a axis) place(x, from, to float64) float64 {
	return from + float64((x/2-a.low/2)/(a.high/2-a.low/2)*(to-from))
}

func (a axis) widestLabel() (width float64) {
	for _, t := range a.ticks {
		width = max(width, pixels(t.label), pixels(t.under))
	}
	return width
}

// numberAxis covers low to high in about so many round steps.
func numberAxis(low, high float64, steps int, whole bool, f *numfmt.Format) axis {
	if size := max(math.Abs(low), math.Abs(high)); high/2-low/2 <= max(size/1e13, 1e-300) {
		pad := size / 10
		if size < 1e-290 {
			pad = 1
		}
		low, high = max(low-pad, -math.MaxFloat64), min(high+pad, math.MaxFloat64)
	}
	multiple, exponent := roundStep(min(high/float64(steps)-low/float64(steps), 1e308))
	if whole && exponent < 0 {
		multiple, exponent = 1, 0
	}
	at := func(n float64) float64 { // exactly as it would be written
		x, _ := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", n*multiple, exponent), 64)
		return max(min(x, math.MaxFloat64), -math.MaxFloat64) + 0
	}
	first, last := math.Floor(low/at(1)), math.Ceil(high/at(1))
	a := axis{low: at(first), high: at(last)}
	for n := first; n <= last; n++ {
		a.ticks = append(a.ticks, tick{at: at(n)})
	}
	if f == nil || !a.label(f.ShowFloat) {
		size := max(-a.low, a.high)
		a.label(func(x float64) string { return plainNumber(x, size, exponent) })
	}
	return a
}

// roundStep returns the first of 1, 2, 5 and 10, times a power of ten, that is not much below a step.
func roundStep(step float64) (multiple float64, exponent int) {
	digits, power, _ := strings.Cut(strconv.FormatFloat(step, 'e', 2, 64), "e")
	exponent, _ = strconv.Atoi(power)
	switch {
	case digits <= "1.20":
		return 1, exponent
	case digits <= "2.50":
		return 2, exponent
	case digits <= "6.00":
		return 5, exponent
	}
	return 1, exponent + 1
}

// label names the ticks, and reports whether the names are short and tell them apart.
func (a axis) label(show func(float64) string) bool {
	const longest = 18 * characterWidth
	labels := map[string]bool{}
	for i, t := range a.ticks {
		a.ticks[i].label = show(t.at)
		labels[a.ticks[i].label] = true
	}
	return len(labels) == len(a.ticks) && a.widestLabel() <= longest
}

// plainNumber spells a tick of an axis that reaches size, in steps of this power of ten. Years get no comma.
func plainNumber(x, size float64, exponent int) string {
	switch {
	case x == 0:
		return "0"
	case size >= 1e12 || exponent < -6:
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	text := strconv.FormatFloat(x, 'f', max(-exponent, 0), 64)
	for i := strings.IndexByte(text+".", '.') - 3; size >= 10_000 && i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// timeStep is a distance between ticks, and how to name them.
type timeStep struct {
	months       int64
	seconds      int64 // unless there are months
	label, under string
}

const (
	day   = 24 * 60 * 60
	month = 2_629_746 // on average
)

func (s timeStep) length() int64 { return s.months*month + s.seconds }

func timeSteps() (steps []timeStep) {
	for _, n := range []int64{1, 2, 5, 15, 30} {
		steps = append(steps, timeStep{seconds: n, label: "15:04:05", under: "2 Jan 2006"})
	}
	for _, n := range []int64{1, 2, 5, 15, 30, 60, 2 * 60, 3 * 60, 6 * 60, 12 * 60} {
		steps = append(steps, timeStep{seconds: n * 60, label: "15:04", under: "2 Jan 2006"})
	}
	for _, n := range []int64{1, 2, 4, 7, 14} {
		steps = append(steps, timeStep{seconds: n * day, label: "2 Jan", under: "2006"})
	}
	for _, n := range []int64{1, 2, 3, 6} {
		steps = append(steps, timeStep{months: n, label: "Jan", under: "2006"})
	}
	for _, n := range []int64{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000} {
		steps = append(steps, timeStep{months: n * 12, label: "2006"})
	}
	return steps
}

// timeOf and secondsOf turn a place on an axis into a time, and back.
func timeOf(seconds float64) time.Time { return time.Unix(int64(math.Floor(seconds)), 0).UTC() }
func secondsOf(t time.Time) float64    { return float64(t.UnixMicro()) / 1e6 }

// grainOf returns the longest of a second, a minute, a day, a month and a year that all the times start.
func grainOf(times []float64) timeStep {
	steps := timeSteps()
	grain := steps[0]
	for _, s := range steps {
		isUnit := s.seconds == 60 || s.seconds == day || len(times) > 1 && (s.months == 1 || s.months == 12)
		if isUnit && !slices.ContainsFunc(times, func(x float64) bool { return s.before(x) != x }) {
			grain = s
		}
	}
	return grain
}

// before returns the last tick that is not after x.
func (s timeStep) before(x float64) float64 {
	if s.months == 0 {
		const monday = 4 * day // the first of 1970, for weeks to start on
		return float64(math.Floor((x-monday)/float64(s.seconds))*float64(s.seconds)) + monday
	}
	t := timeOf(x)
	months := (int64(t.Year())*12 + int64(t.Month()) - 1) / s.months * s.months
	return secondsOf(time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, time.UTC))
}

func (s timeStep) after(x float64) float64 {
	return secondsOf(timeOf(x).AddDate(0, int(s.months), 0)) + float64(s.seconds)
}

// tick names a time. The second line is left out while it stays the same.
func (s timeStep) tick(at float64, t time.Time, lastUnder *string) tick {
	named := tick{at: at, label: t.Format(s.label)}
	if under := t.Format(s.under); under != *lastUnder {
		named.under, *lastUnder = under, under
	}
	return named
}

// timeAxis covers low to high with at most so many ticks, none finer than the grain.
func timeAxis(low, high float64, most int, grain timeStep) axis {
	if high-low < float64(grain.length())/2 {
		low, high = grain.before(low-1), grain.after(grain.before(high))
	}
	a, step := axis{low: low, high: high}, grain
	for _, s := range timeSteps() {
		if s.length() >= grain.length() && (high-low)/float64(step.length()) > float64(most) {
			step = s
		}
	}
	var under string
	for at := step.before(low); at <= high; at = step.after(at) {
		if at >= low {
			a.ticks = append(a.ticks, step.tick(at, timeOf(at), &under))
		}
	}
	return a
}
