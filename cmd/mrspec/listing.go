package main

import (
	"os"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/table"
)

// listing is a table that a command prints about mrspec's own affairs.
type listing struct {
	names   []string // a leading ">" aligns the column to the right
	ifEmpty string   // said in place of a table without rows
	rows    [][]string
}

func (l *listing) add(cells ...string) { l.rows = append(l.rows, cells) }

func (l *listing) print(to *os.File) error {
	if len(l.rows) == 0 {
		if l.ifEmpty != "" {
			notify(l.ifEmpty)
		}
		return nil
	}
	names, types := make([]string, len(l.names)), make([]column.Type, len(l.names))
	for i, name := range l.names {
		names[i] = strings.TrimPrefix(name, ">")
		if strings.HasPrefix(name, ">") {
			types[i] = column.IntType // as numbers are aligned
		}
	}
	_, err := to.Write(table.AppendText(nil, names, types, l.rows, table.Options{Color: hasColor(to)}))
	return err
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// brief rounds a time to what a person wants to read.
func brief(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(time.Second / 10).String()
	}
	return d.Round(time.Second).String()
}
