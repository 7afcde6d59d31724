package xlsx

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// What a chart shows. Excel takes no more series, and crawls with more points.
const (
	mostPoints = 32_000
	mostSeries = 255
	mostNames  = 100 // that a chart grows taller for
)

const (
	drawingSpace = "http://schemas.openxmlformats.org/drawingml/2006"

	// drawingPart puts a chart 18 cm wide beside a table.
	drawingPart = `<xdr:wsDr xmlns:xdr="` + drawingSpace + `/spreadsheetDrawing" xmlns:a="` + drawingSpace + `/main"><xdr:oneCellAnchor>` +
		`<xdr:from><xdr:col>%d</xdr:col><xdr:colOff>0</xdr:colOff><xdr:row>1</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:from><xdr:ext cx="6480000" cy="%d"/>` +
		`<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr><xdr:cNvPr id="2" name="Chart"/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>` +
		`<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm><a:graphic><a:graphicData uri="` + drawingSpace + `/chart">` +
		`<c:chart xmlns:c="` + drawingSpace + `/chart" xmlns:r="` + linkSpace + `" r:id="rId1"/></a:graphicData></a:graphic></xdr:graphicFrame>` +
		`<xdr:clientData/></xdr:oneCellAnchor></xdr:wsDr>`
	chartPart = `<c:chartSpace xmlns:c="` + drawingSpace + `/chart" xmlns:a="` + drawingSpace + `/main"><c:roundedCorners val="0"/>` +
		`<c:chart>%s<c:autoTitleDeleted val="0"/><c:plotArea><c:layout>%s</c:layout>%s</c:plotArea>` +
		`<c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend><c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart>` +
		`<c:spPr><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill></c:spPr></c:chartSpace>`
	axisIDs   = `<c:axId val="1"/><c:axId val="2"/>`
	gridLines = `<c:majorGridlines><c:spPr><a:ln w="6350"><a:solidFill><a:srgbClr val="E4E7EB"/></a:solidFill></a:ln></c:spPr></c:majorGridlines>`
)

// chart is one of Excel's own, which reads the cells of its sheet. The order of its elements is that of ECMA-376, part 1, 21.2.
type chart struct {
	*format.Chart
	sheet *Writer
	rows  int // of the sheet, without its header
}

func (w *Writer) chartParts() [][2]string {
	n, c := w.number, chart{w.look.Chart, w, w.rows - 1}
	return [][2]string{
		{fmt.Sprintf("xl/worksheets/_rels/sheet%d.xml.rels", n), relations(relation{"drawing", fmt.Sprintf("../drawings/drawing%d.xml", n)})},
		{fmt.Sprintf("xl/drawings/drawing%d.xml", n), fmt.Sprintf(drawingPart, min(len(w.names)+1, MaxColumns-1), c.height())},
		{fmt.Sprintf("xl/drawings/_rels/drawing%d.xml.rels", n), relations(relation{"chart", fmt.Sprintf("../charts/chart%d.xml", n)})},
		{fmt.Sprintf("xl/charts/chart%d.xml", n), fmt.Sprintf(chartPart, title(c.heading(), 1300), c.layout(), c.plot())},
	}
}

func (c chart) heading() string {
	heading := c.Title
	if heading == "" {
		heading = c.sheet.look.Title
	}
	if c.rows > mostPoints {
		heading += fmt.Sprintf(" (the first %s of %s rows)", humanize.Comma(mostPoints), humanize.Comma(int64(c.rows)))
	}
	if without := min(c.rows, mostPoints) - c.sheet.drawn[c.X].cells; without > 0 && c.toScale() {
		heading += " (leaves out " + prose.Count(int64(without), "row") + " without " + c.sheet.names[c.X] + ")"
	}
	if len(c.Y) > mostSeries {
		heading += fmt.Sprintf(" (the first %d of %s series)", mostSeries, humanize.Comma(int64(len(c.Y))))
	}
	return heading
}

// title's size is in hundredths of a point.
func title(text string, size int) string {
	return fmt.Sprintf(`<c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr sz="%d" b="0"/><a:t>%s</a:t></a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>`,
		size, escaped(text))
}

// continuous reports whether x is a scale. Excel's line chart has one only for days, so other lines are drawn as a scatter.
func (c chart) continuous() bool {
	x := c.sheet.look.Types[c.X]
	return c.Type == plan.ScatterChart || c.Type == plan.LineChart && !c.isText(c.X) && x.Kind != column.Date
}

// toScale reports whether a row's place is its x, rather than a slot.
func (c chart) toScale() bool { return c.Type != plan.BarChart && !c.isText(c.X) }

// lying reports whether bars lie on their side, which leaves room for long names, or for many.
func (c chart) lying() bool {
	const longName, manyNames = 14, 30
	return c.Type == plan.BarChart && c.isText(c.X) && (c.sheet.widths[c.X] > longName || c.rows > manyNames && c.rows <= mostNames)
}

