package explain

import (
	"fmt"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/history"
)

// Reuse is a last paragraph for Text: what a run would take from its cache now.
func Reuse(forecast *history.Run) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\ncache %s, in a run that starts now\n", diag.Escape(forecast.Cache))
	if forecast.Error != "" {
		fmt.Fprintf(&out, "  %-12s  %s\n", "unknown", diag.Escape(forecast.Error))
	}
	for _, reuse := range forecast.Reuses() {
		fmt.Fprintf(&out, "  %-12s  %s\n", diag.Escape(reuse.Name), diag.Escape(reuse.What))
	}
	return out.String()
}
