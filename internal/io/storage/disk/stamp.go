package disk

import "time"

// Stamp is what the file system says of one version of a file. Any write gives the file another, unless it comes
// within the same tick of that system's clock: a program can set Modified back, but not Changed.
type Stamp struct {
	Number            uint64 // the inode; 0 where files are not numbered
	Size              int64
	Modified, Changed int64 // in Unix nanoseconds
}

// coarsestTick is that of FAT.
const coarsestTick = 2 * time.Second

// Settled reports whether a write after now is sure to give the file another stamp.
func (s Stamp) Settled(now time.Time) bool {
	sinceChanged, sinceModified := now.Sub(time.Unix(0, s.Changed)), now.Sub(time.Unix(0, s.Modified))
	return s.Number != 0 && sinceChanged > coarsestTick && sinceModified.Abs() > coarsestTick
}
