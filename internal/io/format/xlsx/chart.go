package xlsx

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// What a chart shows. Excel takes no more series, and crawls with more points.
const (
	mostPoints = 32_000
	mostSeries = 255
)

const (
	drawingSpace = "http://schemas.openxmlformats.org/drawingml/2006"

	// drawingPart puts a chart of 18 by 10 cm beside a table.
	drawingPart = `<xdr:wsDr xmlns:xdr="` + drawingSpace + `/spreadsheetDrawing" xmlns:a="` + drawingSpace + `/main"><xdr:oneCellAnchor>` +
		`<xdr:from><xdr:col>%d</xdr:col><xdr:colOff>0</xdr:colOff><xdr:row>1</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:from><xdr:ext cx="6480000" cy="3600000"/>` +
		`<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr><xdr:cNvPr id="2" name="Chart"/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>` +
		`<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm><a:graphic><a:graphicData uri="` + drawingSpace + `/chart">` +
		`<c:chart xmlns:c="` + drawingSpace + `/chart" xmlns:r="` + linkSpace + `" r:id="rId1"/></a:graphicData></a:graphic></xdr:graphicFrame>` +
		`<xdr:clientData/></xdr:oneCellAnchor></xdr:wsDr>`
	chartPart = `<c:chartSpace xmlns:c="` + drawingSpace + `/chart" xmlns:a="` + drawingSpace + `/main"><c:roundedCorners val="0"/>` +
		`<c:chart>%s<c:autoTitleDeleted val="0"/><c:plotArea><c:layout/>%s</c:plotArea>` +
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
		{fmt.Sprintf("xl/drawings/drawing%d.xml", n), fmt.Sprintf(drawingPart, min(len(w.names)+1, MaxColumns-1))},
		{fmt.Sprintf("xl/drawings/_rels/drawing%d.xml.rels", n), relations(relation{"chart", fmt.Sprintf("../charts/chart%d.xml", n)})},
		{fmt.Sprintf("xl/charts/chart%d.xml", n), fmt.Sprintf(chartPart, title(c.heading(), 1300), c.plot())},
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
	return c.Type == plan.ScatterChart || c.Type == plan.LineChart && (x.IsNumber() || x.Kind == column.Timestamp)
}

func (c chart) isText(place int) bool { return holdsText(c.sheet.look.Types[place]) }

func (c chart) plot() string {
	var series strings.Builder
	for i, place := range c.Y[:min(len(c.Y), mostSeries)] {
		series.WriteString(c.series(i, place))
	}
	const oneColor, slots = `<c:varyColors val="0"/>`, `<c:auto val="0"/><c:lblAlgn val="ctr"/><c:lblOffset val="100"/>`
	bottom, left := axis{id: 1, side: "b", title: c.sheet.names[c.X]}, axis{id: 2, side: "l", grid: true}
	between := `<c:crossBetween val="between"/>`
	switch {
	case c.continuous():
		const atPoints = `<c:crossBetween val="midCat"/>`
		return `<c:scatterChart><c:scatterStyle val="lineMarker"/>` + oneColor + series.String() + axisIDs + `</c:scatterChart>` +
			bottom.element("valAx", atPoints) + left.element("valAx", atPoints)
	case c.Type == plan.LineChart:
		rows := bottom.element("catAx", slots)
		if c.sheet.look.Types[c.X].Kind == column.Date {
			rows = bottom.element("dateAx", `<c:auto val="1"/><c:lblOffset val="100"/>`)
		}
		return `<c:lineChart><c:grouping val="standard"/>` + oneColor + series.String() + `<c:marker val="1"/>` + axisIDs + `</c:lineChart>` +
			rows + left.element("valAx", between)
	}
	const longName = 14
	direction := "col"
	if c.isText(c.X) && c.sheet.widths[c.X] > longName { // lying bars leave room for names, and start at the top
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
	case c.Type == plan.ScatterChart:
		look = `<c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr>` + marker
	case c.rows <= fewPoints:
		look += marker
	default:
		look += `<c:marker><c:symbol val="none"/></c:marker>`
	}
	x, y := "cat", "val"
	if c.continuous() {
		x, y = "xVal", "yVal"
	}
	last := 1 + min(max(c.rows, 1), mostPoints)
	return fmt.Sprintf(`<c:ser><c:idx val="%d"/><c:order val="%[1]d"/>`, index) + c.cells("tx", place, 1, 1) + look + c.cells(x, c.X, 2, last) + c.cells(y, place, 2, last) + end + `</c:ser>`
}

// cells is an element that refers to some rows of a column.
func (c chart) cells(element string, place, first, last int) string {
	kind := "numRef"
	if first == 1 || c.isText(place) {
		kind = "strRef"
	}
	return fmt.Sprintf(`<c:%s><c:%s><c:f>'%s'!$%s$%d:$%[4]s$%[6]d</c:f></c:%[2]s></c:%[1]s>`, element, kind, escaped(c.sheet.name()), c.sheet.letters[place], first, last)
}

type axis struct {
	id                    int // 1 or 2
	side, title           string
	grid, reversed, atEnd bool
}

// element keeps the labels at the edge, away from negative values. They have the format of their cells.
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
	return fmt.Sprintf(`<c:%s><c:axId val="%d"/><c:scaling><c:orientation val="%s"/></c:scaling><c:delete val="0"/><c:axPos val="%s"/>%s`+
		`<c:numFmt formatCode="General" sourceLinked="1"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="%s"/>`+
		`<c:crossAx val="%d"/><c:crosses val="%s"/>%s</c:%[1]s>`, name, a.id, orientation, a.side, extras, labels, 3-a.id, crosses, own)
}
