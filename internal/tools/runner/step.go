package runner

import (
	"slices"

	"mrspec/internal/io/storage"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
	"mrspec/spec"
)

// printingStep returns a job whose only output is one step or input, on standard output. It keeps no rejects.
func printingStep(loaded *spec.Job, step string) (*spec.Job, error) {
	j := *Unseal(loaded)
	var names []string
	j.Inputs = slices.Clone(j.Inputs)
	for i, in := range j.Inputs {
		copied := *in
		copied.Rejects = nil
		j.Inputs[i], names = &copied, append(names, in.Name)
	}
	for _, file := range j.Reach() {
		for _, s := range file.Steps {
			names = append(names, s.Name.Text)
		}
	}
	if !slices.Contains(names, step) {
		for _, s := range j.Steps {
			isStep := func(inner *job.Step) bool { return step == inner.Name.Text || step == s.Name.Text+"."+inner.Name.Text }
			if s.Loop != nil && slices.ContainsFunc(s.Loop.Steps, isStep) {
				return nil, rewrite.InsideLoop(step, s.Name.Text)
			}
		}
		return nil, rewrite.NoSuchStep(step, names)
	}
	j.Outputs = []*job.Output{{Output: plan.Output{Name: step, Path: plan.Path{Text: storage.Standard}}, From: job.Name{Text: step}}}
	return (*spec.Job)(job.Seal(&j)), nil
}

// dropOtherAsserts leaves a plan only the asserts of the steps that its output reads, so that a later one cannot hide it.
func dropOtherAsserts(p *plan.Plan) {
	read := map[string]bool{p.Outputs[0].Table.Name: true}
	for _, step := range slices.Backward(p.Steps) {
		step.Asserts = step.Asserts && read[step.Name]
		for _, name := range step.From {
			read[name] = read[name] || read[step.Name]
		}
	}
}
