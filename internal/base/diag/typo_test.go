package diag

import "testing"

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
