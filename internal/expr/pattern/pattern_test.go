package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustCompile(t testing.TB, text string, memory int) *Pattern {
	t.Helper()
	p, err := Compile(text, memory)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func agree(t *testing.T, p *Pattern, text []byte) {
	t.Helper()
	re := p.Regexp
	if got, want := p.Match(text), re.Match(text); got != want {
		t.Fatalf("%q on %q: Match gives %v, want %v", re, text, got, want)
	}
	if got, want := p.Find(text), re.FindSubmatchIndex(text); !slices.Equal(got, want) {
		t.Fatalf("%q on %q: Find gives %v, want %v", re, text, got, want)
	}
	if got, want := p.FindAll(text, 5), slices.Concat(re.FindAllSubmatchIndex(text, 5)...); !slices.Equal(got, want) {
		t.Fatalf("%q on %q: FindAll gives %v, want %v", re, text, got, want)
	}
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, "a", "b", "ab", "k", "é", "世", " ", `\n`, ".", "(?s:.)", "[ab]", "[^a]", `\w`, `\S`, `\d`, `\p{Han}`,
			"(?i:k)", "(?i:é)", `\x{FFFD}`, "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, "", `[^\x00-\x{10FFFF}]`)
	}
	part := randomPattern(r, r.IntN(depth))
	switch r.IntN(5) {
	case 0:
		return "(" + part + ")"
	case 1:
		return pick(r, "(", "(?:") + part + "|" + randomPattern(r, depth-1) + ")"
	case 2:
		return pick(r, "(", "(?:") + part + ")" + pick(r, "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{0}")
	default:
		return part + randomPattern(r, depth-1)
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		memory := []int{Memory, Memory, 600, 0}[r.IntN(4)]
		p := mustCompile(t, randomPattern(r, 4)+randomPattern(r, 3), memory)
		for range 25 {
			var text []byte
			for range r.IntN(10) {
				text = append(text, pick(r, "a", "a", "b", "b", "k", "K", "\u212a", "é", "É", "世", " ", "\n", "1", "_", "\xff", "\xe4\xb8")...)
			}
			agree(t, p, text)
		}
	}
}

func TestLimitsLeaveTheWorkToRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var noise []byte
	for range maxTrail + 1 {
		noise = append(noise, pick(r, "a", "b")...)
	}
	for _, c := range []struct {
		name, pattern string
		text          []byte
		automatic     bool
	}{
		{"most groups", strings.Repeat("(.)", maxSlots/2-1), noise[:100], true},
		{"too many groups", strings.Repeat("(.)", maxSlots/2), noise[:100], false},
		{"longest text", "(a+)(b+)$", noise[:maxTrail], true},
		{"too long a text", "(a+)(b+)$", noise, false},
		{"too many states", "(a)[ab]{20}$", noise[:maxTrail], false},
		{"too many ranges", `(\pL{1000})`, noise[:1000], false},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := mustCompile(t, c.pattern, Memory)
			agree(t, p, c.text)
			if got := p.findAll(c.text, 1); got != c.automatic {
				t.Errorf("the automaton did the work: %v, want %v", got, c.automatic)
			}
			if size := 8*len(p.finder.next) + 16*len(p.finder.links); size > Memory {
				t.Errorf("the automaton has %d bytes", size)
			}
		})
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`^(\S+) \[([^\]]+)\] (\d+|-)`, "host [1 May] 200")
	f.Add(`(?i)\b(é|k)*?$`, "É k\n")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if _, err := regexp.Compile(pattern); err == nil {
			agree(t, mustCompile(t, pattern, Memory), []byte(text))
		}
	})
}
