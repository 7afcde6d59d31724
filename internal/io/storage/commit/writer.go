package commit

import (
	"io"

	"mrspec/internal/io/storage/disk"
)

// writeBackStep is how much a file grows before the system is asked to write it out.
const writeBackStep = 4 << 20

// writer is an open file or stream of a target, which it tells of every failure.
type writer struct {
	target *Target
	sink   io.WriteCloser
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.sink.Write(p)
	if disk.IsBrokenPipe(err) && w.target.Streams() {
		if !w.target.alone {
			return len(p), nil // the other outputs are still wanted, whole
		}
		err = ErrReaderGone
	}
	return n, w.target.fail(err)
}

// Close does nothing the second time.
func (w *writer) Close() error {
	t := w.target
	t.mu.Lock()
	wasOpen := t.open[w]
	delete(t.open, w)
	t.mu.Unlock()
	if !wasOpen {
		return nil
	}
	return t.fail(w.sink.Close())
}

type stagedFile struct {
	*disk.File
	durable bool // it will be synced
	dirty   int
}

func (f *stagedFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	f.dirty += n
	if f.durable && f.dirty >= writeBackStep {
		f.dirty = 0
		f.StartWriteBack()
	}
	return n, err
}
