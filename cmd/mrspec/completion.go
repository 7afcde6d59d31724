package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// addCompletion adds cobra's help and completion commands, with examples, and has job files complete as YAML files.
func addCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	loads := map[string]string{
		"bash":       "  source <(mrspec completion bash)",
		"zsh":        "  source <(mrspec completion zsh)",
		"fish":       "  mrspec completion fish | source",
		"powershell": "  mrspec completion powershell | Out-String | Invoke-Expression",
	}
	for _, command := range root.Commands() {
		switch {
		case command.Name() == "help":
			command.Example = "  mrspec help run"
		case command.Name() == "completion":
			command.Example = loads["bash"]
			for _, shell := range command.Commands() {
				shell.Example = loads[shell.Name()]
			}
		case strings.Contains(command.Use, " JOB"):
			command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
		}
	}
}
