package compile

import (
	"context"

	"mrspec/internal/io/storage"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// lookAhead starts on all inputs at once, since each look at S3 is a wait.
func (c *compiler) lookAhead(ctx context.Context) {
	if c.options.Given != nil {
		return
	}
	storage.LookAhead(ctx, c.inputPaths())
}

func (c *compiler) inputPaths() (paths []plan.Path) {
	mistakes := c.mistakes
	for _, in := range c.job.Inputs {
		given := c.options.Inputs[in.Name]
		for _, text := range given {
			paths = append(paths, plan.Path{Text: text})
		}
		for _, written := range in.Paths {
			if path, ok := c.fillPath(written, matchLiterally); ok && len(given) == 0 {
				paths = append(paths, path)
			}
		}
	}
	c.mistakes = mistakes // each input reports its own
	return paths
}

// Sources returns the paths and the databases of a job's inputs, as far as its mistakes let them be known. It opens nothing.
func Sources(j *job.Job, options Options) (paths, databases []plan.Path) {
	c := &compiler{job: j, options: options, plan: &plan.Plan{}, params: map[string]*plan.Expr{}}
	c.bindParams()
	for _, in := range j.Inputs {
		if db, ok := c.settleDatabase(in.Database, options.Inputs[in.Name]...); ok && db != nil {
			databases = append(databases, db.Address)
		}
	}
	return c.inputPaths(), databases
}
