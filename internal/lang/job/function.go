package job

// Function is an entry of functions.
type Function struct {
	Name   Name
	Args   []Name
	Is     *Expr
	Broken bool
}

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
