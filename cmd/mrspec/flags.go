package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

// jobFlags are the flags that change a job's params and inputs.
type jobFlags struct {
	params, inputs []string
}

func (f *jobFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.params, "param", "D", nil, "set a param, as `name=value`")
	command.Flags().StringArrayVarP(&f.inputs, "input", "i", nil, "read an input from elsewhere, as `input=PATH`; repeat it for several paths")
}

func (f *jobFlags) options() (compile.Options, error) {
	options := compile.Options{Params: map[string]string{}, Inputs: map[string][]string{}}
	var mistakes diag.List
	for _, setting := range f.params {
		name, value, ok := strings.Cut(setting, "=")
		if options.Params[name] = value; !ok {
			mistakes.Addf(diag.Pos{}, "-D %s has no value; write -D name=value", diag.Quote(setting))
		}
	}
	for _, setting := range f.inputs {
		name, path, _ := strings.Cut(setting, "=")
		if options.Inputs[name] = append(options.Inputs[name], path); path == "" {
			mistakes.Addf(diag.Pos{}, "-i %s needs an input's name and a path; write -i input=PATH", diag.Quote(setting))
		}
	}
	return options, mistakes.Err()
}

// loadJob reads a job file. A job with mistakes is returned if compiling it can find more; it carries them along.
func loadJob(path string) (*job.Job, error) {
	loaded, err := spec.Load(path)
	if loaded == nil {
		return nil, err
	}
	return job.Unseal((*job.Sealed)(loaded)), nil
}

// compileJob prints the job's warnings.
func compileJob(ctx context.Context, j *job.Job, options compile.Options) (*plan.Plan, error) {
	p, warnings, err := compile.Compile(ctx, j, options)
	for _, warning := range warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(os.Stderr, warning)
	}
	return p, err
}

// engineFlags are the flags that say how to run, and never change a result.
type engineFlags struct {
	workers           uint16
	memory, splitSize byteSize
	tempDir           string
}

func (f *engineFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.Uint16Var(&f.workers, "workers", 0, "work on `N` cores at most (default all)")
	flags.Var(&f.memory, "memory", "the most memory to use, such as 512MiB (default half of the machine's)")
	flags.Var(&f.splitSize, "split-size", "how much of an input a worker takes at a time (default 4MiB)")
	flags.StringVar(&f.tempDir, "temp-dir", "", "the `folder` to spill to (default the system's)")
}

// options also holds the garbage collector to the memory limit.
func (f *engineFlags) options() (flow.Options, error) {
	if f.memory != 0 && f.memory < local.MinMemory {
		return flow.Options{}, diag.Errorf(diag.Pos{}, "--memory must be at least %s", humanize.IBytes(local.MinMemory))
	}
	if f.tempDir != "" {
		if info, err := os.Stat(f.tempDir); err != nil || !info.IsDir() {
			return flow.Options{}, diag.Errorf(diag.Pos{}, "--temp-dir %s is not a folder", diag.Quote(f.tempDir))
		}
	}
	options := local.Fit(flow.Options{Workers: int(f.workers), Memory: int64(f.memory), SplitSize: int64(f.splitSize), TempDir: f.tempDir})
	memory.HoldProcess(options.Memory)
	return options, nil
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

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func hasColor(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }
