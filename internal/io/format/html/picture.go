package html

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// picture is a chart as SVG, at one width. It is drawn here, and not by a library, so that its labels follow the sheet's
// number formats, its look comes from the page's style sheet, and its bytes are the same on every processor.
type picture struct {
	*chart
	markup
	width, plotHeight float64

	left, right, top, bottom float64 // of the plot
	rows, values             axis
}

const lineHeight = 16

func (p *picture) draw(m *markup, class string) {
	var names []string
	for _, place := range p.series {
		names = append(names, p.sheet.Names[place])
	}
	p.legend(names)
	height := p.plot()
	label := cmp.Or(p.Title, fmt.Sprintf("%s chart of %s by %s", p.Type, strings.Join(names, ", "), p.sheet.Names[p.X]))
	m.add(`<svg class="%s" viewBox="0 0 %.0f %.0f" role="img" aria-label="%s">`+"\n%s</svg>\n", class, p.width, height, label, safe(p.String()))
}

func (p *picture) text(x, y float64, anchor, text string) {
	if text != "" {
		p.markup.add(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, text)
	}
}

func (p *picture) centered(x, y float64, text string) { p.text(p.middle(x, text), y, "middle", text) }

// middle keeps a label within the picture.
func (p *picture) middle(x float64, text string) float64 {
	return min(max(x, pixels(text)/2), p.width-pixels(text)/2)
}

func (p *picture) rule(class string, x1, y1, x2, y2 float64) {
	p.markup.add(`<path class="%s" d="M%.1f %.1fL%.1f %.1f"/>`+"\n", class, x1, y1, x2, y2)
}

func (p *picture) legend(names []string) {
	const swatch, gap = 15, 14
	x, y := 0.0, 12.0
	for i, name := range names {
		name = fitted(name, min(p.width-swatch, 40*characterWidth))
		if x > 0 && x+swatch+pixels(name) > p.width {
			x, y = 0, y+lineHeight+2
		}
		p.markup.add(`<rect x="%.0f" y="%.0f" width="10" height="10" rx="2" fill="#%s"/>`, x, y-9, format.SeriesColors[i])
		p.text(x+swatch, y, "start", name)
		x += swatch + pixels(name) + gap
	}
	p.top = y + 18
}

// plot draws all under the legend, and returns the picture's height.
func (p *picture) plot() float64 {
	p.values = p.valueAxis(5)
	p.left, p.right, p.bottom = p.values.widestLabel()+10, p.width-12, p.top+p.plotHeight
	p.rows = p.rowAxis(p.right - p.left)
	if p.Type == plan.BarChart && !p.overTime() && !p.xType().IsNumber() && !p.namesEveryRow() {
		return p.plotLying()
	}
	for _, t := range p.values.ticks {
		p.rule(ruleClass(t), p.left, p.y(t.at), p.right, p.y(t.at))
		p.text(p.left-6, p.y(t.at)+4, "end", t.label)
	}
	p.rule("axis", p.left, p.bottom, p.right, p.bottom)
	labelsEnd := p.bottom + lineHeight + 2
	for i, t := range p.rows.ticks {
		p.rule("axis", p.x(t.at), p.bottom, p.x(t.at), p.bottom+4)
		p.centered(p.x(t.at), p.bottom+lineHeight+2, t.label)
		if t.under != "" && !p.crowds(i) {
			labelsEnd = p.bottom + 2*lineHeight
			p.centered(p.x(t.at), labelsEnd, t.under)
		}
	}
	for series := range p.series {
		if p.Type == plan.BarChart {
			p.bars(series, p.left, p.right, func(from, to, value float64) (x1, x2, y1, y2 float64) { return from, to, p.y(0), p.y(value) })
		} else {
			p.marks(series)
		}
	}
	p.centered((p.left+p.right)/2, labelsEnd+lineHeight+2, fitted(p.sheet.Names[p.X], p.width))
	return labelsEnd + lineHeight + 8
}

// crowds reports whether the second line of a tick would run into the next such line, which starts a day or a year.
func (p *picture) crowds(i int) bool {
	t := p.rows.ticks[i]
	for _, next := range p.rows.ticks[i+1:] {
		if next.under != "" {
			return i == 0 && p.middle(p.x(next.at), next.under)-p.middle(p.x(t.at), t.under) < (pixels(t.under)+pixels(next.under))/2
		}
	}
	return false
}