// The heights of a chart and of its parts, in EMU.
const (
	centimetre           = 360_000
	aboveBars, belowBars = 3 * centimetre / 2, 2 * centimetre
)

// height lets lying bars each have their name.
func (c chart) height() int {
	if !c.lying() {
		return 10 * centimetre
	}
	return max(10*centimetre, aboveBars+min(c.rows, mostNames)*centimetre/2+belowBars)
}

// layout keeps long names from squeezing lying bars out of the chart.
func (c chart) layout() string {
	const roomyName = 30
	if !c.lying() || c.sheet.widths[c.X] <= roomyName {
		return ""
	}
	height := float64(c.height())
	return fmt.Sprintf(`<c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>`+
		`<c:x val="0.42"/><c:y val="%.3f"/><c:w val="0.52"/><c:h val="%.3f"/></c:manualLayout>`, aboveBars/height, (height-aboveBars-belowBars)/height)
}

// wholeSteps keeps an axis of a few whole numbers, such as years, from naming their halves.
func (c chart) wholeSteps(places ...int) string {
	const fewSteps = 8
	low, high := c.extremes(places)
	if high-low > fewSteps || low >= high || slices.ContainsFunc(places, func(place int) bool { return c.sheet.look.Types[place] != column.IntType }) {
		return ""
	}
	if c.Type == plan.BarChart && max(high, -low) > fewSteps { // their axis reaches zero
		return ""
	}
	return `<c:majorUnit val="1"/>`
}

func (c chart) extremes(places []int) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, place := range places[:min(len(places), mostSeries)] {
		low, high = min(low, c.sheet.drawn[place].low), max(high, c.sheet.drawn[place].high)
	}
	return low, high
}

// isText also holds for a column in which some number or time had to be written as text.
func (c chart) isText(place int) bool {
	return holdsText(c.sheet.look.Types[place]) || c.sheet.drawn[place].hasText
}

// dotted reports whether the points stay apart. Excel joins them in the order of the rows, which may go back and forth,
// or up and down at one x.
func (c chart) dotted() bool {
	x := c.sheet.drawn[c.X]
	return c.Type == plan.ScatterChart || c.continuous() && x.rises && x.falls || c.toScale() && x.repeats
}

// barsStart holds an axis at zero where the values are so close that Excel would move it, and the bars would mislead.
func (c chart) barsStart() string {
	switch low, high := c.extremes(c.Y); {
	case low > high:
	case low > 0 && low > high/2:
		return `<c:min val="0"/>`
	case high < 0 && high < low/2:
		return `<c:max val="0"/>`
	}
	return ""
}

func (c chart) plot() string {
	var series strings.Builder
	for i, place := range c.Y[:min(len(c.Y), mostSeries)] {
		series.WriteString(c.series(i, place))
	}
	const oneColor, slots = `<c:varyColors val="0"/>`, `<c:auto val="0"/><c:lblAlgn val="ctr"/><c:lblOffset val="100"/>`
	bottom, left := axis{id: 1, side: "b", title: c.sheet.names[c.X], code: c.code(c.X)}, axis{id: 2, side: "l", code: c.valueCode(), grid: true}
	between := `<c:crossBetween val="between"/>` + c.wholeSteps(c.Y...)
	switch {
	case c.continuous():
		const atPoints = `<c:crossBetween val="midCat"/>`
		return `<c:scatterChart><c:scatterStyle val="lineMarker"/>` + oneColor + series.String() + axisIDs + `</c:scatterChart>` +
			bottom.element("valAx", atPoints+c.wholeSteps(c.X)) + left.element("valAx", atPoints+c.wholeSteps(c.Y...))
	case c.Type == plan.LineChart:
		rows := bottom.element("catAx", slots)
		if !c.isText(c.X) {
			rows = bottom.element("dateAx", `<c:auto val="1"/><c:lblOffset val="100"/>`)
		}
		return `<c:lineChart><c:grouping val="standard"/>` + oneColor + series.String() + `<c:marker val="1"/>` + axisIDs + `</c:lineChart>` +
			rows + left.element("valAx", between)
	}
	direction := "col"
	left.bound = c.barsStart()
	if c.lying() { // from the top down
		direction, bottom.side, bottom.reversed, left.side, left.atEnd = "bar", "l", true, "b", true
	}
	return `<c:barChart><c:barDir val="` + direction + `"/><c:grouping val="clustered"/>` + oneColor + series.String() + `<c:gapWidth val="60"/>` + axisIDs + `</c:barChart>` +
		bottom.element("catAx", slots) + left.element("valAx", between)
}

