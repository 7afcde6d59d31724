package diag

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mrspec/internal/base/lazy"
)

var passwords = lazy.Pattern(`(?i)(?:postgres(?:ql)?://[^\s:/]*:([^"\n]*)@|://[^\s:/]*:(\S*)@|(?:(?:[ "']|^)(?:ssl)?password=|[?&] *(?:ssl)?password *= *)('[^']*'|[^\s&"]+)|` +
	`postgres(?:ql)?://\S*[?&]\w*%[\w%]*=([^\s&"]+))`) // an escaped name may spell password

// portAndMore matches what lies between a colon and a later @ that ends no login,
// as in postgres://host:5432/shop?user=me@work, or in a message that goes on after such an address.
var portAndMore = lazy.Pattern(`^(?:\d+|[\da-fA-F:]*\](?::\d+)?)(?:,[^\s/]*)?/\S*(?:\s|[?&]\w+=)`)

// HidePasswords puts a star for each character of the passwords in addresses such as postgres://me:secret@host.
func HidePasswords(text string) string {
	if !strings.Contains(text, "://") && !strings.Contains(text, "password") {
		return text
	}
	var hidden strings.Builder
	for {
		found := passwords().FindStringSubmatchIndex(text)
		if found == nil {
			return hidden.String() + text
		}
		group := 2 + slices.IndexFunc(found[2:], func(place int) bool { return place >= 0 })
		start, end := found[group], found[group+1]
		hidden.WriteString(text[:start])
		if text[start-1] == ':' && portAndMore().MatchString(text[start:end]) {
			end = start
		}
		hidden.WriteString(strings.Repeat("*", utf8.RuneCountInString(text[start:end])))
		text = text[end:]
	}
}
