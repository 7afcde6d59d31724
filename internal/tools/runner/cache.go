package runner

import (
	"context"
	"fmt"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
	"mrspec/internal/tools/history"
)

// CacheOptions changes the cache that a job names. The zero value leaves it as it is.
type CacheOptions struct {
	Folder string // in place of the job's
	Off    bool
	Size   int64 // 0 for the default
}

// folder returns the place of a program's cache, which is empty if it has none.
func (o CacheOptions) folder(p *Program) plan.Path {
	switch {
	case o.Off:
		return plan.Path{}
	case o.Folder != "":
		return plan.Path{Text: o.Folder}
	default:
		return p.plan.Cache
	}
}

func (o CacheOptions) settle(p *Program) (*cache.Options, error) {
	folder := o.folder(p)
	if err := cache.CheckFolder(folder); err != nil || folder.Text == "" {
		return nil, err
	}
	location, err := storage.Locate(folder)
	if err != nil {
		return nil, err
	}
	for _, path := range p.plan.Destinations() {
		output, _ := storage.Locate(path) // the run reports a bad one
		if _, inside := storage.Within(storage.Resolve(output), storage.Resolve(location)); inside && output != "" {
			return nil, diag.Errorf(folder.Pos, "the cache %s cannot be in %s, which a run replaces; give it a folder of its own", diag.Quote(folder.Text), diag.Quote(path.Text))
		}
	}
	return &cache.Options{Folder: location, Size: o.Size, Job: p.job.Source.Name}, nil
}

func (r *run) chooseCache(p *Program) (err error) {
	folder := r.Cache.folder(p)
	if folder.Text != "" && r.host.Spark != nil {
		return diag.Errorf(folder.Pos, "--engine spark cannot use a cache: that is a folder on this machine, and Spark does the work on others; add --no-cache")
	}
	r.cache, err = r.Cache.settle(p)
	r.record.Cache = folder.Text
	return err
}

// onThisMachine also keeps the finished work of a run that fails or is interrupted.
func (r *run) onThisMachine(ctx context.Context, p *Program, options flow.Options) (*flow.Stats, error) {
	if r.cache == nil {
		return local.Run(ctx, p.plan, options)
	}
	options.Cache = cache.Open(*r.cache)
	defer options.Cache.Close()
	stats, err := local.Run(ctx, p.plan, options)
	if problem := options.Cache.Save(ctx); problem != nil {
		r.Notify(fmt.Sprintf("%v; the next run will do that work again", storage.Failure("keep all work in the cache", r.Cache.folder(p).Text, problem)))
	}
	return stats, err
}

// Forecast returns the record of what a run would take from its cache now, or nil if it has none. It reads no rows.
func (p *Program) Forecast(ctx context.Context, o CacheOptions) (*history.Run, error) {
	settled, err := o.settle(p)
	if settled == nil || err != nil {
		return nil, err
	}
	ctx, options := p.Prepare(ctx, Resources{})
	options.Cache = cache.Open(*settled)
	defer options.Cache.Close()
	record := &history.Run{Cache: o.folder(p).Text}
	stats, err := flow.Forecast(ctx, p.plan, options)
	if err != nil {
		record.Error = err.Error()
	} else {
		noteStats(record, stats)
	}
	return record, nil
}
