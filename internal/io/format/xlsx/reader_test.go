package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/format/sheet/sheettest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	sheetPart = "xl/worksheets/sheet1.xml"
	oneSheet  = `<sheet name="S" sheetId="1" r:id="rId1"/>`
)

// archive returns a workbook in the styles that Writer has, with some parts replaced.
func archive(t *testing.T, replaced map[string]string) []byte {
	parts := map[string]string{
		"_rels/.rels":     relations(relation{"officeDocument", "xl/workbook.xml"}),
		"xl/workbook.xml": fmt.Sprintf(workbookPart, oneSheet),
		"xl/styles.xml":   new(report).styles(),
		"xl/_rels/workbook.xml.rels": strings.Replace(relations(relation{"worksheet", "worksheets/sheet1.xml"}, relation{"styles", "styles.xml"}), "</",
			`<Relationship Id="s" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/></`, 1),
		"xl/SharedStrings.xml": `<sst><si/><si><r><rPr><b/></rPr><t>課</t></r><r><t> b</t></r><rPh><t>カ</t></rPh></si></sst>`,
	}
	maps.Copy(parts, replaced)
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for name, text := range parts {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = io.WriteString(part, text)
		must(t, err)
	}
	must(t, w.Close())
	return content.Bytes()
}

func withRows(t *testing.T, rows string) []byte {
	return archive(t, map[string]string{sheetPart: "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"})
}

func dump(content []byte, index int) ([]string, error) {
	book, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	return sheettest.Dump(book, index)
}

func TestCells(t *testing.T) {
	for rows, want := range map[string]string{
		`<row r="3"><c r="C3"><v>1.5</v></c><c t="b"><v>1</v></c><c r="A3" s="2"><v>45352</v></c></row>`:                       "3: 2024-03-01||1.5|true",
		`<row/><row><c/><c s="1"/></row><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`:                                 `3: |"課 b"`,
		`<row><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c><f>A1</f><v/></c><c t="str"><f>B1</f><v>7</v></c></row>`:                 `1: #DIV/0!|=|"7"`,
		`<row><c t="str"><f>A2</f><v/></c><c t="str"><f>A2</f></c><c><f t="shared" si="0"/></c><c><f>A2</f><v>0</v></c></row>`: "1: |=|=|0",
		`<row><c><v>9007199254740993</v></c><c><v>-1234567890123456789</v></c><c><v>1.23456789012345E+18</v></c></row>`:        "1: 9007199254740993|-1234567890123456789|1234567890123450000",
		`<x:row r = '2' x:a="b>c"><!-- <c> --><x:c t='inlineStr'><x:is><x:t>a<![CDATA[<&amp;>]]></x:t></x:is></x:c></x:row>`:   `2: "a<&amp;>"`,
		"<row><c t=\"str\"><v>&lt;&#x4e2d;&#10;_x000D__x005F_x0041__xD83D__xDE00_\r\n</v></c></row>":                           `1: "<中\n\r_x0041_😀\n"`,
		`<row><c t="d"><v>2024-03-01T08:00:00.000Z</v></c><c t="d"><v>2024-03-01</v></c><c t="d"><v>01:02:40</v></c></row>`:    "1: 2024-03-01T08:00:00|2024-03-01|1:02:40",
	} {
		if got, err := dump(withRows(t, rows), 0); err != nil || strings.Join(got, "\n") != want {
			t.Errorf("%s: got %s, %v; want %s", rows, got, err, want)
		}
	}
}

