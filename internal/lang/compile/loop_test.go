package compile

import (
	"errors"
	"strings"
	"testing"

	"mrspec/internal/base/diag"
)

// TestLoopOverATableWithoutColumns expects only the cause, though the loop's last step is sound.
func TestLoopOverATableWithoutColumns(t *testing.T) {
	const start = `version: 1
inputs:
  seed: {rows: [{n: 1}]}
  absent: {path: absent.csv}
steps:
`
	for name, loop := range map[string]string{
		"in the step of while":     `{start: seed, while: more, steps: {more: {map: {from: other}}, next: {map: {from: count}}}}`,
		"beside the round's input": `{start: seed, rounds: 2, steps: {more: {map: [{from: count}, {from: other}]}, next: {map: {from: seed}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			count := "  count: {loop: " + loop + "}\n"
			wantMistakes(t, start+"  other: {map: {from: sead}}\n"+count, Options{}, "sead|unknown input or step")

			_, _, err := compileText(t, start+"  other: {map: {from: absent}}\n"+count, Options{})
			if err == nil || errors.As(err, new(diag.List)) || !strings.Contains(err.Error(), "absent.csv") {
				t.Errorf("got %v, want only that absent.csv is missing", err)
			}
		})
	}
}
