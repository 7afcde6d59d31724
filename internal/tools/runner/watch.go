package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// Watch calls run, and again whenever the job or the files of its inputs have changed, until ctx ends or run fails.
// What one of the runs wrote does not go to the trash when another replaces it.
//
// It polls, since that works alike for globs, new folders, network file systems and S3.
func Watch(ctx context.Context, path string, options CompileOptions, run func(context.Context) error) error {
	if path == storage.Standard {
		return diag.Errorf(diag.Pos{}, "--watch needs a job file, and cannot take the job from standard input")
	}
	runs := commit.WithDrafts(ctx)
	look := func() (sighting, error) {
		return Await(ctx, func() (sighting, error) { return lookAt(ctx, path, options) })
	}
	now, err := look()
	for err == nil {
		ran := now.state // from before the run, so that a change during it counts
		err = run(runs)
		// A run waits for two looks that agree, or else a copy of many files would start one for each. A file that grows all the time gets its run too.
		const mostUnsettled = 8
		for last, unsettled := ran, 0; err == nil; last = now.state {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(now.pause):
			}
			now, err = look()
			if now.state != last {
				unsettled++
			}
			if now.state != ran && (now.state == last || unsettled >= mostUnsettled) {
				break
			}
		}
	}
	return err
}

// sighting is one look at all that a run would read.
type sighting struct {
	state [sha256.Size]byte
	pause time.Duration // before the next look
}

func lookAt(ctx context.Context, path string, options CompileOptions) (sighting, error) {
	const shortestPause, pauseForS3, idleShare = 150 * time.Millisecond, 5 * time.Second, 10
	started, state, pause := time.Now(), sha256.New(), shortestPause
	stamp := func(location string) disk.Stamp {
		stamp, _ := disk.StampOf(location) // a missing file is a state too
		return stamp
	}
	loaded, err := Load(path, nil)
	fmt.Fprintln(state, stamp(path), err)
	var paths, databases []plan.Path
	if loaded != nil {
		j := Unseal(loaded)
		fmt.Fprintln(state, j.Hash())
		paths, databases = compile.Sources(j, compile.Options{Params: options.Params, Inputs: options.Inputs})
		if slices.ContainsFunc(j.Outputs, func(o *job.Output) bool { return o.Database != nil }) {
			databases = nil // or each run might cause the next
		}
	}
	for _, db := range databases {
		if location, err := storage.Locate(db); err == nil { // a server has none
			if log := stamp(location + "-wal"); log.Size > 0 { // a reader leaves an empty one
				fmt.Fprintln(state, log.Size, log.Modified)
			}
			fmt.Fprintln(state, stamp(location))
		}
	}
	for _, p := range paths {
		files, err := storage.List(ctx, []plan.Path{p})
		fmt.Fprintln(state, p.Text, err != nil)
		if !storage.IsLocal(p.Text) {
			pause = pauseForS3
		}
		for _, f := range files {
			if f.Stream {
				return sighting{}, diag.Errorf(p.Pos, "--watch cannot read %s again and again, since it is a stream; save it to a file", diag.Quote(p.Text))
			}
			fmt.Fprintln(state, f.Location, f.Version, stamp(f.Location))
		}
	}
	return sighting{[sha256.Size]byte(state.Sum(nil)), max(pause, idleShare*time.Since(started))}, ctx.Err()
}
