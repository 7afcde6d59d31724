package lsp

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// client is an editor with a folder of files.
type client struct {
	wire
	t         testing.TB
	dir       string
	messages  chan received
	published map[string][]diagnostic // by the names of files
	version   int
}

type received struct {
	Result json.RawMessage
	Error  *failure
	Method string
	Params struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
	}
}

func newClient(t testing.TB, files map[string]string) *client {
	c := &client{t: t, dir: filepath.Join(t.TempDir(), "a 文件"), messages: make(chan received, 10_000), published: map[string][]diagnostic{}}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	c.in, c.out = bufio.NewReader(fromServer), toServer
	go func() {
		toClient.CloseWithError(Serve(t.Context(), fromClient, toClient, map[string]string{"given": "1"}))
	}()
	go func() {
		defer close(c.messages)
		for body, err := c.read(); err == nil; body, err = c.read() {
			var m received
			_ = json.Unmarshal(body, &m) // an empty message fails the test that waits for it
			c.messages <- m
		}
	}()
	t.Cleanup(func() {
		toServer.Close()
		for range c.messages {
			continue
		}
	})
	c.request("initialize", map[string]any{})
	return c
}

func (c *client) uri(name string) string { return uriOf(filepath.Join(c.dir, name)) }

func (c *client) await(wanted func(received) bool) received {
	for m := range c.messages {
		if m.Method != "" {
			c.published[filepath.Base(m.Params.URI)] = m.Params.Diagnostics
		}
		if wanted(m) {
			return m
		}
	}
	c.t.Fatal("the server has ended")
	return received{}
}

func (c *client) request(method string, params map[string]any) received {
	if err := c.send(map[string]any{"id": 1, "method": method, "params": params}); err != nil {
		c.t.Fatal(err)
	}
	return c.await(func(m received) bool { return m.Method == "" })
}

// open returns a document's diagnostics.
func (c *client) open(name, text string) []diagnostic {
	c.version++
	document := map[string]any{"uri": c.uri(name), "text": text, "version": c.version}
	if err := c.send(map[string]any{"method": "textDocument/didOpen", "params": map[string]any{"textDocument": document}}); err != nil {
		c.t.Fatal(err)
	}
	return c.await(func(m received) bool { return m.Params.Version == c.version }).Params.Diagnostics
}

// ask opens a text as job.yaml, and asks about the place of the ‸ in it.
func (c *client) ask(what, text string, result any) {
	before, after, _ := strings.Cut(text, "‸")
	c.open("job.yaml", before+after)
	c.askAgain(what, positionOf(withPlainLineEnds(before), len(withPlainLineEnds(before))), result)
}

func (c *client) askAgain(what string, at position, result any) {
	m := c.request("textDocument/"+what, map[string]any{"textDocument": map[string]any{"uri": c.uri("job.yaml")}, "position": at})
	if m.Error != nil {
		c.t.Fatalf("%s at %v: %s", what, at, m.Error.Message)
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		c.t.Fatal(err)
	}
}
