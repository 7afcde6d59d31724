// Package spec reads mrspec job files. It opens no data: package interpreter checks a Job against its inputs and runs it.
package spec

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

const (
	maxFileBytes    = 4 << 20
	maxIncludeDepth = 32
	maxSteps        = 1000 // each holds a batch of its rows
)

// Job is a parsed job file, with the files that it includes.
type Job job.Sealed

// Load reads the job file at path. Its error lists every mistake, each with its place.
// If the mistakes leave enough of the job to look for more, Load returns that too: compiling it reports them all.
func Load(path string) (*Job, error) { return LoadWith(path, readFile) }

// LoadWith is Load with another source for the job file and those that it includes, such as a git revision.
// The paths of the job's data stay relative to path.
func LoadWith(path string, read func(path string) ([]byte, error)) (*Job, error) {
	text, err := read(path)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot read the job file %s: %s", diag.Escape(path), reason(err))
	}
	return parse(path, text, read)
}

// Parse is Load for a job that is in memory. The job's paths are relative to the folder of name.
func Parse(name string, text []byte) (*Job, error) { return parse(name, text, readFile) }

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	return text, errors.Join(err, file.Close())
}

// reason gives an error without the path, which the message has already.
func reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.Escape(err.Error())
}

// loader holds what the files of one job share.
type loader struct {
	read     func(path string) ([]byte, error)
	included map[string]*job.Job
	size     int // of all files so far, with aliases expanded

	mistakes diag.List
	faults   int // counts mistakes, also those that are not listed
	confined int // faults that lie within a part that is marked Broken
}

func parse(name string, text []byte, read func(string) ([]byte, error)) (*Job, error) {
	l := &loader{read: read, included: map[string]*job.Job{}}
	j := l.load(name, text, 0)
	l.checkNames(j)
	j.Mistakes = l.mistakes
	if l.faults > l.confined {
		return nil, l.mistakes.Err()
	}
	return (*Job)(job.Seal(j)), l.mistakes.Err()
}

// load reads one file, and puts the params and inputs of those that it includes before its own.
func (l *loader) load(name string, text []byte, depth int) *job.Job {
	p, loaded := newParser(l, name, text), &job.Job{}
	l.included[filepath.Clean(name)] = loaded
	root := p.root()
	if root == nil || !p.checkVersion(root) {
		return loaded
	}
	before := l.faults - l.confined
	doc := documentShape.read(p, root)
	doc.Source, doc.Dir = p.source, p.dir
	if depth == 0 && len(doc.Steps) == 0 && l.faults-l.confined == before {
		p.failAt(root, "the job has no steps; the least is steps: {copy: {}}, which passes its input on")
	}
	if len(doc.Steps) > maxSteps {
		p.fail(doc.Steps[maxSteps].Name.Pos, "a job may have at most %d steps; cut it into several jobs", maxSteps)
	}
	var params []*job.Param
	var inputs []*job.Input
	for _, include := range doc.includes {
		other, isNew := p.include(include, depth+1)
		if other != nil {
			doc.Includes = append(doc.Includes, other)
			p.checkIncludedZone(include, other.Zone, doc.Zone)
		}
		if !isNew {
			continue
		}
		params, inputs = append(params, other.Params...), append(inputs, other.Inputs...)
		if other.Source != nil {
			doc.Included = append(append(doc.Included, other.Source), other.Included...)
		}
	}
	doc.Params, doc.Inputs = slices.Concat(params, doc.Params), slices.Concat(inputs, doc.Inputs)
	*loaded = doc.Job
	return loaded
}

// checkIncludedZone refuses a file whose times would mean something else here, since a job has one zone.
func (p *parser) checkIncludedZone(name job.Name, theirs, ours string) {
	if theirs != "" && theirs != cmp.Or(ours, "UTC") {
		p.fail(name.Pos, "%s is written for the zone %s, and this job's is %s; write zone: %[2]s here too, or name the zone on that file's fields and calls",
			diag.Escape(name.Text), diag.Escape(theirs), diag.Escape(cmp.Or(ours, "UTC")))
	}
}

// include reads a file once, however many others name it. The job is nil if that fails.
func (p *parser) include(name job.Name, depth int) (_ *job.Job, isNew bool) {
	path := filepath.Clean(name.Text)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	if earlier, seen := p.included[path]; seen || p.size > maxExpandedSize {
		return earlier, false
	}
	p.included[path] = nil
	if depth > maxIncludeDepth {
		p.fail(name.Pos, "includes are nested more than %d deep; list the files in the job's own include", maxIncludeDepth)
		return nil, false
	}
	text, err := p.read(path)
	if err != nil {
		p.fail(name.Pos, "cannot include %s: %s", diag.Escape(path), reason(err))
		return nil, false
	}
	return p.load(path, text, depth), true
}

// checkNames finds the clashes that no single mapping shows: across files, and between inputs and steps.
func (l *loader) checkNames(j *job.Job) {
	defined := map[string]diag.Pos{}
	define := func(what string, name job.Name) {
		if first, twice := defined[name.Text]; twice {
			l.report(name.Pos, "%s is already the name of %s at %s; rename one of them", diag.Quote(name.Text), what, first)
		}
		defined[name.Text] = name.Pos
	}
	for _, param := range j.Params {
		define("a param", param.Name)
	}
	clear(defined)
	for _, in := range j.Inputs {
		define("an input", job.Name{Text: in.Name, Pos: in.Pos})
	}
	for _, step := range j.Steps {
		define("an input", step.Name)
	}
	l.checkLoopNames(j, defined)
}

func (l *loader) report(pos diag.Pos, format string, args ...any) {
	const mostListed = 1000
	l.faults++
	if len(l.mistakes) < mostListed {
		l.mistakes.Addf(pos, format, args...)
	}
}
