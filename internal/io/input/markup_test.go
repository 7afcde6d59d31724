package input_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func xlsFile(text string) files { return files{"t.xls": text} }

func TestWebPagesAsWorkbooks(t *testing.T) {
	const head = "<tr><th>a<th>b"
	var plain plan.Input
	gbk := func(text string) files { return xlsFile(encoded(simplifiedchinese.GBK, text)) }
	runCases(t, []readCase{
		{"tags left open", plain, xlsFile("<TABLE>" + head + "<TR><TD> x\n y <TD>&nbsp;</TABLE>"), lines("a|b", "2: x y|∅")},
		{"markup in a cell", plain, xlsFile("<table>" + head + `<tr><td><b>A</b>&amp;B<br>c<script>d</script><td>="007"</table>`), lines("a|b", "2: A&B\nc|007")},
		{"digits that are set apart", plain, xlsFile("<table>" + head + "<tr><td>2.50<sup>1</sup><td><s>10</s>8<tr><td>m<sup>2</sup><td><b>1</b>2</table>"), lines("a|b", "2: 2.50^1|10^8", "3: m2|12")},
		{"a title and spans", declare(plain, "a,b int"), xlsFile("<table><tr><td colspan=2>Bill" + head + "<tr><td rowspan=2>x<td>1<tr><td>2</table>"), lines("a|b", "3: x|1", "4: x|2")},
		{"a table for layout", plain, xlsFile("<table><tr><td><table>" + head + "<tr><td>1<td>2</table></table>"), lines("a|b", "3: 1|2")},
		{"a table for each page", plain, xlsFile(strings.Repeat("<table>"+head+"<tr><td>1<td>2</table>", 2)), lines("a|b", "2: 1|2", "4: 1|2")},
		{"a foot above the body", plan.Input{Skip: plan.Skip{HasBottom: true}}, xlsFile("<table><thead>" + head + "<tfoot><tr><td>A&amp;B<td>3<tbody><tr><td>x<td>1<tr><td>y<td>2</table>"),
			lines("a|b", "2: x|1", "3: y|2", "4: A&B|3")},
		{"a foot under the body", plain, xlsFile(strings.Repeat("<table>"+head+"<tr><td>x<td>1<TFOOT><tr><td>y<td>2</table>", 2)), lines("a|b", "2: x|1", "3: y|2", "5: x|1", "6: y|2")},
		{"stored numbers", plain, xlsFile("<table>" + head + `<tr><td x:num="-1234.5678">($1,234.57)<td x:num="123456789012">1.23E+11` +
			`<tr><td sdval="0.125">13%<td sdval="1234.567">1.234,57<tr><td x:num="45356">20240305<td x:num="45356">5-Mar<tr><td x:num>7<td>8</table>`),
			lines("a|b", "2: -1234.5678|123456789012", "3: 0.125|1234.567", "4: 20240305|5-Mar", "5: 7|8")},
		{"its own encoding", plain, gbk(`<meta http-equiv="Content-Type" content="text/html; charset=gb2312"><table>` + head + "<tr><td>主叫<td>1</table>"), lines("a|b", "2: 主叫|1")},
		{"a stated encoding", plan.Input{Encoding: "gbk"}, gbk("<table>" + head + "<tr><td>主叫<td>1</table>"), lines("a|b", "2: 主叫|1")},
		{"no encoding", plain, gbk("<table>" + head + "<tr><td>主叫<td>1</table>"), lines("error: …encoding")},
		{"a login page", plain, xlsFile("<html><body>Sign in</body></html>"), lines("error: …without a table")},
		{"an encoding in a comment", plain, xlsFile(`<!-- <meta charset="gbk"> --><table>` + head + "<tr><td>Café<td>1</table>"), lines("a|b", "2: Café|1")},
		{"other XML", plain, xlsFile("<DataSet><Table><a>1</a></Table></DataSet>"), lines("error: …format: xml")},
		{"cut off", plain, xlsFile("<table>" + head + "<tr><td>1<td>2"), lines("error: …ends inside a table")},
		{"a table beside a cell", plain, xlsFile("<table><tr><td>x<td><table>" + head + "</table></table>"), lines("error: …not clear")},
	})
}

