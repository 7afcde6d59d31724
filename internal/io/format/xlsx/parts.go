package xlsx

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// The styles of a written workbook. styleDecimal is the first of those for 0 to maxScale places,
// and styleOwn of those for the job's formats. In a report, the last is a header that stands to the right.
const (
	styleGeneral = iota
	styleHeader
	styleDate
	styleSeconds
	styleMillis
	styleDecimal

	maxScale = 30
	styleOwn = styleDecimal + maxScale + 1
)

const (
	mainSpace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageSpace = "http://schemas.openxmlformats.org/package/2006"
	linkSpace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	contentTypesPart = `<Types xmlns="` + packageSpace + `/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>%s</Types>`
	workbookPart   = `<workbook xmlns="` + mainSpace + `" xmlns:r="` + linkSpace + `"><bookViews><workbookView/></bookViews><sheets>%s</sheets></workbook>`
	propertiesPart = `<cp:coreProperties xmlns:cp="` + packageSpace + `/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/">` +
		`<dc:title>%s</dc:title></cp:coreProperties>`
	stylesPart = `<styleSheet xmlns="` + mainSpace + `"><numFmts count="%d">%s</numFmts>` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="%d"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>%s</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
	rightHeader  = `<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1" applyAlignment="1"><alignment horizontal="right"/></xf>`
	frozenHeader = `<sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`
)

func escaped(text string) string { return string(appendEscaped(nil, []byte(text))) }

// relation is a link to another part. The nth of a part has the ID rIdN.
type relation struct{ kind, target string }

func relations(all ...relation) string {
	text := []byte(`<Relationships xmlns="` + packageSpace + `/relationships">`)
	for i, l := range all {
		space := linkSpace
		if l.kind == "metadata/core-properties" {
			space = packageSpace + "/relationships"
		}
		text = fmt.Appendf(text, `<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, i+1, space, l.kind, l.target)
	}
	return string(text) + "</Relationships>"
}

// firstParts returns all that comes before the sheets.
func (b *report) firstParts() [][2]string {
	var types, sheets []byte
	declare := func(part, content string) {
		types = fmt.Appendf(types, `<Override PartName="/%s" ContentType="%s+xml"/>`, part, content)
	}
	declare("xl/workbook.xml", contentType+".sheet.main")
	declare("xl/styles.xml", contentType+".styles")
	var linked []relation
	for i, s := range b.Sheets {
		n := i + 1
		declare(fmt.Sprintf("xl/worksheets/sheet%d.xml", n), contentType+".worksheet")
		if s.Chart != nil {
			declare(fmt.Sprintf("xl/drawings/drawing%d.xml", n), "application/vnd.openxmlformats-officedocument.drawing")
			declare(fmt.Sprintf("xl/charts/chart%d.xml", n), "application/vnd.openxmlformats-officedocument.drawingml.chart")
		}
		sheets = fmt.Appendf(sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, escaped(b.names[i]), n)
		linked = append(linked, relation{"worksheet", fmt.Sprintf("worksheets/sheet%d.xml", n)})
	}
	roots := []relation{{"officeDocument", "xl/workbook.xml"}}
	parts := [][2]string{
		{"xl/workbook.xml", fmt.Sprintf(workbookPart, sheets)},
		{"xl/_rels/workbook.xml.rels", relations(append(linked, relation{"styles", "styles.xml"})...)},
		{"xl/styles.xml", b.styles()},
	}
	if b.Title != "" {
		declare("docProps/core.xml", "application/vnd.openxmlformats-package.core-properties")
		roots = append(roots, relation{"metadata/core-properties", "docProps/core.xml"})
		parts = append(parts, [2]string{"docProps/core.xml", fmt.Sprintf(propertiesPart, escaped(b.Title))})
	}
	return append([][2]string{{"[Content_Types].xml", fmt.Sprintf(contentTypesPart, types)}, {"_rels/.rels", relations(roots...)}}, parts...)
}

func (b *report) styles() string {
	const firstOwnFormat = 164
	codes := []string{`yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`, "0"} // from styleDate on
	for scale := 1; scale <= maxScale; scale++ {
		codes = append(codes, "0."+strings.Repeat("0", scale))
	}
	codes = append(codes, b.codes...)
	var formats, cellStyles []byte
	for i, code := range codes {
		formats = fmt.Appendf(formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, escaped(code))
		cellStyles = fmt.Appendf(cellStyles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstOwnFormat+i)
	}
	count := styleDate + len(codes)
	if !b.plain {
		cellStyles, count = append(cellStyles, rightHeader...), count+1
	}
	return fmt.Sprintf(stylesPart, len(codes), formats, count, cellStyles)
}

func (w *Writer) sheetHead() string {
	head := []byte(`<worksheet xmlns="` + mainSpace + `">`)
	if !w.book.plain {
		head = append(head, `<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`...)
	}
	if w.header {
		head = append(head, frozenHeader...)
	}
	var columns []byte
	for i, width := range w.widths {
		const room = 3 // for bold letters, and longer numbers further down
		columns = fmt.Appendf(columns, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, min(max(width+room, narrowest), widest))
	}
	if columns != nil {
		head = fmt.Appendf(head, "<cols>%s</cols>", columns)
	}
	return string(head) + "<sheetData>"
}

// sheetEnd has a report's sheet print one page wide, under the title.
func (w *Writer) sheetEnd() string {
	end := "</sheetData>"
	if !w.book.plain {
		const longestTitle = 100 // a header holds 255 characters, and each & is doubled
		title := []rune(w.book.Title)
		heading := strings.ReplaceAll(string(title[:min(len(title), longestTitle)]), "&", "&&")
		end += `<pageSetup orientation="landscape" fitToHeight="0"/><headerFooter><oddHeader>` + escaped("&L"+heading+"&R&A") + `</oddHeader></headerFooter>`
	}
	if w.look.Chart != nil {
		end += `<drawing xmlns:r="` + linkSpace + `" r:id="rId1"/>`
	}
	return end + "</worksheet>"
}

const longestSheetName = 31

// validSheetName returns the nearest name that Excel accepts.
func validSheetName(name string, longest int) string {
	length := 0
	name = strings.Map(func(c rune) rune {
		length += utf16.RuneLen(c)
		if length > longest {
			return -1
		}
		if c < ' ' || strings.ContainsRune(`\/?*:[]'`, c) {
			return '_'
		}
		return c
	}, name)
	if name == "" || strings.EqualFold(name, "History") { // Excel keeps that one for itself
		return "Sheet1"
	}
	return name
}
