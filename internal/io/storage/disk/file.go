package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"sync"
)

// ErrChanged means that a file, here or on a server, is no longer the version that was listed.
var ErrChanged = errors.New("it changed while the job was reading it; run again once nothing writes to it")

// File is an open file whose operations pass the Hook.
type File struct {
	file         *os.File
	writingBack  sync.Mutex
	writeBackErr error
}

// Open opens a file as os.OpenFile does. A new file has the permissions that the umask allows.
func Open(path string, flag int) (*File, error) { return open(path, flag, 0o666) }

// CreatePrivate makes a new file that only its owner can read.
func CreatePrivate(path string) (*File, error) {
	return open(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

func open(path string, flag int, mode fs.FileMode) (*File, error) {
	f := &File{}
	err := do("open", path, patiently(func() (err error) {
		f.file, err = os.OpenFile(path, flag, mode)
		return err
	}))
	if err != nil {
		return nil, err
	}
	return f, nil
}

// CreateNameless returns a file in dir, or in the system's temporary folder, that vanishes when it is closed,
// even if the process is killed.
func CreateNameless(dir string) (*File, error) {
	f := &File{}
	err := do("open", dir, func() (err error) {
		f.file, err = createNameless(dir)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// WriteFile is os.WriteFile.
func WriteFile(path, text string) error {
	return do("write", path, func() error { return os.WriteFile(path, []byte(text), 0o666) })
}

func (f *File) Read(p []byte) (n int, err error) {
	return f.transfer("read", func() (int, error) { return f.file.Read(p) })
}

// ReadAt may be called by several goroutines at once.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	return f.transfer("read", func() (int, error) { return f.file.ReadAt(p, offset) })
}

func (f *File) Write(p []byte) (int, error) {
	return f.transfer("write", func() (int, error) { return f.file.Write(p) })
}

// WriteAt may be called by several goroutines at once.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	return f.transfer("write", func() (int, error) { return f.file.WriteAt(p, offset) })
}

func (f *File) transfer(operation string, move func() (int, error)) (n int, err error) {
	err = do(operation, f.file.Name(), func() (err error) {
		n, err = move()
		return err
	})
	return n, err
}

// Stat describes the open file, wherever it is by now.
func (f *File) Stat() (fs.FileInfo, error) { return f.file.Stat() }

// Close releases the file, even when it fails. It also reports a failed write-back.
func (f *File) Close() error {
	f.writingBack.Lock()
	defer f.writingBack.Unlock()
	err := cmp.Or(f.writeBackErr, f.file.Close())
	return do("close", f.file.Name(), func() error { return err })
}

// StartWriteBack syncs the file in the background, unless that is under way, so that a later Sync finds
// little to do. Merely queueing the blocks would leave them in the device's cache, whose flush takes as long.
func (f *File) StartWriteBack() {
	if !f.writingBack.TryLock() {
		return
	}
	go func() {
		defer f.writingBack.Unlock()
		f.writeBackErr = cmp.Or(f.writeBackErr, do("write back", f.file.Name(), f.file.Sync)) // the system reports a failure only once
	}()
}

// TryLock takes the file's lock unless another File has it. The lock ends with Close or with the process.
// On a file system without locks the error is errors.ErrUnsupported.
func (f *File) TryLock() (locked bool, err error) {
	err = do("lock", f.file.Name(), func() (err error) {
		locked, err = tryLock(f.file.Fd())
		return err
	})
	return locked, err
}
