package trash

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
)

// A patch replaces some subfolders of a folder, and leaves the rest alone. Its stage has the next versions under
// "new" and the last ones under "old", each by its relative name. One subfolder is exchanged in one step.
// Several, or one where the system cannot exchange, go by plain renames, so that what is left to do can be seen; a run that finds them half done finishes them.

const (
	// patchName is the file in a stage or an entry that lists the subfolders. A release that knows no patches finds
	// no record there, and so restores nothing.
	patchName = "patch"
	// patchingName is in a stage for as long as its folder may be a mix of old and new.
	patchingName = "patching"
	patchFormat  = "mrspec trash version 2\npath %q\nperiod %d\n"
	partFormat   = "subfolder %q %t\n"
)

type patch struct {
	record
	parts []subfolder
}

type subfolder struct {
	name    string
	hasNext bool // or else it is removed
}

func writePatch(stage string, p *patch) error {
	text := fmt.Appendf(nil, patchFormat, p.path, p.period)
	for _, part := range p.parts {
		text = fmt.Appendf(text, partFormat, part.name, part.hasNext)
	}
	return disk.WriteFile(filepath.Join(stage, patchName), string(text))
}

func readPatch(stage string) (*patch, error) {
	data, err := os.ReadFile(filepath.Join(stage, patchName))
	if err != nil {
		return nil, err
	}
	p, text := &patch{}, strings.NewReader(string(data))
	_, err = fmt.Fscanf(text, patchFormat, &p.path, &p.period)
	for err == nil && text.Len() > 0 {
		var part subfolder
		_, err = fmt.Fscanf(text, partFormat, &part.name, &part.hasNext)
		if !filepath.IsLocal(part.name) {
			err = fs.ErrInvalid
		}
		p.parts = append(p.parts, part)
	}
	return p, err
}

// Only has Swap replace just these subfolders of the path, none of which lies in another. Those that New lacks are removed.
func (s *Stage) Only(subfolders []string) {
	s.patch = &patching{stage: s.space.Dir, folder: s.path, patch: newPatch(s.New(), subfolders), succeeds: true}
	s.patch.stepwise = len(subfolders) > 1
}

func newPatch(next string, subfolders []string) *patch {
	p := &patch{}
	for _, name := range subfolders {
		p.parts = append(p.parts, subfolder{name, disk.Exists(filepath.Join(next, name))})
	}
	return p
}

// patching is a patch that is being applied.
type patching struct {
	*patch
	stage, folder string
	stepwise      bool
	succeeds      bool // the folder ends with a fresh storage.SuccessFile

	begun, hadSuccess bool
	moves             []move
}

// move is a rename that has been made, or an exchange.
type move struct {
	from, to  string
	exchanged bool
}

func (p *patching) in(name string) string { return filepath.Join(p.folder, name) }

func (p *patching) own(names ...string) string {
	return filepath.Join(p.stage, filepath.Join(names...))
}

// begin writes down what is to be done. From then on, a run that finds the stage abandoned does it.
func (p *patching) begin(period time.Duration) error {
	p.record, p.hadSuccess = record{filepath.Base(p.folder), period}, disk.Exists(p.in(storage.SuccessFile))
	if err := writePatch(p.stage, p.patch); err != nil || !p.stepwise {
		return err
	}
	return p.commitToFinish()
}

