// Package lazy puts work off until its first use, so that the program starts quickly.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns a function that gives a regular expression, which must be valid.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
