package xls

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	second "github.com/extrame/xls"

	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/format/sheet/sheettest"
)

// record lays out fields: an int in two bytes, a string as it stands, anything else by its size.
func record(id int, fields ...any) []byte {
	var body []byte
	for _, field := range fields {
		switch f := field.(type) {
		case int:
			field = uint16(f)
		case string:
			field = []byte(f)
		}
		body, _ = binary.Append(body, binary.LittleEndian, field)
	}
	return append([]byte{byte(id), byte(id >> 8), byte(len(body)), byte(len(body) >> 8)}, body...)
}

func wide(text string) []uint16 { return utf16.Encode([]rune(text)) }

// workbook returns the records of a workbook with a chart and then one sheet. Style 1 is a date.
func workbook(version int, shared [][]byte, cells ...[]byte) []byte {
	name := "\x01\x00S"
	if version == 0x500 {
		name = "\x01S"
	}
	head := slices.Concat(record(recordBOF, version, 5), record(recordXF, 0, 0), record(recordXF, 0, 14), slices.Concat(shared...),
		record(recordBoundSheet, uint32(0), "\x00\x02", name))
	tail := func(offset int) []byte {
		return slices.Concat(record(recordBoundSheet, uint32(offset), 0, name), record(recordEOF))
	}
	return slices.Concat(head, tail(len(head)+len(tail(0))), record(recordBOF, version, 16), slices.Concat(cells...), record(recordEOF))
}

func biff8(cells ...[]byte) []byte { return workbook(0x600, nil, cells...) }

func formula(column int, result uint64) []byte {
	return record(recordFormula, 0, column, 0, result, 0, uint32(0), 0)
}

func shortInt(n int32) int32 { return n<<2 | 2 }

var streams = []struct {
	name   string
	stream []byte
	want   string // the rows, or a part of the error
}{
	{"short numbers", biff8(
		record(recordRK, 0, 0, 0, shortInt(-5)),
		record(recordMulRK, 0, 2, 0, shortInt(-1234)|1, 0, uint32(math.Float64bits(1.5)>>32), 1, shortInt(45352), 4),
	), "1: -5||-12.34|1.5|2024-03-01"},
	{"bools and errors", biff8(record(recordBoolErr, 0, 0, 0, "\x01\x00"), record(recordBoolErr, 0, 1, 0, "\x2a\x01")), "1: true|#N/A"},
	{"formulas", biff8(
		formula(0, math.Float64bits(2.5)), formula(1, 0xffff<<48|1<<16|1), formula(2, 0xffff<<48|0x17<<16|2), formula(3, 0xffff<<48|3),
		formula(4, 0xffff<<48), record(recordSharedFormula, 0), record(recordString, 3, "\x00a"), record(recordContinue, "\x01", wide("中文")),
	), `1: 2.5|true|#REF!||"a中文"`},
	{"formulas of a script", biff8(formula(0, 0xffff<<48|3), formula(1, 0)), "1: =|="},
	{"computed formulas that look like a script's", workbook(0x600, [][]byte{record(recordRecalcID)}, formula(0, 0xffff<<48|3), formula(1, 0)), "1: |0"},
	{"out of order, and overwritten", biff8(
		record(recordNumber, 4, 1, 0, 1.0), record(recordNumber, 0, 0, 0, 2.0), record(recordNumber, 4, 0, 0, 3.0), record(recordNumber, 0, 0, 0, 4.0),
	), "1: 4\n5: 3|1"},
	{"a chart on the sheet", biff8(
		record(recordBOF, 0x600, 32), record(recordNumber, 0, 0, 0, 9.0), record(recordEOF), record(recordNumber, 1, 0, 0, 1.0),
	), "2: 1"},
	{"shared strings across records", workbook(0x600, [][]byte{
		record(recordSST, uint32(9), uint32(9), 4, "\x00\xe9b"),
		record(recordContinue, "\x01", wide("😀")[:1]),
		record(recordContinue, "\x01", wide("😀")[1:], 1, "\x0c", 1, uint32(3), "x", "ru"),
		record(recordContinue, "ns", "pho"),
		record(recordContinue, 2, "\x01"),
		record(recordContinue, "\x00yz"),
	}, record(recordLabelSST, 0, 0, 0, uint32(0)), record(recordLabelSST, 0, 1, 0, uint32(1)), record(recordLabelSST, 0, 2, 0, uint32(2)),
	), `1: "éb😀"|"x"|"yz"`},
	{"the 1904 system", workbook(0x600, [][]byte{record(recordDate1904, 1)}, record(recordNumber, 0, 0, 1, 43890.0)), "1: 2024-03-01"},
	{"BIFF5 without a code page", workbook(0x500, nil, record(recordLabel, 0, 0, 0, 1, "\x80")), `1: "€"`},
	{"BIFF5 in GBK", workbook(0x500, [][]byte{record(recordCodePage, 936), record(recordFormat, 170, "\x06[h]:mm"), record(recordXF, 0, 170)},
		record(recordRString, 0, 0, 0, 4, "\xd6\xd0\xce\xc4", "\x00"), record(recordNumber, 0, 1, 2, 1.5)), `1: "中文"|36:00:00`},
	{"an unknown code page", workbook(0x500, [][]byte{record(recordCodePage, 1361)}), "code page 1361"},
	{"a password", workbook(0x600, [][]byte{record(recordFilePass, 1)}), "encrypted"},
	{"a missing string", biff8(record(recordLabelSST, 0, 0, 0, uint32(7))), "damaged"},
	{"a short record", biff8(record(recordNumber, 0, 0, 0, 1)), "damaged"},
	{"a column too far", biff8(record(recordNumber, 0, maxColumns, 0, 1.0)), "beyond column 256"},
}