func (p *patching) commitToFinish() error {
	return inTurn(
		func() error { return disk.Sync(p.own(patchName)) },
		func() error { return disk.WriteFile(p.own(patchingName), "") },
		func() error { return disk.Sync(p.stage) },
		func() error { return disk.Sync(filepath.Dir(p.stage)) })
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// apply does what is left to do.
func (p *patching) apply() error {
	p.begun = true
	if _, err := disk.MkdirAll(p.own(oldName), 0o700); err != nil {
		return err
	}
	if err := p.markUnfinished(); err != nil {
		return err
	}
	for _, part := range p.parts {
		if err := p.swap(part); err != nil {
			return err
		}
	}
	return p.markFinished(p.succeeds || p.hadSuccess)
}

// markUnfinished keeps jobs from reading a folder that is a mix.
func (p *patching) markUnfinished() error {
	if !p.stepwise {
		return nil
	}
	return inTurn(
		func() error { return disk.WriteFile(p.in(storage.UnfinishedFile), "") },
		func() error { return disk.RemoveAll(p.in(storage.SuccessFile)) },
		func() error { return disk.Sync(p.folder) })
}

func (p *patching) markFinished(succeeded bool) error {
	if err := p.syncParents(); err != nil {
		return err
	}
	if succeeded {
		// A rename needs no right to the old file, which may be another user's.
		fresh := p.own(storage.SuccessFile)
		err := inTurn(func() error { return disk.WriteFile(fresh, "") }, func() error { return disk.Rename(fresh, p.in(storage.SuccessFile)) })
		if err != nil {
			return err
		}
	} else if err := disk.RemoveAll(p.in(storage.SuccessFile)); err != nil {
		return err
	}
	if !p.stepwise {
		return disk.Sync(p.folder)
	}
	return inTurn(
		func() error { return disk.RemoveAll(p.in(storage.UnfinishedFile)) },
		func() error { return disk.Sync(p.folder) },
		func() error { return disk.RemoveAll(p.own(patchingName)) })
}

func (p *patching) syncParents() error {
	synced := map[string]bool{}
	for _, part := range p.parts {
		if parent := filepath.Dir(p.in(part.name)); !synced[parent] && disk.Exists(parent) {
			synced[parent] = true
			if err := disk.Sync(parent); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *patching) swap(part subfolder) error {
	path, next, aside := p.in(part.name), p.own(newName, part.name), p.own(oldName, part.name)
	if part.hasNext && !disk.Exists(next) {
		return nil // done already
	}
	if part.hasNext && !p.stepwise && disk.Exists(path) {
		err := disk.Exchange(next, path)
		if err == nil {
			p.moves = append(p.moves, move{next, path, true})
			return p.rename(next, aside)
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		p.stepwise = true // between two renames, the folder would read as one without these rows
		if err := inTurn(p.commitToFinish, p.markUnfinished); err != nil {
			return err
		}
	}
	if disk.Exists(path) && !disk.Exists(aside) {
		if err := p.rename(path, aside); err != nil {
			return err
		}
	}
	if part.hasNext {
		return p.rename(next, path)
	}
	for parent := filepath.Dir(path); parent != p.folder && os.Remove(parent) == nil; { // as far as they are empty
		parent = filepath.Dir(parent)
	}
	return nil
}

func (p *patching) rename(from, to string) error {
	err := renameInto(from, to)
	if err == nil {
		p.moves = append(p.moves, move{from: from, to: to})
	}
	return err
}

func renameInto(from, to string) error {
	if _, err := disk.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return disk.Rename(from, to)
}

// undo takes the moves back. At every moment the stage is one that apply could finish.
func (p *patching) undo() error {
	if !p.begun {
		return disk.RemoveAll(p.own(patchingName))
	}
	if p.stepwise && len(p.moves) > 0 {
		if err := inTurn(func() error { return disk.WriteFile(p.own(patchingName), "") }, p.markUnfinished); err != nil {
			return err
		}
	}
	for ; len(p.moves) > 0; p.moves = p.moves[:len(p.moves)-1] {
		m, back := p.moves[len(p.moves)-1], renameInto
		if m.exchanged {
			back = disk.Exchange
		}
		if err := back(m.to, m.from); err != nil {
			return err
		}
	}
	if err := p.markFinished(p.hadSuccess); err != nil {
		return err
	}
	p.begun = false
	return nil
}

// rescuePatch finishes what a killed run began, and moves what that replaced to the trash.
func rescuePatch(stage string, found *patch) {
	p := &patching{patch: found, stage: stage, folder: filepath.Join(folderOf(stage), filepath.Base(found.path)), succeeds: true}
	p.stepwise = disk.Exists(p.own(patchingName))
	if p.stepwise && disk.Exists(p.folder) && disk.Exists(p.own(newName)) && p.apply() != nil {
		return // the next run tries again
	}
	replaced := disk.Exists(p.own(oldName)) && (p.stepwise || sizeOf(p.own(oldName)) > 0 || !disk.Exists(p.own(newName)))
	if replaced && p.period > 0 && disk.RemoveAll(p.own(newName)) == nil {
		_ = keep(stage, time.Now(), p.period) // or the next sweep will
		return
	}
	_ = disk.RemoveAll(stage)
}

// restorePatch swaps back the subfolders that an entry holds, and removes those that its run added.
func (s *Stage) restorePatch(entry Entry) error {
	version := filepath.Join(entry.dir, oldName)
	s.patch = &patching{stage: s.space.Dir, folder: s.path, patch: newPatch(version, entry.Subfolders), stepwise: true}
	s.replaced = time.Now()
	err := inTurn(
		func() error {
			_, err := disk.MkdirAll(s.path, 0o777)
			return err
		},
		func() error { return s.patch.begin(s.period) },
		func() error { return s.patch.rename(version, s.New()) },
		s.patch.apply)
	if err != nil {
		return errors.Join(err, s.Undo())
	}
	_ = discard(entry.dir) // it is empty, and will expire
	return nil
}

// closePatch is Close for a patch.
func (s *Stage) closePatch() error {
	switch {
	case s.stuck:
		s.space.Abandon()
		return nil
	case !s.patch.begun || s.period <= 0:
		s.space.Remove()
		return nil
	}
	defer s.space.Abandon()
	if err := disk.RemoveAll(s.New()); err != nil {
		return err
	}
	return s.toTrash()
}
