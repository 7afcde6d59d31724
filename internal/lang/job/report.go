package job

import (
	"crypto/sha256"
	"encoding/hex"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Sheet is an entry of an output's sheets.
type Sheet struct {
	plan.Sheet
	From  Name
	Pivot *plan.Pivot
}

// Hash tells the versions of a job apart, by the text of its files.
func (j *Job) Hash() string {
	hash := sha256.New()
	for _, source := range append([]*diag.Source{j.Source}, j.Included...) {
		hash.Write([]byte(source.Text))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