func (c chart) series(index, place int) string {
	const fewPoints = 60
	fill := `<a:solidFill><a:srgbClr val="` + format.SeriesColors[index%len(format.SeriesColors)] + `"/></a:solidFill>`
	marker := `<c:marker><c:symbol val="circle"/><c:size val="5"/><c:spPr>` + fill + `<a:ln><a:noFill/></a:ln></c:spPr></c:marker>`
	look, end := `<c:spPr><a:ln w="22225">`+fill+`</a:ln></c:spPr>`, `<c:smooth val="0"/>`
	switch {
	case c.Type == plan.BarChart:
		look, end = `<c:spPr>`+fill+`</c:spPr><c:invertIfNegative val="0"/>`, ""
	case c.dotted():
		look = `<c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr>` + marker
	case c.rows <= fewPoints || c.sheet.drawn[place].hasLone || c.sheet.drawn[place].lastIsLone: // a line does not show a value between gaps
		look += marker
	default:
		look += `<c:marker><c:symbol val="none"/></c:marker>`
	}
	x, y := "cat", "val"
	if c.continuous() {
		x, y = "xVal", "yVal"
	}
	return fmt.Sprintf(`<c:ser><c:idx val="%d"/><c:order val="%[1]d"/>`, index) + c.cells("tx", place) + look + c.cells(x, c.X) + c.cells(y, place) + end + `</c:ser>`
}

// cells is an element that refers to a column's rows, or for "tx" to its name.
func (c chart) cells(element string, place int) string {
	first, count, cells, kind, cache := 2, min(max(c.rows, 1), mostPoints), c.sheet.drawn[place].cached, "str", ""
	if c.toScale() { // a date axis could put last rows without an x, such as a total, in 1900
		count = max(c.sheet.drawn[c.X].end, 1)
		cells = slices.DeleteFunc(slices.Clone(cells), func(cell cachedCell) bool { return cell.index >= count })
	}
	if element == "tx" {
		first, count, cells = 1, 1, []cachedCell{{0, c.sheet.names[place]}}
	} else if !c.isText(place) {
		kind, cache = "num", "<c:formatCode>"+escaped(c.code(place))+"</c:formatCode>"
	}
	points := fmt.Appendf(nil, `<c:%sCache>%s<c:ptCount val="%d"/>`, kind, cache, count)
	for _, cell := range cells {
		points = fmt.Appendf(points, `<c:pt idx="%d"><c:v>%s</c:v></c:pt>`, cell.index, escaped(cell.text))
	}
	points = fmt.Appendf(points, "</c:%sCache>", kind)
	if count > mostCached || element != "tx" && c.sheet.drawn[place].hasText && !holdsText(c.sheet.look.Types[place]) { // a mix has no one kind of copy
		points = nil
	}
	cellRange := fmt.Sprintf("'%s'!$%s$%d:$%[2]s$%[4]d", escaped(c.sheet.name()), c.sheet.letters[place], first, first+count-1)
	return fmt.Sprintf(`<c:%s><c:%sRef><c:f>%s</c:f>%s</c:%[2]sRef></c:%[1]s>`, element, kind, cellRange, points)
}

// code returns the number format for a column's values on an axis.
func (c chart) code(place int) string {
	switch f, kind := c.sheet.look.Formats[place], c.sheet.look.Types[place].Kind; {
	case f != nil:
		return f.Code
	case kind == column.Date:
		return `yyyy\-mm\-dd`
	case kind == column.Timestamp:
		return `yyyy\-mm\-dd\ hh:mm`
	}
	return "General"
}

// valueCode returns the format that all series have.
func (c chart) valueCode() string {
	if len(c.Y) == 0 || slices.ContainsFunc(c.Y, func(place int) bool { return c.code(place) != c.code(c.Y[0]) }) {
		return "General"
	}
	return c.code(c.Y[0])
}

type axis struct {
	id                    int // 1 or 2
	side, title, code     string
	bound                 string // an element that fixes one end
	grid, reversed, atEnd bool
}

// element keeps the labels at the edge, away from negative values.
func (a axis) element(name, own string) string {
	orientation, crosses, extras := "minMax", "autoZero", ""
	if a.reversed {
		orientation = "maxMin"
	}
	if a.atEnd {
		crosses = "max"
	}
	if a.grid {
		extras = gridLines
	}
	if a.title != "" {
		extras += title(a.title, 1000)
	}
	labels := "low"
	if a.atEnd {
		labels = "nextTo"
	}
	level := ""
	if a.reversed { // names that may not be turned are wrapped
		level = `<c:txPr><a:bodyPr rot="0" vert="horz"/><a:p><a:pPr><a:defRPr/></a:pPr></a:p></c:txPr>`
	}
	return fmt.Sprintf(`<c:%s><c:axId val="%d"/><c:scaling><c:orientation val="%s"/>%s</c:scaling><c:delete val="0"/><c:axPos val="%s"/>%s`+
		`<c:numFmt formatCode="%s" sourceLinked="0"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="%s"/>%s`+
		`<c:crossAx val="%d"/><c:crosses val="%s"/>%s</c:%[1]s>`, name, a.id, orientation, a.bound, a.side, extras, escaped(a.code), labels, level, 3-a.id, crosses, own)
}
