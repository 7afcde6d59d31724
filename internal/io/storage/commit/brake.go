package commit

import "sync/atomic"

// Brake lets a program that is about to exit end a transaction whose owner is stuck, as in a write to a full pipe.
type Brake struct{ transaction atomic.Pointer[Transaction] }

// Pull waits for a commit that is under way, or else aborts, and reports whether the outputs are in place.
// The transaction's context must have ended.
func (b *Brake) Pull() (committed bool) {
	t := b.transaction.Load()
	if t == nil {
		return false
	}
	t.Abort()
	return t.committed
}