func ruleClass(t tick) string {
	if t.at == 0 {
		return "axis"
	}
	return "grid"
}

func (p *picture) x(at float64) float64    { return p.rows.place(at, p.left, p.right) }
func (p *picture) y(value float64) float64 { return p.values.place(value, p.bottom, p.top) }

func (p *picture) namesEveryRow() bool {
	for i, point := range p.points {
		if i >= len(p.rows.ticks) || p.rows.ticks[i].label != point.label {
			return false
		}
	}
	return true
}

// plotLying lays bars on their side, which leaves room for every name.
func (p *picture) plotLying() float64 {
	names, slot := pixels(p.sheet.Names[p.X])+8, float64(max(22, 9*len(p.series)+8))
	for _, point := range p.points {
		names = max(names, pixels(point.label))
	}
	names = min(names, math.Floor(p.width*0.38))
	p.top += 4
	p.left, p.bottom = names+8, p.top+float64(slot*float64(len(p.points)))
	for steps := 6; steps >= 1; steps-- {
		p.values = p.valueAxis(steps)
		p.right = p.width - p.values.widestLabel()/2 - 2
		if float64(len(p.values.ticks)-1)*(p.values.widestLabel()+8) <= p.right-p.left {
			break
		}
	}
	across := func(value float64) float64 { return p.values.place(value, p.left, p.right) }
	p.markup.add(`<text class="name" x="%.1f" y="%.1f" text-anchor="end">%s</text>`+"\n", p.left-8, p.top-4, fitted(p.sheet.Names[p.X], names))
	for _, t := range p.values.ticks {
		p.rule(ruleClass(t), across(t.at), p.top, across(t.at), p.bottom)
		p.centered(across(t.at), p.bottom+lineHeight, t.label)
	}
	for i, point := range p.points {
		p.text(p.left-8, p.rows.place(float64(i), p.top, p.bottom)+4, "end", fitted(point.label, names))
	}
	for series := range p.series {
		p.bars(series, p.top, p.bottom, func(from, to, value float64) (x1, x2, y1, y2 float64) { return across(0), across(value), from, to })
	}
	return p.bottom + lineHeight + 8
}

// bars draws a series along the rows' axis, which runs from start to end. corners says where a bar lies.
func (p *picture) bars(series int, start, end float64, corners func(from, to, value float64) (x1, x2, y1, y2 float64)) {
	const thickest = 56
	n := float64(len(p.series))
	thickness := min((end-start)/float64(len(p.points))*0.76/n, thickest)
	p.markup.add(`<g fill="#%s">`+"\n", format.SeriesColors[series])
	for i, point := range p.points {
		if math.IsNaN(point.ys[series]) {
			continue
		}
		from := p.rows.place(float64(i), start, end) + float64(thickness*(float64(series)-n/2))
		x1, x2, y1, y2 := corners(from, from+thickness, point.ys[series])
		p.markup.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f"><title>%s, %s: %s</title></rect>`+"\n",
			min(x1, x2), min(y1, y2), math.Abs(x2-x1), math.Abs(y2-y1), point.label, p.sheet.Names[p.series[series]], point.titles[series])
	}
	p.markup.add("</g>\n")
}

// marks draws a series as dots, or as a line with a gap for each null. A line has dots if they have room, or stand alone.
func (p *picture) marks(series int) {
	has := func(i int) bool { return i >= 0 && i < len(p.points) && !math.IsNaN(p.points[i].ys[series]) }
	roomy := float64(len(p.points)*12) <= p.right-p.left
	apart := p.Type == plan.ScatterChart || p.repeatsX
	var line, dots []byte
	for i, point := range p.points {
		if !has(i) {
			continue
		}
		at, move := point.x, "M"
		if p.categorical() {
			at = float64(i)
		}
		if has(i - 1) {
			move = "L"
		}
		place := fmt.Sprintf("%.1f %.1f", p.x(at), p.y(point.ys[series]))
		line = append(line, move+place...)
		if apart || roomy || !has(i-1) && !has(i+1) {
			dots = append(dots, "M"+place+"h0"...)
		}
	}
	color := format.SeriesColors[series]
	if apart {
		p.markup.add(`<path class="dots cloud" stroke="#%s" d="%s"/>`+"\n", color, safe(dots))
		return
	}
	p.markup.add(`<path class="line" stroke="#%s" d="%s"/><path class="dots" stroke="#%[1]s" d="%[3]s"/>`+"\n", color, safe(line), safe(dots))
}
