package diag

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

var passwords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:postgres(?:ql)?://[^\s:/]*:([^"]*)@|://[^\s:/]*:(\S*)@|(?:[?& "']|^)(?:ssl)?password=('[^']*'|[^\s&"]+))`)
})

// HidePasswords puts a star for each character of the passwords in addresses such as postgres://me:secret@host.
func HidePasswords(text string) string {
	if !strings.Contains(text, "://") && !strings.Contains(text, "password=") {
		return text
	}
	var hidden strings.Builder
	done := 0
	for _, found := range passwords().FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(found); group += 2 {
			if start, end := found[group], found[group+1]; start >= 0 && !isPort(text[start:end]) {
				hidden.WriteString(text[done:start] + strings.Repeat("*", utf8.RuneCountInString(text[start:end])))
				done = end
			}
		}
	}
	return hidden.String() + text[done:]
}

// isPort reports whether what lies between a colon and an @ is the middle of postgres://host:5432/shop?user=me@work.
func isPort(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	return rest != text && strings.HasPrefix(rest, "/") && strings.Contains(rest, "?") && !strings.Contains(strings.ToLower(rest), "password=")
}
