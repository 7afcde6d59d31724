package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// wide has 80 columns, of which every fourth is a number.
func wide(w *bufio.Writer, r *rand.Rand, scale float64) {
	const columns = 80
	words := names(r, 1000, 2, 9)
	for row := range rows(600_000, scale) + 1 {
		for c := range columns {
			if c > 0 {
				w.WriteByte(',')
			}
			switch {
			case row == 0:
				fmt.Fprintf(w, "c%d", c)
			case c%4 == 1:
				fmt.Fprint(w, r.IntN(100_000))
			default:
				w.WriteString(words[r.IntN(len(words))])
			}
		}
		w.WriteString("\r\n")
	}
}

// visits has long addresses that start alike and mostly differ, and one visitor with half the rows.
func visits(w *bufio.Writer, r *rand.Rand, scale float64) {
	w.WriteString("time,visitor,url,email,bytes\n")
	words, count := names(r, 4000, 4, 10), rows(3_000_000, scale)
	start := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, moment := range r.Perm(count) {
		page := r.IntN(count)
		fmt.Fprintf(w, "%s,%d,https://www.example.com/catalog/products/archive/%s/%d,%s@%s.example,%d\n",
			start.Add(time.Duration(moment)*10*time.Second).Format(time.DateTime), r.IntN(2)*r.IntN(100_000),
			words[page%len(words)], page, words[r.IntN(len(words))], words[r.IntN(20)], r.IntN(50_000))
	}
}

func smallFiles(dir string, scale float64) error {
	if err := os.MkdirAll(dir+".tmp", 0o777); err != nil {
		return err
	}
	r := rand.New(rand.NewPCG(1, 2))
	shops := names(r, 500, 4, 10)
	for i := range rows(10_000, scale) {
		text := []byte("shop,amount\n")
		for range 100 {
			text = fmt.Appendf(text, "%s,%d\n", shops[r.IntN(len(shops))], r.IntN(10_000))
		}
		if err := os.WriteFile(filepath.Join(dir+".tmp", fmt.Sprintf("%06d.csv", i)), text, 0o666); err != nil {
			return err
		}
	}
	return os.Rename(dir+".tmp", dir)
}
