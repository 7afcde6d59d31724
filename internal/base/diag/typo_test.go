package diag

import (
	"strings"
	"testing"
)

func TestSuggestSinglesOutNoSibling(t *testing.T) {
	for pair, want := range map[string]bool{
		"keys key": true, "cvs csv": true, "agregat aggregate": true, "partitionBy partition_by": true, "sorted sort": true, "Sales_2024 sales_2024": true,
		"max_rows min_rows": false, "sales_2023 sales_2024": false, "q12 q21": false, "tsv csv": false, "xml xls": false, "imports exports": false,
		"s_key c_key": false, "june july": false, "log10 log": false, "male female": false,
	} {
		typed, choice, _ := strings.Cut(pair, " ")
		if got := Suggest(typed, []string{choice}); strings.HasPrefix(got, "; did you mean") != want || !strings.Contains(got, choice) {
			t.Errorf("%s: got %q", pair, got)
		}
	}
}

func TestMistypedOffersSlipsButNoSiblings(t *testing.T) {
	for _, c := range []struct {
		typed, meant string
		shortest     int
		want         bool
	}{
		{"uper", "upper", 5, true}, {"lenn", "len", 5, true}, {"rnoud", "round", 5, false}, {"ruond", "round", 5, true}, {"Amount", "amount", 3, true},
		{"dey", "day", 3, true}, {"dy", "day", 3, true}, {"unit_prise", "Unit Price", 3, true},
		{"log1p", "log", 5, false}, {"sinh", "sin", 5, false}, {"sign", "sin", 5, false}, {"cot", "cos", 5, false}, {"atan", "tan", 5, false},
		{"s_nationkey", "c_nationkey", 3, false}, {"ps_suppkey", "s_suppkey", 3, false}, {"s_suppkey", "ps_suppkey", 3, false},
		{"q2", "q1", 3, false}, {"week10", "week1", 3, false}, {"price_a_eur", "price_b_eur", 3, false}, {"min_x", "max_x", 3, false},
		{"p_partkey", "ps_partkey", 3, false}, {"pos_x", "pos_y", 3, false},
	} {
		if _, got := Mistyped(c.typed, []string{c.meant}, c.shortest); got != c.want {
			t.Errorf("%s for %s: got %v", c.typed, c.meant, got)
		}
	}
}
