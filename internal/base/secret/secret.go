// Package secret keeps the secrets among a job's params out of what others will read.
package secret

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
)

const hidden = "***"

// Hide replaces the secrets in the values of params. It returns a function that does so in any text that they may have got into.
func Hide(params map[string]string) func(text string) string {
	const shortSecret = 4 // a shorter value would be found in any text
	var replacements []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !namesSecret(name) {
			continue
		}
		if value := params[name]; len(value) >= shortSecret {
			replacements = append(replacements, value, hidden, strings.Trim(diag.Quote(value), `"`), hidden)
		}
		params[name] = hidden
	}
	secrets, login := strings.NewReplacer(replacements...), regexp.MustCompile(`://[^\s:/]*:\S*@`)
	hide := func(text string) string {
		return login.ReplaceAllString(diag.HidePasswords(secrets.Replace(text)), "://"+hidden+"@")
	}
	for name, value := range params {
		params[name] = hide(value)
	}
	return hide
}

func namesSecret(param string) bool {
	letters := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(param))
	words := []string{"password", "passwd", "passphrase", "secret", "token", "credential", "apikey", "accesskey", "privatekey", "salt"}
	parts := strings.FieldsFunc(strings.ToLower(param), func(r rune) bool { return r == '_' || r == '-' })
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(letters, word) }) ||
		slices.ContainsFunc(parts, func(part string) bool { return part == "pw" || part == "pwd" }) ||
		len(parts) > 0 && parts[len(parts)-1] == "pass" // db_pass, but not pass_mark
}
