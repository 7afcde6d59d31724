package input_test

import (
	"testing"

	"mrspec/internal/plan"
)

func optional(f *plan.Field) { f.Optional = true }

func TestOptionalFields(t *testing.T) {
	two := files{"1.csv": "Title\na\n1\n", "2.csv": "b,a\n5,2\n"}
	runCases(t, []readCase{
		{"csv", declare(plain, "a,b int", nil, optional), two, lines("a|b", "3: 1|∅", "2: 2|5")},
		{"with rest", declare(plan.Input{Rest: true}, "a,b", nil, optional), two, lines("a|b", "3: 1|∅", "2: 2|5")},
		{"words", declare(plan.Input{Format: "whitespace"}, "a,b", nil, optional), txtFile("a c\n1 2\n"), lines("a|b", "2: 1|∅")},
		{"not stated", declare(plain, "a,b int"), two, lines(`error: no column "b"…optional: true`)},
	})
}
