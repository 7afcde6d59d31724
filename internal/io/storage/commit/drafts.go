package commit

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
)

// drafts are the files that a series of runs has written, and that no one has changed since.
type drafts struct {
	mu     sync.Mutex
	stamps map[string]disk.Stamp // by path
}

type draftsKey struct{}

// WithDrafts returns the context for a series of runs, such as those of --watch. What one of them wrote
// does not go to the trash when another replaces it; all else does.
func WithDrafts(ctx context.Context) context.Context {
	return context.WithValue(ctx, draftsKey{}, &drafts{stamps: map[string]disk.Stamp{}})
}

// noteDrafts spares the trash if the commit replaces only drafts, and notes the staged files as the next.
func (l *local) noteDrafts(replaced []string) {
	d, ok := l.ctx.Value(draftsKey{}).(*drafts)
	if !ok {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	precious := func(name string) bool {
		path := filepath.Join(l.location, name)
		draft, known := d.stamps[path]
		return name != storage.SuccessFile && (!known || draft != lastingStamp(path))
	}
	if !slices.ContainsFunc(replaced, precious) {
		l.next.SkipTrash()
	}
	for _, name := range l.files {
		d.stamps[filepath.Join(l.location, name)] = lastingStamp(l.staged(name))
	}
}

// lastingStamp leaves out what a rename or a link changes.
func lastingStamp(path string) disk.Stamp {
	stamp, _ := disk.StampOf(path) // a file that is gone is like no other
	stamp.Changed = 0
	return stamp
}
