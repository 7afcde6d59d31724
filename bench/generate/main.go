// Command generate writes the benchmark inputs. The same scale gives the same bytes.
//
//	go run ./bench/generate -dir DIR [-scale 1] FILE...
package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

type generator func(w *bufio.Writer, r *rand.Rand, scale float64)

var generators = map[string]generator{
	"text.txt":      text,
	"ncdc.txt":      ncdc,
	"cite.csv":      citations,
	"numbers.txt":   numbers,
	"family.txt":    family,
	"readings.csv":  readings,
	"orders.csv":    orders,
	"customers.csv": customers,
	"events.jsonl":  events,
	"orders.csv.gz": orders,
	"wide.csv":      wide,
	"visits.csv":    visits,
	"shops.csv":     shops,
}

func main() {
	dir := flag.String("dir", ".", "folder to write into")
	scale := flag.Float64("scale", 1, "multiplies every row count")
	flag.Parse()
	for _, name := range flag.Args() {
		var err error
		path := filepath.Join(*dir, name)
		switch name {
		case "small":
			err = smallFiles(path, *scale)
		case "logs":
			err = dailyLogs(path, *scale)
		default:
			err = write(path, generators[name], *scale)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(path string, generate generator, scale float64) error {
	if generate == nil {
		return fmt.Errorf("no such input")
	}
	f, err := os.Create(path + ".tmp")
	if err != nil {
		return err
	}
	var out io.WriteCloser = f
	if strings.HasSuffix(path, ".gz") {
		out = gzip.NewWriter(f)
	}
	w := bufio.NewWriterSize(out, 1<<20)
	generate(w, rand.New(rand.NewPCG(1, 2)), scale)
	err = cmp.Or(w.Flush(), out.Close())
	if out != f {
		err = cmp.Or(err, f.Close())
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}

func rows(base int, scale float64) int { return max(2, int(float64(base)*scale)) }

// names returns n random words of minLen to maxLen letters; one in 40 ends in a non-ASCII letter.
func names(r *rand.Rand, n, minLen, maxLen int) []string {
	out := make([]string, n)
	for i := range out {
		b := make([]byte, minLen+r.IntN(maxLen-minLen+1))
		for j := range b {
			b[j] = byte('a' + r.IntN(26))
		}
		out[i] = string(b)
		if i%40 == 39 {
			out[i] += []string{"é", "ß", "京"}[r.IntN(3)]
		}
	}
	return out
}
