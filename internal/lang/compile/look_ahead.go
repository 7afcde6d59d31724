package compile

import (
	"context"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// lookAhead starts on all inputs at once, since each look at S3 is a wait.
func (c *compiler) lookAhead(ctx context.Context) {
	if c.options.Given != nil {
		return
	}
	var paths []plan.Path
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
	storage.LookAhead(ctx, paths)
}
