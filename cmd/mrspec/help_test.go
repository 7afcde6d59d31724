package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// visibleCommands returns a command and those under it that users are told of.
func visibleCommands(command *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{command}
	for _, child := range command.Commands() {
		if !child.Hidden {
			commands = append(commands, visibleCommands(child)...)
		}
	}
	return commands
}

func TestEveryHelpHasAnExample(t *testing.T) {
	for _, command := range visibleCommands(newRoot()) {
		if !strings.Contains(command.Example, command.CommandPath()) || !strings.Contains(command.UsageString(), "Examples:") {
			t.Errorf("%s --help has no example of it", command.CommandPath())
		}
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	page, flags := readPage(t, filepath.Join(repoRoot, "docs", "reference", "commands.md")), regexp.MustCompile(`--[a-z-]+`)
	for _, command := range visibleCommands(newRoot()) {
		for _, flag := range flags.FindAllString(command.LocalFlags().FlagUsages(), -1) {
			if !strings.Contains(page, flag) {
				t.Errorf("docs/reference/commands.md lacks %s of %s", flag, command.CommandPath())
			}
		}
	}
}
