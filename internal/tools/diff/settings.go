package diff

import (
	"maps"
	"slices"

	"mrspec/internal/lang/job"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// SettingsFor leaves out the -D and -i that only the other version declares. One that neither does stays, to be reported.
func SettingsFor(version, other *spec.Job, params map[string]string, inputs map[string][]string) (map[string]string, map[string][]string) {
	hasParam := func(j *spec.Job, name string) bool {
		return slices.ContainsFunc(runner.Unseal(j).Params, func(p *job.Param) bool { return p.Name.Text == name })
	}
	hasInput := func(j *spec.Job, name string) bool {
		return slices.ContainsFunc(runner.Unseal(j).Inputs, func(in *job.Input) bool { return in.Name == name })
	}
	params, inputs = maps.Clone(params), maps.Clone(inputs)
	maps.DeleteFunc(params, func(name, _ string) bool { return !hasParam(version, name) && hasParam(other, name) })
	maps.DeleteFunc(inputs, func(name string, _ []string) bool { return !hasInput(version, name) && hasInput(other, name) })
	return params, inputs
}
