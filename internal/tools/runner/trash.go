package runner

import (
	"cmp"
	"os"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/trash"
)

const (
	// TrashPeriodVariable is the environment's default for Options.TrashPeriod.
	TrashPeriodVariable = "MRSPEC_TRASH_PERIOD"
	// NoTrash is the Options.TrashPeriod that keeps nothing.
	NoTrash time.Duration = -1
)

// ParseTrashPeriod reads a flag or a variable as an Options.TrashPeriod.
func ParseTrashPeriod(name, text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	period, err := time.ParseDuration(text)
	if err != nil || period < 0 {
		return 0, diag.Errorf(diag.Pos{}, "%s is %s; write hours or minutes, such as 168h for a week or 30m, or 0 for no trash", name, diag.Quote(text))
	}
	return cmp.Or(period, NoTrash), nil
}

// trashPeriod returns how long to keep what a run replaces, where 0 is not at all.
func trashPeriod(asked time.Duration) (period time.Duration, err error) {
	if asked == 0 {
		asked, err = ParseTrashPeriod(TrashPeriodVariable, os.Getenv(TrashPeriodVariable))
	}
	return max(cmp.Or(asked, trash.DefaultPeriod), 0), err
}
