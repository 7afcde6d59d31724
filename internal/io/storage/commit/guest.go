package commit

import "slices"

// Guest is a change outside any file store that commits with a transaction, such as that of a database.
// Its errors are worded for users.
type Guest interface {
	// Prepare does all that no reader can see. Publish comes after local outputs are in place, which are put back if it fails.
	Prepare() error
	Publish() error
	// Close gives up what was not published.
	Close()
}

// Enlist adds a guest, ahead of S3, where a failure leaves more to clean up.
func (t *Transaction) Enlist(g Guest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	guests := 0
	for _, p := range t.publishers {
		if _, isGuest := p.(guest); isGuest {
			guests++
		}
	}
	t.publishers = slices.Insert(t.publishers, guests, publisher(guest{g}))
}

type guest struct{ Guest }

func (g guest) prepare() error        { return g.Prepare() }
func (g guest) publish() error        { return g.Publish() }
func (g guest) close()                { g.Close() }
func (guest) failure(err error) error { return err }
