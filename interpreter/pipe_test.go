//go:build unix

package interpreter_test

import (
	"os"
	"syscall"
	"testing"

	"mrspec/interpreter"
)

func TestEachProgramReadsANamedPipe(t *testing.T) {
	inFolder(t, nil)
	must(t, syscall.Mkfifo("in.csv", 0o600))
	for _, text := range []string{"n\n1\n", "n\n2\n"} {
		written := make(chan error, 1)
		go func() { written <- os.WriteFile("in.csv", []byte(text), 0o600) }()
		p := compile(t, total, interpreter.CompileOptions{})
		expect(t, p, interpreter.RunOptions{}, text)
		must(t, <-written)
		expect(t, p, interpreter.RunOptions{}, "only once")
	}
}
