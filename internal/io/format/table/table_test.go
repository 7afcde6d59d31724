package table

import (
	"testing"

	"mrspec/internal/base/column"
)

func TestAppend(t *testing.T) {
	b := column.NewBatch([]column.Type{column.IntType, column.StringType, column.IntType})
	b.Len = 1
	b.Columns[0].AppendInt(1234567890123456789)
	b.Columns[1].AppendString("abcdefghijklmnopqrstuvwxyz")
	b.Columns[2].AppendInt(123456)
	for options, want := range map[Options]string{
		{NoHeader: true}:            "1234567890123456789  abcdefghijklmnopqrstuvwxyz  123456\n",
		{NoHeader: true, Width: 55}: "1234567890123456789  abcdefghijklmnopqrstuvwxyz  123456\n",
		{NoHeader: true, Width: 47}: "1234567890123456789  abcdefghijklmnopq…  123456\n",
		{NoHeader: true, Width: 41}: "1234567890123456789  abcdefghijklmnop…  …\n",
		{Color: true, Width: 10}: "                  \x1b[1ma\x1b[0m  \x1b[1m…\x1b[0m\n" +
			"\x1b[2m───────────────────\x1b[0m  \x1b[2m…\x1b[0m\n1234567890123456789  …\n",
	} {
		if got := string(Append(nil, []string{"a", "b", "c"}, b, options)); got != want {
			t.Errorf("%+v: got\n%swant\n%s", options, got, want)
		}
	}
}
