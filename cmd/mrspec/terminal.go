package main

import (
	"io/fs"
	"os"

	"golang.org/x/term"

	"mrspec/internal/io/format/table"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func hasColor(f *os.File) bool {
	return isTerminal(f) && os.Getenv("NO_COLOR") == "" && obeysEscapes(f)
}

// hasViewer reports whether a person sees standard error, and no program further down a pipe writes to the same screen.
func hasViewer() bool {
	info, err := os.Stdout.Stat()
	return isTerminal(os.Stderr) && obeysEscapes(os.Stderr) && err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0
}

// sampleStyle is for a few rows on standard output. Even in a pipe they are for people, so a line's length is bounded.
func sampleStyle() table.Options {
	const pipeWidth = 1000
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = pipeWidth
	}
	return table.Options{Width: width, Color: hasColor(os.Stdout)}
}
