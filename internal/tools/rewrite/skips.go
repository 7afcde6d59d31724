package rewrite

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
)

// Skips has a sentence for each input that skipped bad rows.
type Skips []string

// Note is for flow.Options.Skipped. An input that several questions read is listed once.
func (s *Skips) Note(input string, bad flow.BadRows) {
	message := flow.SkippedNote(input, bad.Skipped, bad.First)
	if !slices.Contains(*s, message) {
		*s = append(*s, message)
	}
}

// Append appends the sentences as a paragraph, if there are any.
func (s Skips) Append(dst []byte) []byte {
	if len(s) > 0 {
		dst = append(dst, '\n')
	}
	for _, message := range s {
		dst = append(dst, diag.Escape(message)+"\n"...)
	}
	return dst
}
