package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"mrspec/internal/tools/history"
	"mrspec/internal/tools/runner"
)

const (
	redrawEvery = 200 * time.Millisecond // so a shorter run shows no bar
	eraseLine   = "\r\x1b[K"
)

// progressBar keeps a line on standard error up to date, until something else is to be shown.
type progressBar struct {
	runner.Progress

	mu    sync.Mutex
	timer *time.Timer // nil unless the bar is running
	drawn bool
}

func (b *progressBar) start() {
	started := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.timer = time.AfterFunc(redrawEvery, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.timer == nil {
			return
		}
		b.timer.Reset(redrawEvery)
		// With nothing to count, the input may be the keyboard.
		if read, total := b.Read.Load(), b.Total.Load(); read > 0 || total > 0 {
			width, _, _ := term.GetSize(int(os.Stderr.Fd())) // 0 if the terminal does not say
			fmt.Fprint(os.Stderr, eraseLine+progressLine(read, total, time.Since(started), cmp.Or(width, 80)-1))
			b.drawn = true
		}
	})
}

// stop erases the bar for good. It may be called at any time, and often.
func (b *progressBar) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		fmt.Fprint(os.Stderr, eraseLine)
	}
	b.timer, b.drawn = nil, false
}

// notify prints a message, below which the bar goes on.
func (b *progressBar) notify(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		fmt.Fprint(os.Stderr, eraseLine)
	}
	notify(message)
}

// progressLine is at most width wide. Streams count in read, but not in total.
func progressLine(read, total int64, elapsed time.Duration, width int) string {
	const widestBar = 30
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	rate := size(int64(float64(read)/elapsed.Seconds())) + "/s"
	var line string
	switch {
	case read > total:
		line = fmt.Sprintf("%s read  %s  %s so far", size(read), rate, brief(elapsed))
	case read == total:
		line = fmt.Sprintf("%s read; reducing and writing  %s so far", size(read), brief(elapsed))
	default:
		share := float64(read) / float64(total)
		line = fmt.Sprintf("%3d%%  %s of %s", int(100*share), size(read), size(total))
		if read > 0 {
			left := time.Duration(float64(elapsed) * (1/share - 1))
			line += fmt.Sprintf("  %s  %s left", rate, left.Truncate(time.Second)+time.Second)
		}
		const longestText = 52
		cells := min(max(width-longestText, 0), widestBar)
		filled := int(share * float64(cells))
		line = strings.Repeat("█", filled) + strings.Repeat("░", cells-filled) + line
	}
	return runewidth.Truncate(line, width, "")
}

// screen is standard output on the terminal that has the bar. Results make the bar give way.
type screen struct {
	*os.File
	bar *progressBar
}

func (s screen) Write(p []byte) (int, error) {
	s.bar.stop()
	return s.File.Write(p)
}

// printSummary closes a run that succeeded.
func printSummary(r *history.Run) {
	var read int64
	for _, in := range r.Inputs {
		read += in.Bytes - in.ReusedBytes
	}
	line := "Done in " + timeTaken(r)
	if read > 0 {
		line += ", read " + humanize.IBytes(uint64(read))
	}
	if r.ShuffledBytes > 0 {
		line += ", shuffled " + humanize.IBytes(uint64(r.ShuffledBytes))
	}
	if r.SpilledBytes > 0 {
		line += ", spilled " + humanize.IBytes(uint64(r.SpilledBytes))
	}
	fmt.Fprintln(os.Stderr)
	_ = stepListing(r).print(os.Stderr) // there is nowhere to report that
	fmt.Fprint(os.Stderr, reuseLines(r))
	fmt.Fprintln(os.Stderr, line)
}
