package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/builtins"
	"mrspec/internal/base/advice"
	"mrspec/internal/base/diag"
)

func newFunctionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "functions [NAME...]",
		Short:   "Describe all operators and functions, or the named ones",
		Example: "  mrspec functions\n  mrspec functions round moving",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return functionNames(builtins.Functions()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, names []string) error {
			functions, err := chooseFunctions(names)
			if err != nil {
				return err
			}
			var entries []string
			for i, f := range functions {
				if i == 0 || f.Kind != functions[i-1].Kind {
					entries = append(entries, sectionTitle(f.Kind))
				}
				entries = append(entries, fmt.Sprintf("  %s\n      %s\n      %s  →  %s\n", f.Signature, wrapped(f.Doc, "\n      "), f.Example, f.Result))
			}
			_, err = fmt.Print(strings.Join(entries, "\n"))
			return err
		},
	}
}

// wrapped breaks text between words, so that it fits a screen of 80 columns after an indent.
func wrapped(text, lineBreak string) string {
	const width = 72
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, lineBreak)
}

func sectionTitle(kind string) string {
	if kind == "Aggregates" || kind == "Windows" {
		return kind + " (in the examples, x has the rows 1, 2, 2, 5)\n"
	}
	return kind + "\n"
}

// chooseFunctions returns the whole reference if there are no names.
func chooseFunctions(names []string) ([]builtins.Function, error) {
	all := builtins.Functions()
	if len(names) == 0 {
		return all, nil
	}
	var chosen []builtins.Function
	var mistakes diag.List
	known := functionNames(all)
	for _, name := range names {
		if i := slices.Index(known, name); i >= 0 {
			chosen = append(chosen, all[i])
		} else {
			mistakes.Addf(diag.Pos{}, "unknown function %s%s", diag.Quote(name), advice.Function(name, nil, known))
		}
	}
	return chosen, mistakes.Err()
}

func functionNames(functions []builtins.Function) []string {
	var names []string
	for _, f := range functions {
		names = append(names, f.Name)
	}
	return names
}
