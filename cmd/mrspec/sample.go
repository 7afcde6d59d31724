package main

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/term"

	"mrspec/internal/io/format/table"
)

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

// sampleStyle is for a few rows on standard output. Even in a pipe they are for people, so a line's length is bounded.
func sampleStyle() table.Options {
	const pipeWidth = 1000
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = pipeWidth
	}
	return table.Options{Width: width, Color: hasColor(os.Stdout)}
}