func dumpStream(stream []byte) (string, error) {
	book, err := openStream(stream)
	if err != nil {
		return "", err
	}
	lines, err := sheettest.Dump(book, 0)
	return strings.Join(lines, "\n"), err
}

func TestRecords(t *testing.T) {
	for _, c := range streams {
		got, err := dumpStream(c.stream)
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
		for end := range c.stream {
			if _, err := dumpStream(c.stream[:end]); err == nil {
				t.Errorf("%s: no error when cut off after %d bytes", c.name, end)
			}
		}
	}
}

func TestHiddenSheetsAndMerges(t *testing.T) {
	hidden := record(recordBoundSheet, uint32(0), "\x02\x00", "\x01\x00H")
	book, err := openStream(workbook(0x600, [][]byte{hidden}, record(recordMergeCells, 2, 0, 0, 0, 3, 1, 4, 2, 2)))
	if err != nil || !book.Hidden(0) || book.Hidden(1) {
		t.Fatalf("the first sheet alone should be hidden; the error is %v", err)
	}
	rows, err := book.Rows(1)
	if err != nil {
		t.Fatal(err)
	}
	if merges, err := rows.Merges(); err != nil || merges.Bottom(2, 2) != 5 || merges.Bottom(0, 1) != 1 {
		t.Errorf("got %v, %v", merges, err)
	}
}

func TestCodePages(t *testing.T) {
	for _, page := range []int{367, 437, 850, 852, 855, 860, 862, 863, 865, 866, 874, 932, 936, 949, 950, 1250, 1251, 1258, 10000, 65001} {
		if _, err := encodingOf(page); err != nil {
			t.Error(err)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, c := range streams {
		f.Add(c.stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		book, err := openStream(stream)
		if err != nil || len(book.Sheets()) == 0 {
			return
		}
		rows, err := book.Rows(0)
		for previous := 0; err == nil; {
			var row sheet.Row
			row, err = rows.Next()
			if err != nil {
				break
			}
			invalid := slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return !utf8.Valid(c.AppendText(nil)) || math.IsNaN(c.Value) })
			if invalid || row.Number <= previous || len(row.Cells) > maxColumns || row.Cells[len(row.Cells)-1].Kind == sheet.Empty {
				t.Fatalf("after row %d: %v", previous, row)
			}
			previous = row.Number
		}
	})
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func dumpFile(t *testing.T, name string) []string {
	t.Helper()
	content := readFile(t, name)
	book, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	lines, err := sheettest.Dump(book, 0)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestFiles(t *testing.T) {
	for name, want := range map[string][]string{
		"numbers.xls":   {"2: -1|-5|-100000", "4: 12.34|-12.34|99.99", "6: 536870911|-536870912|2147483648", "8: 7|42|1e-7"},
		"dates1904.xls": {`2: 2024-02-29|"M/D/YY"`, `9: 2024-03-15T13:45:10|"yyyy-mm-dd hh:mm:ss"`},
		"gaps.xls":      {`2: "x"||"z"`, "5: ||3", "8: 1|2|3"},
	} {
		got := dumpFile(t, name)
		for _, line := range want {
			if !slices.Contains(got, line) {
				t.Errorf("%s: no row %s in %q", name, line, got)
			}
		}
	}
}

func TestBrokenContainers(t *testing.T) {
	whole := readFile(t, "numbers.xls")
	renamed := func(name string) []byte {
		content := slices.Clone(whole)
		old, _ := binary.Append(nil, binary.LittleEndian, wide("Workbook"))
		before, _, _ := bytes.Cut(content, old)
		entry := content[len(before):]
		_, _ = binary.Encode(entry, binary.LittleEndian, wide(name+"\x00"))
		entry[64] = byte(2*len(name) + 2)
		return content
	}
	for want, content := range map[string][]byte{
		"damaged or cut off":              whole[:len(whole)/2],
		"another kind of Office document": renamed("WordDocument"),
		sheet.ErrEncrypted.Error():        renamed("EncryptedPackage"),
	} {
		if _, err := Open(bytes.NewReader(content), int64(len(content))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := sheet.CheckContent(bytes.NewReader(renamed("EncryptedPackage")), "xlsx"); !errors.Is(err, sheet.ErrEncrypted) {
		t.Errorf("an encrypted xlsx workbook: got %v", err)
	}
}

// extrame/xls reads plain text right, as long as the shared strings are few.
func TestPlainTextAgreesWithAnotherReader(t *testing.T) {
	const name = "text.xls"
	book, err := second.OpenReader(bytes.NewReader(readFile(t, name)), "utf-8")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i, cells := range book.ReadAllCells(math.MaxUint16) {
		if line := strings.TrimRight(strings.Join(cells, "|"), "|"); line != "" {
			want = append(want, fmt.Sprintf("%d: %s", i+1, line))
		}
	}
	got := strings.Split(strings.ReplaceAll(strings.Join(dumpFile(t, name), "\n"), `"`, ""), "\n")
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
