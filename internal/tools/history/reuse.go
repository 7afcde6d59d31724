package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mrspec/internal/base/prose"
)

// Reuse says in words what a cache did for one input or step.
type Reuse struct{ Name, What string }

// Reuses returns what a run took from its cache and why it did the rest, or nothing if it had no cache.
func (r *Run) Reuses() (all []Reuse) {
	if r.Cache == "" {
		return nil
	}
	for _, in := range r.Inputs {
		if in.Files > 0 || in.NotKept != "" {
			all = append(all, Reuse{in.Name, in.reuse()})
		}
	}
	for _, step := range r.Steps {
		switch {
		case step.Reused:
			all = append(all, Reuse{step.Name, "reused"})
		case step.NotKept != "":
			all = append(all, Reuse{step.Name, "computed" + notKept(step.NotKept)})
		case step.ComputedBecause != "":
			all = append(all, Reuse{step.Name, "computed (" + step.ComputedBecause + ")"})
		}
	}
	return all
}

func (in Input) reuse() string {
	if in.Files == 0 {
		return "read" + notKept(in.NotKept)
	}
	var counts []string
	reasons := slices.SortedFunc(maps.Keys(in.ReadBecause), func(a, b string) int {
		return cmp.Or(cmp.Compare(in.ReadBecause[b], in.ReadBecause[a]), cmp.Compare(a, b))
	})
	for _, reason := range reasons {
		counts = append(counts, fmt.Sprintf("%d (%s)", in.ReadBecause[reason], reason))
	}
	text := fmt.Sprintf("reused %d of %s", *cmp.Or(in.ReusedFiles, new(0)), prose.Count(int64(in.Files), "file"))
	if len(counts) > 0 {
		text += "; read " + strings.Join(counts, ", ")
	}
	return text + notKept(in.NotKept)
}

func notKept(why string) string {
	if why == "" {
		return ""
	}
	return "; not kept, since " + why
}
