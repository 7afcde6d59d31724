package cache

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mrspec/internal/io/storage/workspace"
)

const (
	packKind      = "cache-"
	partialSuffix = ".part"
	// markerName keeps the private folder, with its .gitignore, in place while no pack is there yet.
	markerName = "CACHE"
)

// packName is what the name of a pack says. That is enough to find a shelf, to tell why there is none,
// and to know that mrspec made the file.
type packName struct {
	label  string // the job and the step
	key    shelfName
	serial string // sorts by time

	partial bool // it is being written, or its run was killed
	path    string
}

// shelfName holds the start of each digest that a shelf depends on.
type shelfName struct{ build, plan, tables string }

const shortDigits = 16

func short(d Digest) string { return hex.EncodeToString(d[:shortDigits/2]) }

func newSerial() string {
	var random [4]byte
	rand.Read(random[:])
	return fmt.Sprintf("%016x%x", time.Now().UnixNano(), random)
}

func (p packName) in(folder string) string {
	return filepath.Join(workspace.Home(folder), packKind+strings.Join([]string{p.label, p.key.build, p.key.plan, p.key.tables, p.serial}, "-"))
}

// packsIn returns the packs in a cache's folder, newest first.
func packsIn(folder string) []packName {
	var packs []packName
	for _, path := range workspace.Find(folder, packKind) {
		name, partial := strings.CutSuffix(strings.TrimPrefix(filepath.Base(path), packKind), partialSuffix)
		parts := strings.Split(name, "-")
		foreign := func(part string) bool { return len(part) < shortDigits || strings.Trim(part, "0123456789abcdef") != "" }
		if len(parts) == 5 && !slices.ContainsFunc(parts, foreign) {
			packs = append(packs, packName{parts[0], shelfName{parts[1], parts[2], parts[3]}, parts[4], partial, path})
		}
	}
	slices.SortFunc(packs, func(a, b packName) int { return cmp.Compare(b.serial, a.serial) })
	return packs
}
