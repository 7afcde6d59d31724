package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

const shopCount = 2000

func shops(w *bufio.Writer, r *rand.Rand, _ float64) {
	regions := names(r, 25, 5, 10)
	fmt.Fprintln(w, "shop,region")
	for shop := range shopCount {
		fmt.Fprintf(w, "%d,%s\n", shop, regions[r.IntN(len(regions))])
	}
}

// dailyLogs writes a file of requests for each day of a leap year.
func dailyLogs(dir string, scale float64) error {
	if err := os.MkdirAll(dir+".tmp", 0o777); err != nil {
		return err
	}
	for day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2024; day = day.AddDate(0, 0, 1) {
		err := write(filepath.Join(dir+".tmp", day.Format(time.DateOnly)+".csv"), func(w *bufio.Writer, _ *rand.Rand, scale float64) {
			r, count := rand.New(rand.NewPCG(3, uint64(day.YearDay()))), rows(50_000, scale)
			pages, statuses := names(r, 200, 4, 16), []int{200, 200, 200, 200, 200, 304, 404, 500}
			fmt.Fprintln(w, "time,shop,user,page,status,bytes,millis")
			for i := range count {
				at := day.Add(24 * time.Hour / time.Duration(count) * time.Duration(i))
				fmt.Fprintf(w, "%s,%d,u%d,/%s,%d,%d,%d\n", at.Format(time.RFC3339), r.IntN(shopCount), r.IntN(500_000),
					pages[r.IntN(len(pages))], statuses[r.IntN(len(statuses))], r.IntN(90_000), int(r.ExpFloat64()*80))
			}
		}, scale)
		if err != nil {
			return err
		}
	}
	return os.Rename(dir+".tmp", dir)
}
