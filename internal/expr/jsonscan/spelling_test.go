package jsonscan

import (
	"fmt"
	"strings"
	"testing"
)

func looseScanner(t *testing.T, wanted []bool, texts ...string) *Scanner {
	t.Helper()
	paths := make([]Path, len(texts))
	for i, text := range texts {
		var err error
		paths[i], err = ParsePath(text)
		if err != nil {
			t.Fatal(err)
		}
	}
	return NewLooseScanner(paths, wanted, strings.ToLower)
}

// findFirst returns the text at the scanner's first path, or the error's.
func findFirst(s *Scanner, doc string) string {
	padded := []byte(doc + strings.Repeat(" ", windowBytes)) // so that guesses are followed
	if _, err := s.Scan(padded, 0, len(doc)); err != nil {
		return err.Error()
	}
	v, err := s.Find(0)
	if err != nil {
		return err.Error()
	}
	return doc[v.Start:v.End]
}

func TestKeysInOtherSpellings(t *testing.T) {
	s := looseScanner(t, []bool{true, false}, "user.id", "user.ID")
	for range 2 {
		for _, c := range [][2]string{
			{`{"user":{"id":1}}`, "1"},
			{`{"User":{"Id":2}}`, "2"},
			{`{"user":{"Id":1,"id":3}}`, "3"},
			{`{"user":{"id":4,"Id":1,"iD":1}}`, "4"},
			{`{"User":{"id":1},"user":{}}`, ""},
			{`{"user":{"ID":1,"ID":1}}`, ""},
			{`{"user":{"iD":1,"Id":2}}`, `both "Id" and "iD" could be the key "id"; give the field an at that is spelled exactly`},
		} {
			if got := findFirst(s, c[0]); got != c[1] {
				t.Errorf("%s: got %q, want %q", c[0], got, c[1])
			}
		}
	}
}

func TestEndlessSpellingsAreForgotten(t *testing.T) {
	const key = "abcdefghijklm"
	s := looseScanner(t, nil, key)
	for n := range maxRespelled + 10 {
		spelling := []byte(key)
		for i := range spelling {
			if n>>i%2 == 1 {
				spelling[i] -= 'a' - 'A'
			}
		}
		if got := findFirst(s, fmt.Sprintf(`{"%s":%d}`, spelling, n)); got != fmt.Sprint(n) {
			t.Fatalf("%s: got %s", spelling, got)
		}
	}
	if len(s.root.keys) > 10 {
		t.Errorf("%d keys are kept", len(s.root.keys))
	}
}

func TestReach(t *testing.T) {
	for _, c := range []struct {
		path, doc string
		want      Reach
	}{
		{"netAmmount", `{"netAmount":1}`, Reach{Near: "netAmount"}},
		{"net_amount", `{"netamounts":1,"netAmount":1}`, Reach{Near: "netAmount"}},
		{"qyt", `{"qty":1}`, Reach{Near: "qty"}},
		{"user.emial", `{"user":{"email":1}}`, Reach{Steps: 1, Near: "email"}},
		{`["user.id"]`, `{"user":{"id":1}}`, Reach{Near: "user"}},
		{"user.id", `{"user.id":1}`, Reach{Near: "user.id"}},
		{"items.sku", `{"items":[{"sku":1}]}`, Reach{Steps: 1, InArray: true}},
		{"body.id", `{"body":"{\"id\":1}"}`, Reach{Steps: 1, InText: true}},
		{"amount", `{"amounts":1,"amount":null}`, Reach{Steps: 1}},
		{"address2", `{"address1":1}`, Reach{}},
		{"date", `{"data":1,"rate":1}`, Reach{}},
	} {
		s := looseScanner(t, nil, c.path)
		findFirst(s, c.doc)
		if got := s.Reach(0); got != c.want {
			t.Errorf("%s in %s: got %+v, want %+v", c.path, c.doc, got, c.want)
		}
	}
}
