package compile

import (
	"strings"
	"testing"
)

func TestCountOfACondition(t *testing.T) {
	for argument, condition := range map[string]string{
		`x > 3`: `x > 3`, `k == nil`: `k == nil`, `x > 1 and x < 5`: `x > 1 and x < 5`, `k not in ["a"]`: `k not in ["a"]`,
		`k startsWith "a"`: `k startsWith "a"`, `x in 1..3`: `x in 1..3`, `1 < x < 5`: `1 < x < 5`, `x > 3 ? 1 : 0`: `x > 3`,
	} {
		for _, key := range []string{"aggregate", "window"} {
			wantMistakes(t, stepJob(byKey(key+`: {n: 'count(`+argument+`)'}`)), Options{}, `count|write countIf(`+condition+`)`)
		}
	}
	for _, argument := range []string{`x`, `1`, `x > 3 ? 1 : nil`, `try(int(k))`, `x > 3 ? k : "none"`} {
		mustCompile(t, stepJob(byKey(`aggregate: {n: 'count(`+argument+`)'}`)), Options{})
	}
}

func TestNullThatNothingEquals(t *testing.T) {
	where := func(condition string) string {
		job := stepJob(`{map: {from: a, where: '` + condition + `'}}`)
		return strings.Replace(job, "params: {", "params: {some: [1, null], none: {type: int, default: null}, ", 1)
	}
	for condition, want := range map[string]string{
		`x in [1, nil]`:        `[1|holds a null`,
		`x not in [1, nil]`:    `[1|holds a null`,
		`x not in params.some`: `|holds a null`,
		`x > nil`:              `nil|x == nil`,
	} {
		t.Run(condition, func(t *testing.T) { wantMistakes(t, where(condition), Options{}, want) })
	}
	for _, condition := range []string{`x == nil || x in [1]`, `x in []`, `params.none == nil || x > params.none`, `get([1, nil], x) == 1`} {
		mustCompile(t, where(condition), Options{})
	}
}

func TestIntThatAFloatWouldRound(t *testing.T) {
	wantMistakes(t, inputJob(`{rows: [{n: 9007199254740993}, {n: 0.5}]}`), Options{}, `9007199254740993|would round`)
	mustCompile(t, inputJob(`{rows: [{n: 9007199254740992}, {n: -3}, {n: 0.5}]}`), Options{})
}
