package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/tools/runner"
	"mrspec/interpreter"
	"mrspec/spec"
)

// jobFlags are the flags that change a job's params and inputs.
type jobFlags struct {
	params, inputs []string
	allowCommands  bool
}

func (f *jobFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.params, "param", "D", nil, "set a param, as `name=value`")
	command.Flags().StringArrayVarP(&f.inputs, "input", "i", nil, "read an input from elsewhere, as `input=PATH`; repeat it for several paths")
	registerAllowCommands(command, &f.allowCommands)
}

func registerAllowCommands(command *cobra.Command, allow *bool) {
	command.Flags().BoolVar(allow, "allow-commands", false, "let the job start the programs that it names under pipe")
}

func (f *jobFlags) options() (interpreter.CompileOptions, error) {
	options := interpreter.CompileOptions{
		Params: map[string]string{}, Inputs: map[string][]string{}, AllowCommands: f.allowCommands,
		Warn: func(warning string) { fmt.Fprintln(os.Stderr, warning) },
	}
	var mistakes diag.List
	for _, setting := range f.params {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			mistakes.Addf(diag.Pos{}, "-D %s has no value; write -D name=value", diag.Quote(setting))
		}
		if earlier, set := options.Params[name]; set && earlier != value {
			mistakes.Addf(diag.Pos{}, "-D sets %s twice; keep one, or write a list as -D '%s=[a, b]'", diag.Quote(name), diag.Escape(name))
		}
		options.Params[name] = value
	}
	for _, setting := range f.inputs {
		name, path, _ := strings.Cut(setting, "=")
		if path == "" {
			mistakes.Addf(diag.Pos{}, "-i %s needs an input's name and a path; write -i input=PATH", diag.Quote(setting))
		}
		options.Inputs[name] = append(options.Inputs[name], path)
	}
	return options, mistakes.Err()
}

// compile compiles a job file as the flags change it. memory is 0 for the default.
func (f *jobFlags) compile(ctx context.Context, path string, memory int64) (*interpreter.Program, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	options.Memory = memory
	j, err := loadJob(path)
	if err != nil {
		return nil, err
	}
	return interpreter.Compile(ctx, j, options)
}

// loadJob reads a job file. A job with mistakes is returned if compiling it can find more; it carries them along.
func loadJob(path string) (*spec.Job, error) {
	j, err := runner.Load(path, nil)
	if j == nil {
		return nil, err
	}
	return j, nil
}

// forTools returns a program as the packages under internal/tools know it.
func forTools(p *interpreter.Program) *runner.Program { return (*runner.Program)(p) }

// resourceFlags are the flags that say how to run, and never change a result.
type resourceFlags struct {
	workers           uint16
	memory, splitSize byteSize
	tempDir           string
}

func (f *resourceFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.Uint16Var(&f.workers, "workers", 0, "work on `N` cores at most (default all)")
	flags.Var(&f.memory, "memory", "the most memory to use, such as 512MiB (default half of the machine's)")
	flags.Var(&f.splitSize, "split-size", "how much of an input a worker takes at a time (default 4MiB)")
	flags.StringVar(&f.tempDir, "temp-dir", "", "the `folder` to spill to (default the system's)")
}

// apply checks the flags, and holds the garbage collector to the memory limit.
func (f *resourceFlags) apply() (runner.Resources, error) {
	if f.memory != 0 && f.memory < runner.MinMemory {
		return runner.Resources{}, diag.Errorf(diag.Pos{}, "--memory must be at least %s", humanize.IBytes(runner.MinMemory))
	}
	if f.tempDir != "" {
		if info, err := os.Stat(f.tempDir); err != nil || !info.IsDir() {
			return runner.Resources{}, diag.Errorf(diag.Pos{}, "--temp-dir %s is not a folder", diag.Quote(f.tempDir))
		}
	}
	memory.HoldProcess(cmp.Or(int64(f.memory), memory.Default()))
	return runner.Resources{Workers: int(f.workers), Memory: int64(f.memory), SplitSize: int64(f.splitSize), TempDir: f.tempDir}, nil
}

// byteSize is a flag such as 512MiB.
type byteSize int64

func (s *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/16 {
		return errors.New("expected a size such as 512MiB or 2GB")
	}
	*s = byteSize(size)
	return nil
}

func (s *byteSize) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (s *byteSize) Type() string { return "size" }

// count is a flag that says how much of something to show.
type count int

const maxCount = 1_000_000

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > maxCount {
		return fmt.Errorf("expected a number from 1 to %d", maxCount)
	}
	*c = count(n)
	return nil
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Type() string { return "number" }

// expand stands in for the shells of Windows, which hand a pattern on as it is.
func expand(args []string) (paths []string) {
	for _, arg := range args {
		matches, _ := filepath.Glob(arg) // what is no pattern is reported as a file
		if _, err := os.Stat(arg); err == nil || len(matches) == 0 {
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}
