package output

import (
	"context"
	"fmt"
	"hash/crc32"
	"path"
	"strconv"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan"
)

// Remote is an output as plain data, for other processes to encode and write. Its files fall into shares,
// each of which one process writes.
type Remote struct {
	Output plan.Output
	Site   commit.Site
	Shares int
}

func (w *fileSink) Remote(writers int) *Remote {
	r := &Remote{Output: *w.Output, Site: w.target.Site(), Shares: max(writers, 1)}
	r.Output.Format = w.format.Name // which may follow from this process's terminal
	if len(w.partitions) == 0 {
		r.Shares = min(r.Shares, max(w.Parts, 1))
	}
	return r
}

func (w *fileSink) Adopt(shares []commit.Written) error {
	files := 0
	for _, share := range shares {
		files += len(share.Files)
	}
	if err := w.target.Adopt(shares); err != nil || files <= maxFiles {
		return err
	}
	return w.failure(errTooManyFiles())
}

func errTooManyFiles() error {
	return fmt.Errorf("partition_by makes more than %d files; partition by a column with fewer values, such as a month", maxFiles)
}

func (r *Remote) settings() *settings { return resolve(&r.Output, screen{}, new(diag.List)) }

// NewEncoder returns an encoder for one worker.
func (r *Remote) NewEncoder() Encoder {
	if takesBatches(&r.Output) || r.Output.Database != nil {
		return packer{}
	}
	return (&fileSink{settings: r.settings()}).NewEncoder()
}

// Deal gives send what each share gets of a result of Encoder.Append.
func (r *Remote) Deal(chunk []byte, send func(share int, chunk []byte) error) error {
	if r.Shares == 1 {
		return send(0, chunk)
	}
	for len(chunk) > 0 {
		name, rest := cutCounted(chunk)
		_, rest = cutCounted(rest)
		if err := send(r.shareOf(string(name)), chunk[:len(chunk)-len(rest)]); err != nil {
			return err
		}
		chunk = rest
	}
	return nil
}

// shareOf deals a folder's parts round, starting at the first share if the folder is no partition.
func (r *Remote) shareOf(file string) int {
	folder, name := path.Split(file)
	digits, _, _ := strings.Cut(name[strings.LastIndexByte(name, '-')+1:], ".")
	part, _ := strconv.Atoi(digits)
	first := crc32.ChecksumIEEE([]byte(folder)) % uint32(r.Shares) // 0 for no folder
	return (int(first) + part) % r.Shares
}

// Write is one attempt at a share. feed gives write what Deal sent to that, in row order.
func (r *Remote) Write(ctx context.Context, share int, tempDir string, feed func(write func(chunk []byte) error) error) (commit.Written, error) {
	return commit.Attempt(ctx, r.Site, tempDir, func(target *commit.Target) error {
		w := newFileSink(ctx, r.settings(), tempDir)
		defer w.spool.close()
		w.target, w.share, w.shares = target, share, r.Shares
		if err := feed(w.Write); err != nil {
			return err
		}
		return w.Close()
	})
}
