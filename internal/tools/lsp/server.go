// Package lsp is a language server for job files. It reads their inputs' headers, as check does,
// but writes nothing, starts no program and opens no connection.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

type server struct {
	wire
	ctx                   context.Context
	params                map[string]string
	initialized, shutDown bool

	changes chan struct{} // has a value while changed waits to be checked

	mu        sync.Mutex
	documents map[string]*document // by path
	changed   map[string]string    // the URIs of those that have been edited, saved or closed, by path
	headers   map[string]header
}

// Serve answers an editor until it leaves. Every job that has one of the params gets its value.
func Serve(ctx context.Context, in io.Reader, out io.Writer, params map[string]string) error {
	s := &server{
		wire: wire{in: bufio.NewReader(in), out: out}, ctx: ctx, params: params, changes: make(chan struct{}, 1),
		documents: map[string]*document{}, changed: map[string]string{}, headers: map[string]header{},
	}
	var checking sync.WaitGroup
	checking.Go(s.keepChecking)
	endChecking := sync.OnceFunc(func() {
		close(s.changes)
		checking.Wait()
	})
	defer endChecking()
	for {
		body, err := s.read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var m message
		switch {
		case err != nil:
		case json.Unmarshal(body, &m) != nil:
			err = s.reply(json.RawMessage("null"), nil, &failure{codeParse, "the message is no JSON-RPC"})
		case m.Method == "exit" && s.shutDown:
			return nil
		case m.Method == "exit":
			return errors.New("the editor left without a shutdown")
		case m.Method == "shutdown" && m.ID != nil:
			endChecking()
			s.shutDown = true
			err = s.reply(m.ID, nil, nil)
		case m.ID == nil:
			s.notice(m)
		case m.Method != "":
			result, failed := s.answer(m)
			err = s.reply(m.ID, result, failed)
		}
		if err != nil {
			return err
		}
	}
}

func (s *server) document(path string) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[path]
}

func (s *server) notice(m message) {
	var p params
	if !s.initialized || s.shutDown || json.Unmarshal(m.Params, &p) != nil {
		return
	}
	d := &document{uri: p.TextDocument.URI, path: pathOf(p.TextDocument.URI), version: p.TextDocument.Version}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch old := s.documents[d.path]; {
	case m.Method == "textDocument/didOpen":
		d.text = withPlainLineEnds(p.TextDocument.Text)
		s.documents[d.path] = d
	case old == nil:
		return
	case m.Method == "textDocument/didChange":
		d.text = old.text
		for _, change := range p.ContentChanges {
			start, end := 0, len(d.text)
			if change.Range != nil {
				start, end = offsetOf(d.text, change.Range.Start), offsetOf(d.text, change.Range.End)
			}
			d.text = d.text[:start] + withPlainLineEnds(change.Text) + d.text[max(start, end):]
		}
		s.documents[d.path] = d
	case m.Method == "textDocument/didClose":
		delete(s.documents, d.path)
	case m.Method != "textDocument/didSave":
		return
	}
	s.changed[d.path] = d.uri
	select {
	case s.changes <- struct{}{}:
	default:
	}
}

const capabilities = `{"serverInfo": {"name": "mrspec"}, "capabilities": {
	"positionEncoding": "utf-16", "textDocumentSync": {"openClose": true, "change": 1, "save": true},
	"completionProvider": {"triggerCharacters": [".", "(", "{"]}, "hoverProvider": true, "definitionProvider": true}}`

func (s *server) answer(m message) (result any, failed *failure) {
	ask := map[string]func(*place) any{
		"textDocument/completion": func(p *place) any { return p.complete() },
		"textDocument/hover":      func(p *place) any { return p.hover() },
		"textDocument/definition": func(p *place) any { return p.definition() },
	}[m.Method]
	var p params
	switch {
	case s.shutDown:
		return nil, &failure{codeInvalidRequest, "the server has been shut down"}
	case m.Method == "initialize":
		s.initialized = true
		return json.RawMessage(capabilities), nil
	case !s.initialized:
		return nil, &failure{codeNotInitialized, "initialize comes first"}
	case ask == nil:
		return nil, &failure{codeUnknownMethod, "mrspec does not answer " + m.Method}
	case json.Unmarshal(m.Params, &p) != nil:
		return nil, &failure{codeInvalidParams, "expected a textDocument and a position"}
	}
	d := s.document(pathOf(p.TextDocument.URI))
	if d == nil {
		return nil, nil
	}
	failed = safely(func() {
		if c := newCursor(d, p.Position); c != nil {
			result = ask(&place{cursor: c, server: s})
		}
	})
	return result, failed
}

// safely keeps a fault at one keystroke from ending the user's session.
func safely(work func()) (failed *failure) {
	defer func() {
		if cause := recover(); cause != nil {
			failed = &failure{codeInternal, fmt.Sprint("this is a bug in mrspec: ", cause)}
		}
	}()
	work()
	return nil
}
