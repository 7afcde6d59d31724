package diag

import (
	"cmp"
	"testing"
)

func TestHidePasswords(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://me:p/w @x@h/d":                               "postgres://me:******@h/d",
		"postgres://me:5/a?b@h/d":                                "postgres://me:*****@h/d",
		"postgres://h:5432/d?password = pw":                      "postgres://h:5432/d?password = **",
		"postgres://h:5432/d?user=me@work&password=pw":           "postgres://h:5432/d?user=me@work&password=**",
		"postgres://h:5432/d and postgres://me:pw@h/d":           "postgres://h:5432/d and postgres://me:**@h/d",
		"postgres://me@h:5432/d#t:1: {n: 1}\npostgres://me@h/d":  "",
		"postgres://me@[::1]:5432/d: Key (mail)=(a@b.no) exists": "",
		"assert password == old":                                 "",
	} {
		if got := HidePasswords(text); got != cmp.Or(want, text) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
