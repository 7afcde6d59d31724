package reference

import "testing"

// A job may skip work that nothing sees, so the evaluator cannot always say whether it fails. But all ways must agree.
func TestEveryWayGivesTheSameError(t *testing.T) {
	forEachSeed(t, *seeds, func(t *testing.T, seed uint64) {
		g, saved := generate(seed, true)
		dir := g.writeFiles(t)
		var first error
		for i, way := range g.ways(seed) {
			stdout, failure := g.run(t.Context(), dir, way)
			if i == 0 {
				first = failure
			}
			err := g.faults.judge(failure, first)
			if err == nil && failure == nil {
				err = g.compare(dir, stdout, saved)
			}
			if err != nil {
				t.Fatalf("%v\n%s\n%s", err, way, g.describe())
			}
		}
	})
}
