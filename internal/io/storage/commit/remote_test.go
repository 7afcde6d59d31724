package commit

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
	"mrspec/internal/plan"
)

const bucket = "s3://" + s3test.Bucket + "/"

func TestS3(t *testing.T) {
	server := s3test.Start(t)
	// prepare puts the old outputs under prefix, and returns the job that replaces them.
	prepare := func(prefix string) (outputs []output) {
		for name, content := range before {
			server.Put(prefix+name, content)
		}
		for _, o := range job {
			outputs = append(outputs, output{bucket + prefix + o.path, o.files})
		}
		return outputs
	}

	t.Run("commit", func(t *testing.T) {
		temp := t.TempDir()
		tx, err := write(t.Context(), "", Options{TempDir: temp}, nil, prepare("commit/")...)
		must(t, err)
		expect(t, server.Objects("commit/"), before)
		must(t, tx.Commit())
		expect(t, server.Objects("commit/"), after)
		expectNames(t, temp)
	})

	t.Run("empty and large files, and the marker last", func(t *testing.T) {
		var mu sync.Mutex
		var changes []string
		server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if query := r.URL.Query(); r.Method != http.MethodGet && !query.Has("uploads") && !query.Has("partNumber") {
				mu.Lock()
				changes = append(changes, r.Method)
				mu.Unlock()
			}
			server.ServeHTTP(w, r)
		})
		files := tree{"k=a%2F b/part-00000": "", "part-00001": strings.Repeat("0123456", 2_500_000)}
		must(t, run("", Options{}, output{bucket + "sizes/", files}))
		files[storage.SuccessFile] = ""
		expect(t, server.Objects("sizes/"), files)
		if got := strings.Join(changes, " "); got != "DELETE PUT POST POST DELETE PUT" {
			t.Errorf("got %s", got)
		}
	})

	for name, fails := range map[string]func(*http.Request) bool{
		"upload":   func(r *http.Request) bool { return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "k=3") },
		"complete": func(r *http.Request) bool { return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") },
	} {
		t.Run("failure to "+name, func(t *testing.T) {
			server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if fails(r) {
					w.WriteHeader(http.StatusForbidden)
				} else {
					server.ServeHTTP(w, r)
				}
			})
			dir := disktest.New(t, tree{"local": "old"})
			if run(dir, Options{}, append(prepare(name+"/"), file("local", "new"))...) == nil {
				t.Error("succeeded")
			}
			expect(t, server.Objects(name+"/"), before)
			expect(t, disktest.Read(t, dir), tree{"local": "old"})
			if n := server.Unfinished(); n > 0 {
				t.Errorf("%d uploads were left", n)
			}
		})
	}

	t.Run("replacing", func(t *testing.T) {
		testReplacing(t, func(name string, files tree) (string, func() tree) {
			prefix := "replacing/" + name + "/"
			for key, content := range files {
				server.Put(prefix+key, content)
			}
			return bucket + prefix, func() tree { return server.Objects(prefix) }
		})
	})

	t.Run("a half-replaced partition is not read", func(t *testing.T) {
		day := func(k string, files ...string) output {
			o := output{bucket + "half/+", tree{}}
			for _, name := range files {
				o.files["k="+k+"/"+name] = ""
			}
			return o
		}
		read := func() error {
			_, err := storage.List(t.Context(), []plan.Path{{Text: bucket + "half"}})
			return err
		}
		must(t, run("", Options{}, day("1", "part-00000", "part-00001")))
		t.Run("the old file cannot be deleted", func(t *testing.T) {
			server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "part-00001") {
					w.WriteHeader(http.StatusForbidden)
				} else {
					server.ServeHTTP(w, r)
				}
			})
			if run("", Options{}, day("1", "part-00000")) == nil {
				t.Error("succeeded")
			}
		})
		must(t, run("", Options{}, day("2", "part-00000")))
		if err := read(); err == nil || !strings.Contains(err.Error(), storage.UnfinishedFile) {
			t.Errorf("got %v", err)
		}
		must(t, run("", Options{}, day("1", "part-00000")))
		must(t, read())
	})

	t.Run("an interrupt does not stop the replacing", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodDelete {
				cancel()
			}
			server.ServeHTTP(w, r)
		})
		tx, err := write(ctx, "", Options{}, nil, prepare("interrupt/")...)
		must(t, err)
		must(t, tx.Commit())
		expect(t, server.Objects("interrupt/"), after)
	})

	t.Run("refusals", func(t *testing.T) {
		prepare("no/")
		inputs, err := storage.List(t.Context(), []plan.Path{{Text: bucket + "no/all"}})
		must(t, err)
		server.Put("thesis/chapter.md", "")
		for path, want := range map[string]string{
			"no/all/": "replace the input", "no/all/k=1/part-00000": "replace the input", "no/all/new.csv": "input folder",
			"thesis/": "not job output", "thesis": "is a folder",
		} {
			if _, err := write(t.Context(), "", Options{}, inputs, output{path: bucket + path}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	})
}