func workbook2003(sheets string) string {
	const space = "urn:schemas-microsoft-com:office:spreadsheet"
	return `<?xml version="1.0"?><Workbook xmlns="` + space + `" xmlns:ss="` + space + `">` + sheets + `</Workbook>`
}

func sheet2003(name, rows, options string) string {
	return `<Worksheet ss:Name="` + name + `"><Table><Row>` + cell2003("", "String", "a") + cell2003("", "String", "b") + `</Row>` + rows + `</Table>` + options + `</Worksheet>`
}

func cell2003(attributes, dataType, text string) string {
	return `<Cell ` + attributes + `><Data ss:Type="` + dataType + `">` + text + `</Data></Cell>`
}

func TestExcel2003XML(t *testing.T) {
	var plain plan.Input
	one := func(rows string) files { return xlsFile(workbook2003(sheet2003("S", rows, ""))) }
	row := func(cells ...string) string { return "<Row>" + strings.Join(cells, "") + "</Row>" }
	three := xlsFile(workbook2003(sheet2003("H", row(cell2003("", "Number", "1")), "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>") +
		sheet2003("S", row(cell2003("", "Number", "2")), "") + sheet2003("T", row(cell2003("", "Number", "3")), "")))
	runCases(t, []readCase{
		{"types", plain, one(row(cell2003("", "Number", "0.30000000000000004"), cell2003("", "DateTime", "2024-03-01T08:00:00.000")) +
			row(cell2003("", "Boolean", "1"), cell2003("", "DateTime", "1899-12-31T01:02:40.000"))), lines("a|b", "2: 0.3|2024-03-01T08:00:00", "3: true|1:02:40")},
		{"gaps", plain, one(`<Row ss:Index="5">` + cell2003(`ss:Index="2"`, "String", "<B>x</B>y") + "</Row>"), lines("a|b", "5: ∅|xy")},
		{"merged down", plain, one(row(cell2003(`ss:MergeDown="1"`, "String", "x")) + row(cell2003(`ss:Index="2"`, "Number", "1"))), lines("a|b", "2: x|∅", "3: x|1")},
		{"a comment", plain, one(row(`<Cell><Data ss:Type="Number">1</Data><Comment><Data>note</Data></Comment></Cell>`)), lines("a|b", "2: 1|∅")},
		{"no result", plain, one(row(`<Cell ss:Formula="=1+1"/>`, cell2003("", "Number", "1"))), lines("a|b", "error: …no stored result")},
		{"all sheets that show", plan.Input{Sheet: "*"}, three, lines("a|b", "2: 2|∅", "2: 3|∅")},
		{"a sheet by name", plan.Input{Sheet: "H"}, three, lines("a|b", "2: 1|∅")},
		{"cut off", plain, xlsFile(strings.TrimSuffix(workbook2003(sheet2003("S", "", "")), "</Workbook>")), lines("error: …damaged")},
	})
}

func FuzzMarkupWorkbook(f *testing.F) {
	f.Add("<table><tr><td rowspan=2>a<td colspan=2>b<tr><td><table><tr><td>c</table></table>")
	f.Add("<table><tfoot><tr><td x:num=1.5>2<table><tfoot></table><tbody><tr><td>c</table>")
	f.Add(workbook2003(sheet2003("S", `<Row ss:Span="1">`+cell2003(`ss:MergeAcross="1"`, "Number", "1")+"</Row>", "")))
	f.Fuzz(func(t *testing.T, content string) {
		in, want, err := complete(t, inputOver(t, plan.Input{Sheet: "*", Header: new(false), SkipBadRows: true}, xlsFile(content)))
		got := []string{"error: "}
		if err == nil {
			got = transcript(t, in, want, input.Options{})
		} else {
			got[0] += err.Error()
		}
		failIfCrashed(t, got)
	})
}

// failIfCrashed looks for a panic that a reader has turned into an error.
func failIfCrashed(t *testing.T, got []string) {
	t.Helper()
	if slices.ContainsFunc(got, func(line string) bool {
		return strings.HasPrefix(line, "error: ") && strings.Contains(line, "runtime error")
	}) {
		t.Fatal(got[len(got)-1])
	}
}
