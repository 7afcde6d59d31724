package xlsx

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

// write returns a workbook with a column called "name", of these values.
func write(typ column.Type, texts ...string) ([]byte, error) {
	parser, err := cell.NewParser(typ, cell.Options{DecimalMark: "."})
	if err != nil {
		return nil, err
	}
	b := column.NewBatch([]column.Type{typ})
	for _, text := range texts {
		if err := parser.Append(b.Columns[0], []byte(text)); err != nil {
			return nil, err
		}
		b.Len++
	}
	var content bytes.Buffer
	w, err := NewWriter(&content, "a/b & "+strings.Repeat("c", 40), []string{"name"}, true)
	if err == nil {
		err = w.Write(b)
	}
	if err == nil {
		err = w.Close()
	}
	return content.Bytes(), err
}

func TestWhatANumberCannotHoldIsText(t *testing.T) {
	for _, c := range []struct {
		typ        column.Type
		text, want string
	}{
		{column.StringType, "=1+2", `"=1+2"`},
		{column.StringType, "00501", `"00501"`},
		{column.BoolType, "false", "false"},
		{column.IntType, "-999999999999999", "-999999999999999"},
		{column.IntType, "1000000000000001", `"1000000000000001"`},
		{column.DecimalOf(2), "19.90", "19.9"},
		{column.DecimalOf(2), "10000000000000.01", `"10000000000000.01"`},
		{column.FloatType, "1e21", "1e+21"},
		{column.FloatType, "5e-324", `"5e-324"`},
		{column.DateType, "1900-03-01", "1900-03-01"},
		{column.DateType, "1900-02-28", `"1900-02-28"`},
		{column.TimestampType, "1969-12-31T23:59:59.999Z", "1969-12-31T23:59:59.999"},
		{column.TimestampType, "2024-03-01T08:00:00.000001Z", `"2024-03-01T08:00:00.000001Z"`},
		{column.ListOf(column.IntType), "[1,2]", `"[1,2]"`},
	} {
		content, err := write(c.typ, "", c.text)
		must(t, err)
		if got, err := dump(content, 0); err != nil || !slices.Equal(got, []string{`1: "name"`, "3: " + c.want}) {
			t.Errorf("%s %s: got %s, %v; want %s", c.typ, c.text, got, err, c.want)
		}
	}
}

func TestAnyTextReadsBack(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"_x", "0041", "_", "_x000D", "\r", "\n", "\x00", " ", "&amp;", "]]>", "\uffff"}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "") + " "
		content, err := write(column.StringType, text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := dump(content, 0); err != nil || got[1] != fmt.Sprintf("2: %q", text) {
			t.Fatalf("got %s, %v", got, err)
		}
	})
}

func TestAnotherLibrarySeesAFinishedSheet(t *testing.T) {
	content, err := write(column.TimestampType, slices.Repeat([]string{"2024-03-01T08:00:00Z"}, 3*measuredRows)...)
	must(t, err)
	f, err := excelize.OpenReader(bytes.NewReader(content))
	must(t, err)
	name := f.GetSheetName(0)
	rows, _ := f.GetRows(name)
	panes, _ := f.GetPanes(name)
	width, _ := f.GetColWidth(name, "A")
	id, _ := f.GetCellStyle(name, "A1")
	style, err := f.GetStyle(id)
	must(t, err)
	got := fmt.Sprint(name, len(rows), rows[len(rows)-1], panes.Freeze, panes.YSplit, style.Font.Bold, width)
	if want := "a_b & " + strings.Repeat("c", 25) + "3001 [2024-03-01 08:00:00] true 1 true 23"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLimits(t *testing.T) {
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_, err := write(column.StringType, strings.Repeat("中", MaxCellLength))
	must(t, err)
	_, err = write(column.StringType, strings.Repeat("😀", MaxCellLength/2+1))
	check(err, `column "name" has 32768 in row 2`)

	_, err = NewWriter(io.Discard, "", make([]string, MaxColumns+1), false)
	check(err, "at most 16384 columns")

	w, err := NewWriter(io.Discard, "", nil, true)
	must(t, err)
	must(t, w.Write(&column.Batch{Len: MaxRows - 1}))
	check(w.Write(&column.Batch{Len: 1}), "at most 1048576 rows")
}

// People keep results in git, where a workbook of other bytes shows as a change.
func TestAPlainWorkbookKeepsItsReleasedBytes(t *testing.T) {
	content, err := write(column.DecimalOf(2), "1.50", "-20")
	if got := fmt.Sprintf("%x", sha256.Sum256(content)); err != nil || got != "773ae18c63d7c283e4948a667505403045bc0f5f302555c3d0666f9a496c4b86" {
		t.Errorf("got %s, %v", got, err)
	}
}