func TestZerosInAStaleWorkbookAreNoResults(t *testing.T) {
	const zero = "<c><f>A9</f><v>0</v></c>"
	got, err := dump(archive(t, map[string]string{
		"xl/workbook.xml": strings.Replace(fmt.Sprintf(workbookPart, oneSheet), "</workbook>", `<calcPr fullCalcOnLoad="1"/></workbook>`, 1),
		sheetPart:         "<worksheet><row><c><v>0</v></c>" + zero + "<c><f>A9</f><v>2</v></c>" + zero + "</row></worksheet>",
	}), 0)
	if want := "1: 0|=|2|0"; err != nil || !slices.Equal(got, []string{want}) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestMergesAreFoundAcrossBuffers(t *testing.T) {
	for padding := 64<<10 - 30; padding < 64<<10; padding += 3 {
		content := archive(t, map[string]string{sheetPart: "<worksheet>" + strings.Repeat(" ", padding) +
			`<x:mergeCells><x:mergeCell ref="B12:C14"/><x:mergeCell ref="A1"/></x:mergeCells></worksheet>`})
		book, err := Open(bytes.NewReader(content), int64(len(content)))
		must(t, err)
		rows, err := book.Rows(0)
		must(t, err)
		if merges, err := rows.Merges(); err != nil || merges.Bottom(1, 12) != 14 || merges.Bottom(0, 1) != 1 {
			t.Errorf("after %d bytes: got %v, %v", padding, merges, err)
		}
	}
}

// claiming returns an archive whose directory gives a part this size.
func claiming(t *testing.T, name string, size uint64) []byte {
	content := withRows(t, "")
	r, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	var changed bytes.Buffer
	w := zip.NewWriter(&changed)
	for _, part := range r.File {
		if part.Name == name {
			part.UncompressedSize64 = size
		}
		must(t, w.Copy(part))
	}
	must(t, w.Close())
	return changed.Bytes()
}

func TestRefusals(t *testing.T) {
	one := withRows(t, "<row><c><v>1</v></c></row>")
	for want, content := range map[string][]byte{
		"not a valid zip file":     one[:len(one)/2],
		"checksum":                 bytes.Replace(one, []byte("<v>1"), []byte("<v>2"), 1),
		"ends too early":           archive(t, map[string]string{sheetPart: "<worksheet><sheetData><row><c><v>1</v></c></row>"}),
		"is missing":               archive(t, nil),
		"shared string 3, of 2":    withRows(t, `<row><c t="s"><v>2</v></c></row>`),
		"outside the 16384":        withRows(t, `<row><c r="XFE1"><v>2</v></c></row>`),
		"more than 4 MiB":          withRows(t, strings.Repeat(" ", maxToken)),
		"more than 32 MiB":         withRows(t, "<row><c><is>"+strings.Repeat("<t>"+strings.Repeat("x", 1<<20)+"</t>", 33)+"</is></c></row>"),
		"limit of 8 GiB":           claiming(t, sheetPart, sheet.MaxUnpackedSize+1),
		"limit of 1 GiB":           claiming(t, "xl/SharedStrings.xml", sheet.MaxHeldSize+1),
		"xlsb":                     archive(t, map[string]string{"_rels/.rels": strings.Replace(relations(relation{"officeDocument", "xl/workbook.xml"}), ".xml\"", ".bin\"", 1)}),
		"kind of Office document":  archive(t, map[string]string{"xl/workbook.xml": "<document/>"}),
		"not a worksheet in UTF-8": archive(t, map[string]string{sheetPart: "\xff\xfe<\x00w\x00>\x00"}),
	} {
		if _, err := dump(content, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSharedStringsMustFitInMemory(t *testing.T) {
	content := claiming(t, "xl/SharedStrings.xml", 513<<20)
	defer memory.HoldProcess(memory.Process())
	memory.HoldProcess(512 << 20)
	if _, err := dump(content, 0); err == nil || !strings.Contains(err.Error(), "512 MiB of --memory") {
		t.Errorf("got %v", err)
	}
}

func TestReadsWhatAnotherLibraryWrote(t *testing.T) {
	f, from1904 := excelize.NewFile(), true
	must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	_, err := f.NewSheet("数据")
	must(t, err)
	must(t, f.SetSheetRow("数据", "B2", &[]any{" a&b ", 13800138000, false, time.Date(2024, 3, 1, 8, 0, 0, 0, time.UTC), 3760 * time.Second}))
	content, err := f.WriteToBuffer()
	must(t, err)
	got, err := dump(content.Bytes(), 1)
	if want := `2: |" a&b "|13800138000|false|2024-03-01T08:00:00|1:02:40`; err != nil || !slices.Equal(got, []string{want}) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

// FuzzScanner compares tags and text with those of encoding/xml, wherever that accepts the input.
func FuzzScanner(f *testing.F) {
	f.Add(`<?xml version="1.0"?><a b="1>" c='"'><x:t>&amp;&#65;&#x42; é</x:t><!-- <b> --><c/><![CDATA[<]]></a >`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []byte
		s := newScanner(strings.NewReader(text + "<end/>"))
		for s.next() {
			got = append(appendUnescaped(got, s.text), s.literal...)
			if s.opens {
				got = fmt.Appendf(got, "<%s>", s.name)
			}
			if s.closes {
				got = fmt.Appendf(got, "</%s>", s.name)
			}
		}
		for decoder := xml.NewDecoder(strings.NewReader(text + "<end/>")); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			switch token := token.(type) {
			case xml.StartElement:
				if strings.Contains(token.Name.Local, ":") {
					return
				}
				want = fmt.Appendf(want, "<%s>", token.Name.Local)
			case xml.EndElement:
				want = fmt.Appendf(want, "</%s>", token.Name.Local)
			case xml.CharData:
				want = append(want, token...)
			case nil, xml.Directive:
				return
			}
		}
		if !bytes.Equal(got, want) && !strings.Contains(text, "\r") { // appendContent sees to line ends
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
