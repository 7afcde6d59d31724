package secret

import "testing"

func TestHideGoesByTheName(t *testing.T) {
	for name, want := range map[string]string{"db_pass": hidden, "pass": hidden, "pw_admin": hidden, "pass_mark": "1000", "_": "1000"} {
		params := map[string]string{name: "1000"}
		if got := Hide(params)("1000"); got != want || params[name] != want {
			t.Errorf("%s: got %q in a text and %q as its value, want %q", name, got, params[name], want)
		}
	}
}
