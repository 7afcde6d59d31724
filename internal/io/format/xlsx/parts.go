package xlsx

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// The styles of a written workbook. styleDecimal is the first of those for 0 to maxScale places.
const (
	styleGeneral = iota
	styleHeader
	styleDate
	styleSeconds
	styleMillis
	styleDecimal

	maxScale = 30
)

const (
	mainSpace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageSpace = "http://schemas.openxmlformats.org/package/2006"
	linkSpace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	contentTypesPart = `<Types xmlns="` + packageSpace + `/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `.sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `.styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `.worksheet+xml"/></Types>`
	rootLinksPart = `<Relationships xmlns="` + packageSpace + `/relationships">` +
		`<Relationship Id="rId1" Type="` + linkSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`
	workbookLinksPart = `<Relationships xmlns="` + packageSpace + `/relationships">` +
		`<Relationship Id="rId1" Type="` + linkSpace + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + linkSpace + `/styles" Target="styles.xml"/></Relationships>`
	workbookPart = `<workbook xmlns="` + mainSpace + `" xmlns:r="` + linkSpace + `">` +
		`<bookViews><workbookView/></bookViews><sheets><sheet name="%s" sheetId="1" r:id="rId1"/></sheets></workbook>`
	stylesPart = `<styleSheet xmlns="` + mainSpace + `"><numFmts count="%d">%s</numFmts>` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="%d"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>%s</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
	frozenHeader = `<sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`
)

// startSheet writes all that comes before the rows, and returns the part that they go to.
func (w *Writer) startSheet() (part io.Writer, err error) {
	for _, p := range [][2]string{
		{"[Content_Types].xml", contentTypesPart},
		{"_rels/.rels", rootLinksPart},
		{"xl/workbook.xml", fmt.Sprintf(workbookPart, appendEscaped(nil, []byte(validSheetName(w.sheetName))))},
		{"xl/_rels/workbook.xml.rels", workbookLinksPart},
		{"xl/styles.xml", styles()},
		{"xl/worksheets/sheet1.xml", w.sheetHead()},
	} {
		part, err = w.archive.Create(p[0])
		if err != nil {
			return nil, err
		}
		_, err = io.WriteString(part, xml.Header+p[1])
		if err != nil {
			return nil, err
		}
	}
	return part, nil
}

func styles() string {
	const firstOwnFormat = 164
	codes := []string{`yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`, "0"} // from styleDate on
	for scale := 1; scale <= maxScale; scale++ {
		codes = append(codes, "0."+strings.Repeat("0", scale))
	}
	var formats, cellStyles []byte
	for i, code := range codes {
		formats = fmt.Appendf(formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, code)
		cellStyles = fmt.Appendf(cellStyles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstOwnFormat+i)
	}
	return fmt.Sprintf(stylesPart, len(codes), formats, styleDate+len(codes), cellStyles)
}

func (w *Writer) sheetHead() string {
	head := []byte(`<worksheet xmlns="` + mainSpace + `">`)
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

// validSheetName returns the nearest name that Excel accepts.
func validSheetName(name string) string {
	const longest = 31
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
