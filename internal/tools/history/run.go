// Package history remembers past runs: a bounded number of small JSON files in the user's state folder.
package history

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/secret"
)

// version is that of the format. Fields may be added without changing it.
const version = 1

// Outcome says how a run ended.
type Outcome string

// The outcomes. Cut is a run that ended early because nothing read its only output any more.
const (
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
	Cut         Outcome = "pipe closed"
)

// Run is the record of one run, as far as it got.
type Run struct {
	Version       int               `json:"version"`
	ID            string            `json:"id"`
	Job           string            `json:"job"`
	Name          string            `json:"name,omitempty"`
	Hash          string            `json:"job_sha256,omitempty"`
	Folder        string            `json:"working_directory"`
	Started       time.Time         `json:"started"`
	Seconds       float64           `json:"seconds"`
	Outcome       Outcome           `json:"outcome"`
	Error         string            `json:"error,omitempty"`
	Params        map[string]string `json:"params"`
	Inputs        []Input           `json:"inputs"`
	Steps         []Step            `json:"steps"`
	Operations    []Operation       `json:"operations,omitempty"`
	Outputs       []string          `json:"outputs"`
	SpilledBytes  int64             `json:"spilled_bytes"`
	ShuffledBytes int64             `json:"shuffled_bytes,omitempty"` // on a cluster
	Cache         string            `json:"cache,omitempty"`          // its folder
	Abridged      bool              `json:"abridged,omitempty"`       // texts and lists were cut short
}

// Input counts what was read of an input.
type Input struct {
	Name    string   `json:"name"`
	Paths   []string `json:"paths,omitempty"`
	Files   int      `json:"files"`
	Bytes   int64    `json:"bytes"`
	Rows    int64    `json:"rows"`
	Skipped int64    `json:"skipped"`

	// With a cache: the files whose work came from it, how many of the others were read for each reason,
	// and why the work on those was not kept.
	ReusedFiles *int           `json:"reused_files,omitempty"` // nil in a record from before there were caches
	ReusedBytes int64          `json:"reused_bytes,omitempty"`
	ReadBecause map[string]int `json:"read_because,omitempty"`
	NotKept     string         `json:"not_kept,omitempty"`
}

// Step counts the rows of a step.
type Step struct {
	Name    string `json:"name"`
	RowsIn  int64  `json:"rows_in"`
	RowsOut int64  `json:"rows_out"`

	// With a cache: whether it spared the run this step, or else why not, and why the step's rows were not kept.
	Reused          bool   `json:"reused,omitempty"`
	ComputedBecause string `json:"computed_because,omitempty"`
	NotKept         string `json:"not_kept,omitempty"`
}

// Operation says how a join, a lookup, an aggregate or a sort was done.
type Operation struct {
	Step    string  `json:"step"`
	Stage   string  `json:"stage"`
	Method  string  `json:"method"`
	RowsIn  []int64 `json:"rows_in"` // of each side
	RowsOut int64   `json:"rows_out"`
	Seconds float64 `json:"seconds"` // of all workers together
}

// Start returns the record of a run that begins now. IDs sort by time.
func Start(job, folder string) *Run {
	now := time.Now().UTC()
	id := fmt.Sprintf("%s-%03d%s", now.Format("20060102-150405"), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:5]))
	return &Run{
		Version: version, ID: id, Job: job, Folder: folder, Started: now,
		Params: map[string]string{}, Inputs: []Input{}, Steps: []Step{}, Outputs: []string{},
	}
}

// End notes the outcome and the time, and hides whatever looks like a credential.
func (r *Run) End(outcome Outcome) {
	r.Outcome, r.Seconds = outcome, time.Since(r.Started).Round(time.Microsecond).Seconds()
	r.rewrite(secret.Hide(r.Params))
}

// JSON returns the record as it is stored and reported.
func (r *Run) JSON() []byte {
	text, _ := json.MarshalIndent(r, "", "  ") // it holds nothing that JSON cannot
	return append(text, '\n')
}

// rewrite changes each text that a param's value can get into.
func (r *Run) rewrite(change func(string) string) {
	all := func(texts []string) []string {
		changed := make([]string, len(texts))
		for i, text := range texts {
			changed[i] = change(text)
		}
		return changed
	}
	r.Error, r.Cache, r.Outputs = change(r.Error), change(r.Cache), all(r.Outputs)
	for name, value := range r.Params {
		r.Params[name] = change(value)
	}
	for i := range r.Inputs {
		r.Inputs[i].Paths = all(r.Inputs[i].Paths)
	}
}

// abridged returns a copy with short texts, and at most n entries in each list.
func (r *Run) abridged(n int) *Run {
	short := *r
	short.Abridged, short.Params = true, map[string]string{}
	short.Job, short.Name, short.Folder = diag.Shorten(r.Job), diag.Shorten(r.Name), diag.Shorten(r.Folder)
	for _, name := range first(slices.Sorted(maps.Keys(r.Params)), n) {
		short.Params[name] = r.Params[name]
	}
	short.Inputs, short.Steps, short.Outputs = first(r.Inputs, n), first(r.Steps, n), first(r.Outputs, n)
	short.Operations = first(r.Operations, n)
	for i, in := range short.Inputs {
		short.Inputs[i].Paths = first(in.Paths, n)
	}
	short.rewrite(diag.Shorten)
	return &short
}

func first[T any](items []T, n int) []T { return slices.Clone(items[:min(len(items), n)]) }
