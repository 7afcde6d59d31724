package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/interpreter"
)

func newTestCommand() *cobra.Command {
	var options interpreter.CompileOptions
	command := &cobra.Command{
		Use:   "test JOB...",
		Short: "Run the tests in job files, and show a row diff for each failure",
		Long: `Run the tests in job files, and show a row diff for each failure.
A test reads no real input and writes no output.`,
		Example: "  mrspec test job.yaml\n  mrspec test jobs/*.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			var mistakes []error
			var report testReport
			for _, path := range expand(paths) {
				j, err := loadJob(path)
				if err == nil {
					var results []interpreter.TestResult
					results, err = interpreter.TestWith(command.Context(), j, options)
					report.add(path, results, err == nil)
				}
				mistakes = append(mistakes, err)
			}
			if report.passed+report.failed > 0 {
				fmt.Printf("%d passed, %d failed\n", report.passed, report.failed)
			}
			if err := errors.Join(mistakes...); err != nil || report.failed == 0 {
				return err
			}
			return errReported
		},
	}
	registerAllowCommands(command, &options.AllowCommands)
	return command
}

// testReport prints results as they come. It ignores a closed pipe, so that the exit status still tells of failures.
type testReport struct{ passed, failed int }

func (r *testReport) add(path string, results []interpreter.TestResult, sound bool) {
	path = diag.Escape(path)
	if sound && len(results) == 0 {
		fmt.Printf("none  %s has no tests\n", path)
	}
	for _, result := range results {
		if result.Failure == "" {
			r.passed++
			fmt.Printf("%s    %s: %s\n", colored(green, "ok"), path, diag.Escape(result.Name))
			continue
		}
		r.failed++
		fmt.Printf("%s  %s: %s\n", colored(red, "FAIL"), path, diag.Escape(result.Name))
		for line := range strings.Lines(result.Failure) {
			fmt.Println("     ", colored(colorOfMark[line[0]], strings.TrimSuffix(line, "\n")))
		}
	}
}

// The terminal's codes for colours.
const red, green = "31", "32"

// colorOfMark colours the lines of a row diff by their first character.
var colorOfMark = map[byte]string{'-': red, '+': green}

// colored colours text that is meant for standard output, if that shows colours and there is one.
func colored(color, text string) string {
	if color == "" || !hasColor(os.Stdout) {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}
