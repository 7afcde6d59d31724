package job

import (
	"crypto/sha256"
	"encoding/hex"

	"mrspec/internal/base/diag"
)

// Reach returns j and the files that it includes, directly or not, each once.
func (j *Job) Reach() []*Job { return j.search(func(*Job) bool { return false }, true) }

// Nearest returns j if it has something, or else the included files that have it and are not hidden by one that includes them.
func (j *Job) Nearest(has func(*Job) bool) []*Job { return j.search(has, false) }

// search goes through the includes, but not past a file that has something.
func (j *Job) search(has func(*Job) bool, all bool) (found []*Job) {
	seen := map[*Job]bool{}
	var visit func(*Job)
	visit = func(file *Job) {
		if seen[file] {
			return
		}
		seen[file] = true
		if all || has(file) {
			found = append(found, file)
		}
		if !has(file) {
			for _, included := range file.Includes {
				visit(included)
			}
		}
	}
	visit(j)
	return found
}

// Files returns the paths of the job file and of those that it includes.
func (j *Job) Files() []string {
	paths := []string{j.Source.Name}
	for _, source := range j.Included {
		paths = append(paths, source.Name)
	}
	return paths
}

// Hash tells the versions of a job apart, by the text of its files.
func (j *Job) Hash() string {
	hash := sha256.New()
	for _, source := range append([]*diag.Source{j.Source}, j.Included...) {
		hash.Write([]byte(source.Text))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
