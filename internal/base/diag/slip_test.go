package diag

import "testing"

func TestIsSlip(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Unit Price", "unit_price"}: true, {"ID", "id"}: true, {"amount", "amout"}: true, {"label", "lable"}: true, {"total", "totals"}: true,
		{"price", "price"}: false, {"price_a", "price_b"}: false, {"week1", "week10"}: false, {"week12", "week21"}: false,
		{"cost", "cots"}: false, {"import", "export"}: false, {"_", "-"}: false, {"share", "share %"}: false,
	} {
		if IsSlip(pair[0], pair[1]) != want || IsSlip(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
