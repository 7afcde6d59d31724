package runner

import (
	"errors"
	"io"
	"runtime/pprof"
	"runtime/trace"
)

// startProfiling records a CPU profile and an execution trace in those of the files that are named.
func startProfiling(profilePath, tracePath string, create func(string) (io.WriteCloser, error)) (stop func() error, err error) {
	stopProfile, err := startRecording(profilePath, create, pprof.StartCPUProfile, pprof.StopCPUProfile)
	if err != nil {
		return nil, err
	}
	stopTrace, err := startRecording(tracePath, create, trace.Start, trace.Stop)
	if err != nil {
		return nil, errors.Join(err, stopProfile())
	}
	return func() error { return errors.Join(stopTrace(), stopProfile()) }, nil
}

func startRecording(path string, create func(string) (io.WriteCloser, error), start func(io.Writer) error, stop func()) (func() error, error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	return func() error {
		stop()
		return file.Close()
	}, start(file)
}
